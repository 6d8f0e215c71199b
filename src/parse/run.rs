//! Makes one record of an eHCA failure whose lines stand right below each other under one header, as nearly all do.
//!
//! The assembler would join them just so. Done here, that work is spread over the threads.

use super::{ChunkParser, Reading};
use crate::byte_set::begins_with;
use crate::field::{FieldList, Fields};
use crate::tables::{Step, component};

/// A step that may repeat could go on for ever. The assembler takes over from here, and has the limit.
const MOST_LINES: u8 = 16;

#[derive(Default)]
pub struct Run {
    open: Option<Open>,
    /// Those of the latest record, once a line has joined it.
    fields: FieldList,
}

#[derive(Clone, Copy)]
struct Open {
    step: Step,
    thread: u64,
    /// The length of what stands before each message.
    header: usize,
    /// Where the next line must start.
    next: usize,
    lines: u8,
}

impl ChunkParser<'_> {
    /// The step of a line that is whole in itself, and does not move the clock by a delta.
    fn step_of(&self, reading: &Reading) -> Option<Step> {
        let message = self.tables.message(reading.found.message?);
        let is_simple =
            reading.rewritten.is_none() && message.details.is_empty() && self.lines[0].prefix.stamp.delta.is_none();
        message.step.filter(|_| is_simple && message.component == component::EHCA)
    }

    /// Only a line that always opens a failure can begin one, since any other might belong to an earlier chunk's.
    pub(super) fn begin_run(&mut self, reading: &Reading) {
        let (thread, header, next) = (reading.found.thread, reading.found.start, self.lines[0].next);
        let step = self.step_of(reading).filter(|step| step.opens);
        self.run.open = step.map(|step| Open { step, thread, header, next, lines: 1 });
    }

    /// Adds the line in hand to the latest record, if it belongs there.
    pub(super) fn extend_run(&mut self, reading: &Reading) -> bool {
        let Some((open, step)) = self.run.open.zip(self.step_of(reading)) else { return false };
        let (line, text) = (&self.lines[0], self.batch.latest_text());
        let is_next = (line.start, reading.found.thread, reading.found.start) == (open.next, open.thread, open.header)
            && step.follows(open.step)
            && open.lines < MOST_LINES
            && begins_with(line.raw.as_bytes(), &text.as_bytes()[..open.header]);
        if !is_next {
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
        self.run.open = Some(Open { step, next: line.next, lines: open.lines + 1, ..open });
        true
    }

    pub(super) fn end_run(&mut self) {
        if self.run.open.take().is_some_and(|open| open.lines > 1) {
            self.batch.replace_latest_fields(&self.run.fields);
        }
    }
}
