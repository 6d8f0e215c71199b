//! Splits bytes into lines, and peels from each what the log's keepers put before the message.

mod clean;
mod prefix;
mod stamp;
pub mod wrap;

use std::borrow::Cow;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
pub use prefix::Prefix;

/// Only this much of a line is read. The kernel's own limit is 1 KiB.
pub const LONGEST_LINE: usize = 8 * 1024;
const LANES: usize = 64;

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

    /// The next line that is not blank.
    #[inline]
    pub fn following(&self, bytes: &'a [u8]) -> Option<Self> {
        Line::read(bytes, self.next, |line| {
            self.prefix.peel_again(&self.raw, line).unwrap_or_else(|| Prefix::peel(line))
        })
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
            let (prefix, next) = (peel(&raw), bytes.len().min(end + 1));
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

/// The first break at or after `offset`, or else the end of the bytes.
pub fn end_of(bytes: &[u8], offset: usize) -> usize {
    memchr::memchr3(b'\n', b'\r', 0, &bytes[offset..]).map_or(bytes.len(), |length| offset + length)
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
    offset.checked_sub(1).map_or(0, |before| bytes.len().min(end_of(bytes, before) + 1))
}

/// Every byte of a log passes here. With AVX-512 this is over twice as quick as `memchr`.
#[inline]
pub fn newlines(bytes: &[u8]) -> u64 {
    #[inline(always)]
    fn in_blocks<S: Simd>(simd: S, blocks: &[[u8; LANES]]) -> u64 {
        let in_block = |block: &[u8; LANES]| u8x64::from_slice(simd, block).simd_eq(b'\n').to_bitmask().count_ones();
        blocks.iter().map(|block| u64::from(in_block(block))).sum()
    }
    let (blocks, rest) = bytes.as_chunks();
    let in_rest = rest.iter().filter(|&&byte| byte == b'\n').count() as u64;
    in_rest + if blocks.is_empty() { 0 } else { dispatch!(Level::new(), simd => in_blocks(simd, blocks)) }
}
