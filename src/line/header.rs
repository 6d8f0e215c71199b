//! The prefixes of one line, as bytes by which the lines of the same host and second are known without peeling them.

use std::borrow::Cow;

use super::Line;
use crate::byte_set::begins_with;

/// What ends the kernel's uptime, behind its point.
const MICROS: usize = "000000] ".len();

pub struct Header<'a> {
    fixed: &'a [u8],
    /// Whether the microseconds of an uptime follow, which may differ.
    pub has_micros: bool,
}

impl Line<'_> {
    /// `None` if the line was cleaned, or if another message behind these prefixes could be read as a part of them.
    #[inline]
    pub fn header(&self) -> Option<Header<'_>> {
        let (Cow::Borrowed(raw), prefix) = (&self.raw, &self.prefix) else { return None };
        let (all, stamp) = (&raw.as_bytes()[..prefix.message], &prefix.stamp);
        let is_closed = if stamp.wall.is_some() { !prefix.program.is_empty() } else { stamp.uptime.is_some() };
        if !(all.is_empty() || is_closed) || stamp.delta.is_some() {
            return None;
        }
        let in_uptime = |&(before, micros): &(&[u8], &[u8; MICROS])| {
            let Some(seconds) = before.strip_suffix(b".").filter(|_| is_micros(micros)) else { return false };
            seconds.iter().rfind(|byte| !byte.is_ascii_digit() && **byte != b' ') == Some(&b'[')
        };
        let before_micros = all.split_last_chunk().filter(in_uptime).map(|(before, _)| before);
        Some(Header { fixed: before_micros.unwrap_or(all), has_micros: before_micros.is_some() })
    }
}

impl Header<'_> {
    pub fn length(&self) -> usize {
        self.fixed.len() + if self.has_micros { MICROS } else { 0 }
    }

    #[inline]
    pub fn recurs_in(&self, line: &[u8]) -> bool {
        begins_with(line, self.fixed)
            && (!self.has_micros || line[self.fixed.len()..].first_chunk().is_some_and(is_micros))
    }
}

fn is_micros(text: &[u8; MICROS]) -> bool {
    text.strip_suffix(b"] ").is_some_and(|digits| digits.iter().all(u8::is_ascii_digit))
}
