//! Splits bytes into lines, and peels from each what the log's keepers put before the message.

mod breaks;
mod clean;
mod header;
mod prefix;
mod stamp;
pub mod wrap;

use std::borrow::Cow;

pub use breaks::{break_length, end_of, first_start_from, is_break, newlines, start_of, starts_upward};
pub use header::Header;
pub use prefix::Prefix;

/// Only this much of a line is read. The kernel's own limit is 1 KiB.
pub const LONGEST_LINE: usize = 8 * 1024;

#[derive(Clone)]
pub struct Line<'a> {
    /// The line without its ending, colour codes or mail encoding.
    pub raw: Cow<'a, str>,
    pub prefix: Prefix,
    /// Offsets of the line and of the next one.
    pub start: usize,
    pub next: usize,
}

impl<'a> Line<'a> {
    /// The first line at or after `from` that is not blank.
    pub fn at(bytes: &'a [u8], from: usize) -> Option<Self> {
        Line::read(bytes, from, Prefix::peel)
    }

    /// As `at`, and quicker if that line starts as this one does.
    #[inline]
    pub fn following_at(&self, bytes: &'a [u8], from: usize) -> Option<Self> {
        Line::read(bytes, from, |line| self.prefix.peel_again(&self.raw, line).unwrap_or_else(|| Prefix::peel(line)))
    }

    #[inline(always)]
    fn read(bytes: &'a [u8], mut from: usize, peel: impl Fn(&str) -> Prefix) -> Option<Self> {
        loop {
            from += bytes.get(from..)?.iter().position(|&byte| !is_break(byte))?;
            let head = &bytes[from..bytes.len().min(from + LONGEST_LINE)];
            let (raw, end) = match clean::plain_line(head) {
                Some(line) => (Cow::Borrowed(line), from + line.len()),
                None => {
                    let end = end_of(bytes, from);
                    (Cow::Owned(clean::clean(&head[..head.len().min(end - from)])), end)
                }
            };
            let (prefix, next) = (peel(&raw), end + break_length(&bytes[end..]));
            if prefix.message < raw.len() || prefix.stamp.is_present() {
                return Some(Line { raw, prefix, start: from, next });
            }
            from = next;
        }
    }

    pub fn text(&self) -> &str {
        &self.raw[self.prefix.message..]
    }

    pub fn host(&self) -> &str {
        self.prefix.host.of(&self.raw)
    }
}
