//! Undoes what terminals, mail programs and word processors do to a line's characters.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::breaks::{LANES, is_break};

/// The line at the start of `bytes`, if it is plain ASCII with nothing to undo, as nearly all are.
pub fn plain_line(bytes: &[u8]) -> Option<&str> {
    let length = dispatch!(Level::new(), simd => first_oddity(simd, bytes))?;
    simdutf8::basic::from_utf8(&bytes[..length]).ok().filter(|_| is_break(bytes[length]))
}

/// Where the first byte stands that is unprintable, or could begin one of the spellings below.
#[inline(always)]
fn first_oddity<S: Simd>(simd: S, bytes: &[u8]) -> Option<usize> {
    let mut start = 0;
    loop {
        let block = bytes.get(start..start + LANES + 2)?;
        let from = |offset: usize| u8x64::from_slice(simd, &block[offset..offset + LANES]);
        let unprintable = (from(0) - b' ').simd_gt(b'~' - b' ') & !from(0).simd_eq(b'\t');
        let spelling = from(0).simd_eq(b'^')
            | from(0).simd_eq(b'#') & from(1).simd_eq(b'0')
            | from(0).simd_eq(b'=') & from(1).simd_eq(b'3') & from(2).simd_eq(b'D');
        match (unprintable | spelling).to_bitmask() {
            0 => start += LANES,
            lanes => return Some(start + lanes.trailing_zeros() as usize),
        }
    }
}

pub fn clean(bytes: &[u8]) -> String {
    // `^M` and `^[` are how consoles and pagers spell control codes; `#011` and `#033` are how rsyslog does.
    const SPELLINGS: [(&str, &str); 6] =
        [("^M", ""), ("^[", "\x1b"), ("#033", "\x1b"), ("#011", "\t"), ("#015", ""), ("=3D", "=")];
    let text = String::from_utf8_lossy(bytes).into_owned();
    let spelt = SPELLINGS.iter().fold(text, |text, (spelling, meant)| text.replace(spelling, meant));
    anstream::adapter::strip_str(&spelt)
        .flat_map(str::chars)
        .filter_map(|character| match character {
            '\u{feff}' | '\u{200b}' | '\u{ad}' | '\x0c' | char::REPLACEMENT_CHARACTER => None,
            '\u{a0}' | '\u{202f}' | '\u{2007}' | '\u{2009}' => Some(' '),
            '\u{2212}' | '\u{2010}'..='\u{2014}' => Some('-'),
            '\u{2018}' | '\u{2019}' => Some('\''),
            '\u{201c}' | '\u{201d}' => Some('"'),
            other => Some(other),
        })
        .collect()
}
