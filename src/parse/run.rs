//! Makes one record of an eHCA failure whose lines stand right below each other in one second, as nearly all do.
//!
//! The assembler would join them just so. Done here, that work is spread over the threads.

use super::{ChunkParser, Reading};
use crate::byte_set::same_bytes;
use crate::field::{FieldList, Fields, Span};
use crate::line::{Line, Prefix};
use crate::tables::{Step, component};
use crate::time::SECOND;

/// A step that may repeat could go on for ever. The assembler takes over from here, and has the limit.
const MOST_LINES: u8 = 16;

#[derive(Default)]
pub struct Run {
    open: Option<Open>,
    /// Those of the latest record, once a line has joined it.
    fields: FieldList,
}

struct Open {
    step: Step,
    thread: u64,
    /// The first line's.
    prefix: Prefix,
    /// Where the next line must start.
    next: usize,
    lines: u8,
}

impl ChunkParser<'_> {
    /// The step of a line that is whole in itself, has no label, and does not move the clock by a delta.
    fn step_of(&self, reading: &Reading) -> Option<Step> {
        let (message, prefix) = (self.tables.message(reading.found.message?), &self.lines[0].prefix);
        let is_whole = reading.rewritten.is_none() && message.details.is_empty();
        let is_plain = reading.found.start == prefix.message && prefix.stamp.delta.is_none();
        message.step.filter(|_| is_whole && is_plain && message.component == component::EHCA)
    }

    /// Only a line that always opens a failure can begin one, since any other might belong to an earlier chunk's.
    pub(super) fn begin_run(&mut self, reading: &Reading) {
        if let Some(step) = self.step_of(reading).filter(|step| step.opens) {
            let Line { prefix, next, .. } = self.lines[0];
            self.run.open = Some(Open { step, thread: reading.found.thread, prefix, next, lines: 1 });
        }
    }

    /// Adds the line in hand to the latest record, if it belongs there.
    pub(super) fn extend_run(&mut self, reading: &Reading) -> bool {
        let Some((step, open)) = self.step_of(reading).zip(self.run.open.as_mut()) else { return false };
        let (line, text) = (&self.lines[0], self.batch.latest_text());
        let is_next = (line.start, reading.found.thread) == (open.next, open.thread) && step.follows(open.step);
        if !(is_next && open.lines < MOST_LINES && is_same_moment(&open.prefix, text, line)) {
            return false;
        }
        if open.lines == 1 {
            self.run.fields.clear();
            self.run.fields.extend_from_slice(self.batch.latest_fields());
        }
        let sequence = self.tables.sequence(step.sequence);
        if !self.run.fields.over(text).agree(&Fields::new(&self.fields, &line.raw), &sequence.agree) {
            return false;
        }
        let shift = self.batch.join(line, step, self.chunk);
        self.run.fields.merge(&self.fields, shift, &sequence.each);
        (open.step, open.next, open.lines) = (step, line.next, open.lines + 1);
        true
    }

    pub(super) fn end_run(&mut self) {
        if self.run.open.take().is_some_and(|open| open.lines > 1) {
            self.batch.replace_latest_fields(&self.run.fields);
        }
    }
}

/// Whether `line` is from the same host and the same second as `first`, whose spans point into `text`.
fn is_same_moment(first: &Prefix, text: &str, line: &Line) -> bool {
    let same =
        |ours: Span, theirs: Span| same_bytes(&text.as_bytes()[ours.range()], &line.raw.as_bytes()[theirs.range()]);
    let second = |prefix: &Prefix| prefix.stamp.uptime.map(|micros| micros / SECOND);
    let later = &line.prefix;
    (first.stamp.wall, second(first)) == (later.stamp.wall, second(later))
        && same(first.host, later.host)
        && same(first.origin, later.origin)
}
