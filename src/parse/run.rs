//! Makes one record of an eHCA failure whose lines stand right below each other in one second, as nearly all do.
//!
//! The assembler would join them just so. Done here, that work is spread over the threads.

use super::{ChunkParser, Reading, Record};
use crate::field::{FieldList, Fields};
use crate::line::Line;
use crate::tables::{Message, Step, component};
use crate::time::{SECOND, Stamp};

/// A step that may repeat could go on for ever. The assembler takes over from here, and has the limit.
const MOST_LINES: u64 = 16;

#[derive(Default)]
pub struct Run {
    /// That of the latest record's last line, if more may join it.
    step: Option<Step>,
    /// Those of the latest record, once a line has been tried on it. Otherwise empty.
    fields: FieldList,
}

impl ChunkParser<'_> {
    /// The message of a line that is whole in itself, has no label, and does not move the clock by a delta.
    pub(super) fn plain_message(&self, reading: &Reading) -> Option<&'static Message> {
        let (message, prefix) = (self.tables.message(reading.found.message?), &self.lines[0].prefix);
        let is_whole = reading.rewritten.is_none() && message.details.is_empty();
        (is_whole && reading.found.start == prefix.message && prefix.stamp.delta.is_none()).then_some(message)
    }

    pub(super) fn step_of(&self, reading: &Reading) -> Option<Step> {
        step_in_run(self.plain_message(reading)?)
    }

    /// Only a record that always opens a failure can begin one, since any other might belong to an earlier chunk's.
    pub(super) fn begin_run(&mut self, last_step: Option<Step>) {
        self.run.step = last_step;
    }

    /// Whether a line of this step and thread could join the latest record.
    fn run_awaits(&self, step: Step, thread: u64) -> bool {
        self.run.step.is_some_and(|last| step.follows(last))
            && self.batch.records.last().is_some_and(|record| {
                (record.extent.end, record.thread) == (self.chunk.offset + self.lines[0].start as u64, thread)
                    && record.messages() < MOST_LINES
                    && is_same_moment(record, self.batch.latest_text(), &self.lines[0])
            })
    }

    /// Adds the line in hand to the latest record if it belongs there, and tells where it stands in that one's text.
    pub(super) fn extend_run(&mut self, reading: &Reading) -> Option<usize> {
        let step = self.step_of(reading).filter(|&step| self.run_awaits(step, reading.found.thread))?;
        if self.forget_latest_model() {
            return None;
        }
        if self.run.fields.is_empty() {
            self.run.fields.extend_from_slice(self.batch.latest_fields());
        }
        let (line, sequence) = (&self.lines[0], self.tables.sequence(step.sequence));
        let earlier = self.run.fields.over(self.batch.latest_text());
        earlier.agree(&Fields::new(&self.fields, &line.raw), &sequence.agree).then(|| {
            let shift = self.batch.join(line, step, self.chunk);
            self.run.fields.merge(&self.fields, shift, &sequence.each);
            self.run.step = Some(step);
            shift
        })
    }

    #[inline]
    pub(super) fn end_run(&mut self) {
        self.run.step = None;
        if !self.run.fields.is_empty() {
            self.batch.replace_latest_fields(&self.run.fields);
            self.run.fields.clear();
        }
    }
}

pub fn step_in_run(message: &Message) -> Option<Step> {
    message.step.filter(|_| message.component == component::EHCA)
}

/// Whether `line` is from the same host and the same second as `record`, which has this `text`.
fn is_same_moment(record: &Record, text: &str, line: &Line) -> bool {
    let moment = |stamp: &Stamp| (stamp.wall, stamp.uptime.map(|micros| micros / SECOND));
    moment(&record.stamp) == moment(&line.prefix.stamp)
        && record.host.of(text) == line.host()
        && record.origin.of(text) == line.prefix.origin.of(&line.raw)
}
