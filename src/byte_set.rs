//! Sets of bytes as look-up tables, for the loops that every byte of a message passes through.

pub struct ByteSet([bool; 256]);

pub static BLANK: ByteSet = ByteSet::of(b" \t\n");
pub static WORD: ByteSet = ByteSet::alphanumeric_and(b"_");

impl ByteSet {
    pub const fn of(bytes: &[u8]) -> Self {
        ByteSet([false; 256]).and(bytes)
    }

    pub const fn alphanumeric_and(bytes: &[u8]) -> Self {
        ByteSet::of(b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ").and(bytes)
    }

    const fn and(mut self, mut bytes: &[u8]) -> Self {
        while let [first, rest @ ..] = bytes {
            self.0[*first as usize] = true;
            bytes = rest;
        }
        self
    }

    #[inline]
    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}
