//! Finds and counts the places where lines end.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

pub(super) const LANES: usize = 64;

/// A crash leaves a run of NULs between the last line that was written and the next boot's first.
pub fn is_break(byte: u8) -> bool {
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

/// How many bytes the break at the start of `rest` takes.
#[inline]
pub fn break_length(rest: &[u8]) -> usize {
    if rest.starts_with(b"\r\n") { 2 } else { rest.len().min(1) }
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
