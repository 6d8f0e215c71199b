//! Finds the failure that a line belongs to.

use std::collections::VecDeque;
use std::rc::Rc;

use super::Open;
use super::draft::Source;
use crate::event::{Event, ScopeId};
use crate::field::{Fields, Span};
use crate::parse::{Contents, Stored};
use crate::tables::{Sequence, Step, Tables};
use crate::time::{SECOND, Time};

/// A line from another CPU joins only an event that was among the last few begun.
const MOST_EVENTS_BACK_AFTER_MIGRATION: usize = 8;

/// A line that is a step of a sequence, and need not open it.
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
        let sequence = tables.sequence(self.step.sequence);
        let related = || {
            open.iter().enumerate().rev().filter(|(_, open)| {
                (open.draft.scope, open.draft.epoch) == (self.scope, self.epoch)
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
        let window = i64::from(sequence.within) * SECOND + self.time.slack().max(open.draft.time.slack());
        open.step.is_some_and(|last| self.step.follows(last))
            && open.draft.time.until(&self.time).is_none_or(|gap| gap.abs() <= window)
            && open.draft.accepts(&self.fields, &sequence.agree)
    }
}

/// Adds a record's lines and fields. `joined` is the sequence, if the event has lines already.
pub fn append(event: &mut Event, source: &Source, contents: &Contents, joined: Option<&Sequence>) {
    if !Rc::ptr_eq(&event.path, &source.path) && event.continued.is_none() {
        event.continued = Some((event.lines.len(), source.path.clone()));
    }
    let Stored::Whole(fields, lines) = source.batch.stored(contents) else { unreachable!("no echo joins an event") };
    let shift = Span::append(&mut event.text, fields.text).range().start;
    event.lines.extend(lines.iter().map(|&(number, raw)| (source.first_line + number, raw.shifted(shift))));
    match joined {
        Some(sequence) => event.fields.merge(fields.list, shift, &sequence.each),
        None => event.fields.extend_from_slice(fields.list),
    }
}
