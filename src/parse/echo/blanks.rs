//! The places in a matched line where any other hex number that fits would have matched too.

use crate::field::Span;

#[derive(Clone, Copy)]
pub struct Blank {
    pub digits: Span,
    pub bits: u8,
}

/// Those that the latest match has passed.
#[derive(Default)]
pub struct Blanks {
    list: Vec<Blank>,
    closed: bool,
    /// The digits of the CPU, once the match is known to hold for other numbers.
    cpu: Option<Span>,
}

impl Blanks {
    pub fn clear(&mut self) {
        self.list.clear();
        (self.closed, self.cpu) = (false, None);
    }

    /// A hole has looked ahead for its end, so the digits after it could matter to it.
    pub fn close(&mut self) {
        self.closed = true;
    }

    pub fn note(&mut self, text: &[u8], digits: Span, bits: u8) {
        if !self.closed && matches!(text[..digits.range().start], [.., b'=' | b' ']) {
            self.list.push(Blank { digits, bits });
        }
    }

    /// Other numbers from `settled` on could not have led to another message.
    pub fn confirm(&mut self, cpu: Span, settled: usize) {
        self.list.retain(|blank| blank.digits.range().start >= settled);
        self.cpu = Some(cpu);
    }

    /// The CPU's and the others, if they have been confirmed.
    pub fn confirmed(&self) -> Option<(Blank, &[Blank])> {
        self.cpu.map(|digits| (Blank { digits, bits: 64 }, &self.list[..]))
    }
}
