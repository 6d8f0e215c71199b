//! Splits bytes into lines, and peels from each what the log's keepers put before the message.

mod clean;
mod prefix;
mod stamp;
pub mod wrap;

use std::borrow::Cow;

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
    pub fn at(bytes: &'a [u8], mut from: usize) -> Option<Self> {
        loop {
            from += bytes.get(from..)?.iter().position(|&byte| !is_break(byte))?;
            let end = memchr::memchr3(b'\n', b'\r', 0, &bytes[from..]).map_or(bytes.len(), |length| from + length);
            let next = (end + 1).min(bytes.len());
            let raw = clean::clean(&bytes[from..end.min(from + LONGEST_LINE)]);
            let prefix = Prefix::peel(&raw);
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

/// A crash leaves a run of NULs between the last line that was written and the next boot's first.
fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r' | 0)
}

/// The start of the line that holds `offset`, but not before `floor`.
pub fn start_of(bytes: &[u8], floor: usize, offset: usize) -> usize {
    memchr::memrchr3(b'\n', b'\r', 0, &bytes[floor..offset]).map_or(floor, |at| floor + at + 1)
}

/// `start`, and then the start of each line above it that has anything in it, but none before `floor`.
pub fn starts_upward(bytes: &[u8], floor: usize, start: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(start), move |&start| start_above(bytes, floor, start))
}

fn start_above(bytes: &[u8], floor: usize, start: usize) -> Option<usize> {
    let last = floor + bytes[floor..start].iter().rposition(|&byte| !is_break(byte))?;
    Some(start_of(bytes, floor, last))
}

/// The first line start at or after `offset`.
pub fn first_start_from(bytes: &[u8], offset: usize) -> usize {
    let Some(before) = offset.checked_sub(1) else { return 0 };
    memchr::memchr3(b'\n', b'\r', 0, &bytes[before..]).map_or(bytes.len(), |length| before + length + 1)
}
