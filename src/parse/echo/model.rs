//! A record that was read the long way, and how another is read by comparing it with that one.

use super::differences::{Filling, Use};
use crate::byte_set::{begins_with, common_length};
use crate::derive::Plan;
use crate::field::{Field, Span};
use crate::line::{Header, break_length, is_break};
use crate::parse::envelope::thread_of;
use crate::parse::number;
use crate::tables::{MessageId, Step};

pub(super) const MOST_DIGITS: usize = 16;
/// Behind the text, so that it is compared in whole blocks.
pub(super) const PADDING: &str = "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

pub struct Model {
    pub(super) message: MessageId,
    pub(super) thread: u64,
    pub last_step: Option<Step>,
    /// A few bytes that tell it from the others, and how far behind the header they stand.
    pub(super) mark: ([u8; 8], usize),
    /// The lines without their headers.
    pub(super) text: String,
    pub(super) bodies: Vec<Body>,
    pub(super) gaps: Vec<Gap>,
    pub(super) fields: Vec<Field>,
    pub(super) plan: Option<Plan>,
}

pub(super) struct Body {
    pub span: Span,
    pub trimmed: Span,
}

/// A blank, and the model's number in it.
pub(super) struct Gap {
    pub digits: Span,
    pub bits: u8,
    pub value: u64,
    pub usage: Use,
}

impl Model {
    pub(super) fn text(&self) -> &str {
        &self.text[..self.text.len() - PADDING.len()]
    }

    /// How much memory its text and fields take.
    pub fn size(&self) -> usize {
        self.text.len() + size_of_val(&*self.fields)
    }

    #[inline]
    pub(super) fn has_mark(&self, body: &[u8]) -> bool {
        body.get(self.mark.1..).is_some_and(|rest| begins_with(rest, &self.mark.0))
    }

    /// Reads the record at the start of `bytes` into `echo`, if it differs from the model only in its gaps.
    pub(super) fn read(&self, bytes: &[u8], header: &Header, echo: &mut Echo) -> Option<()> {
        echo.starts.clear();
        echo.fillings.clear();
        let (mut start, mut gaps) = (0, self.gaps.iter());
        for body in &self.bodies {
            let is_first = start == 0;
            if !(is_first || (bytes[start - 1] == b'\n' && header.recurs_in(&bytes[start..]))) {
                return None;
            }
            let (rest, thread) = self.read_body(body.span, bytes.get(start + header.length()..)?, &mut gaps, echo)?;
            if !(is_first || thread == echo.thread) {
                return None;
            }
            echo.starts.push(start);
            (echo.thread, start) = (thread, bytes.len() - rest.len() + break_length(rest));
        }
        (echo.length, echo.headers_differ) = (start, header.has_micros);
        Some(())
    }

    /// What follows the body, which starts with a break, and its thread.
    #[inline(always)]
    fn read_body<'a>(
        &self,
        body: Span,
        mut rest: &'a [u8],
        gaps: &mut std::slice::Iter<Gap>,
        echo: &mut Echo,
    ) -> Option<(&'a [u8], u64)> {
        let (mut known, end, mut thread) = (body.range().start, body.range().end, self.thread);
        loop {
            let same = common_length(&self.text.as_bytes()[known..], rest).min(end - known);
            (known, rest) = (known + same, &rest[same..]);
            if known == end && is_break(*rest.first()?) {
                return Some((rest, thread));
            }
            let gap = gaps.find(|gap| known <= gap.digits.range().end)?;
            let digits = gap.digits.range();
            let kept = known.checked_sub(digits.start).filter(|_| digits.end <= end)?;
            let (value, added) =
                number::continue_hex(gap.value.checked_shr(4 * (digits.end - known) as u32).unwrap_or(0), rest);
            if !(1..=MOST_DIGITS).contains(&(kept + added)) || !number::fits(value, gap.bits) {
                return None;
            }
            if gap.usage == Use::Cpu {
                thread = thread_of(value);
            }
            echo.fillings.push(Filling::new(gap.digits, value, kept + added, gap.usage));
            (known, rest) = (digits.end, &rest[added..]);
        }
    }
}

/// What a model has read.
#[derive(Default)]
pub struct Echo {
    pub thread: u64,
    /// Where each line starts.
    pub starts: Vec<usize>,
    /// With the last line's break.
    pub length: usize,
    pub headers_differ: bool,
    pub fillings: Vec<Filling>,
}
