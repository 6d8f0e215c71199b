//! Finds the failure that a line belongs to.

use std::collections::VecDeque;

use super::Open;
use crate::event::{Event, ScopeId};
use crate::field::{Fields, Span};
use crate::tables::{Sequence, Step, Tables};
use crate::time::{SECOND, Time};

/// A line from another CPU joins only an event that was among the last few begun.
const MOST_EVENTS_BACK_AFTER_MIGRATION: usize = 8;

/// A line that is one step of a sequence.
pub struct Newcomer<'a> {
    pub scope: ScopeId,
    pub epoch: u32,
    pub thread: u64,
    pub step: Step,
    pub time: Time,
    pub fields: Fields<'a>,
}

impl Newcomer<'_> {
    pub fn find_event(&self, tables: &Tables, open: &VecDeque<Open>) -> Option<usize> {
        if self.step.opens {
            return None;
        }
        let sequence = tables.sequence(self.step.sequence);
        let related = || {
            open.iter().enumerate().rev().filter(|(_, open)| {
                (open.event.scope, open.event.epoch) == (self.scope, self.epoch)
                    && open.step.is_some_and(|step| step.sequence == self.step.sequence)
            })
        };
        let accepting = |(_, open): &(usize, &Open)| self.continues(open, sequence);
        if self.thread == 0 {
            return related().find(accepting).map(|(index, _)| index);
        }
        let on_thread = related().find(|(_, open)| open.thread == self.thread).filter(accepting);
        // A task can change CPU between two lines. That is believed only where one event alone could be meant.
        let migrated = || {
            let mut candidates = related().take(MOST_EVENTS_BACK_AFTER_MIGRATION).filter(accepting);
            candidates.next().filter(|_| sequence.migrates && candidates.next().is_none())
        };
        on_thread.or_else(migrated).map(|(index, _)| index)
    }

    fn continues(&self, open: &Open, sequence: &Sequence) -> bool {
        let window = i64::from(sequence.within) * SECOND + self.time.slack().max(open.event.time.slack());
        open.step.is_some_and(|last| self.step.follows(last))
            && open.event.lines.len() < Event::MOST_LINES
            && open.event.time.until(&self.time).is_none_or(|gap| gap.abs() <= window)
            && open.event.fields().agree(&self.fields, &sequence.agree)
    }
}

/// Adds a record's lines and fields. `joined` is the sequence, if the event has lines already.
pub fn append(event: &mut Event, fields: Fields, lines: &[(u64, Span)], first_line: u64, joined: Option<&Sequence>) {
    let shift = event.text.len();
    event.text.push_str(fields.text);
    event.lines.extend(lines.iter().map(|&(number, raw)| (first_line + number, raw.shifted(shift))));
    match joined {
        Some(sequence) => event.fields.merge(fields.list, shift, &sequence.each),
        None => event.fields.extend_from_slice(fields.list),
    }
}
