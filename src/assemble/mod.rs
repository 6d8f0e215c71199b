//! Records, in order, become events: it joins the lines of one failure, and knows hosts, boots and years.

mod adopt;
mod datagram;
mod derive;
mod fabric;
mod join;
mod scope;

use std::collections::VecDeque;
use std::rc::Rc;

use smallvec::SmallVec;

use crate::event::Event;
use crate::field::{FieldList, Fields};
use crate::parse::{Batch, Record};
use crate::tables::{Step, Tables, key, kind};
use crate::time::Time;
use scope::Scopes;

/// An event is complete once this many records have passed without adding to it.
const PATIENCE: u64 = 256;
const PREFETCHED_AHEAD: usize = 2;

/// The input being read.
#[derive(Clone, Default)]
pub struct Place {
    pub path: Rc<str>,
    /// Lines that name no host share a scope when their inputs have the same history.
    pub history: Rc<str>,
    /// The host of lines that name none.
    pub host: Option<Rc<str>>,
    /// Lines that name `host` in short or in full, or that name `localhost`, are that host's too.
    pub owns_aliases: bool,
}

#[derive(Clone)]
pub struct Assembler {
    tables: &'static Tables,
    scopes: Scopes,
    place: Place,
    lines_before: u64,
    /// Chunks overlap, so a record's later lines can turn up again in the next batch.
    read_to: u64,
    records_seen: u64,
    open: VecDeque<Open>,
}

/// An event that more lines may join.
#[derive(Clone)]
struct Open {
    event: Rc<Event>,
    thread: u64,
    step: Option<Step>,
    /// The value of `records_seen` at its latest line.
    touched: u64,
    /// Where its latest lines are in the input being read.
    extent: std::ops::Range<u64>,
}

impl Assembler {
    pub fn new(tables: &'static Tables) -> Self {
        Assembler {
            tables,
            scopes: Scopes::default(),
            place: Place::default(),
            lines_before: 0,
            read_to: 0,
            records_seen: 0,
            open: VecDeque::new(),
        }
    }

    pub fn begin_input(&mut self, place: Place) {
        self.scopes.begin_input();
        self.open.iter_mut().for_each(|open| open.extent = 0..0);
        (self.place, self.lines_before, self.read_to) = (place, 0, 0);
    }

    /// Takes the input's next batch, and hands over the events that are now complete.
    pub fn push(&mut self, batch: &Batch, emit: &mut impl FnMut(Rc<Event>)) {
        let mut rest = &batch.records[..];
        while !rest.is_empty() {
            // Up to the next record that may reach back, no event has anything to wait for.
            let length = 1 + rest[1..].iter().take_while(|record| !self.may_reach_back(record)).count();
            let (stretch, after) = rest.split_at(length);
            self.push_stretch(batch, stretch, emit);
            rest = after;
        }
        self.lines_before += batch.newlines;
    }

    /// Only the first of `records` may bear on an earlier event. So an event is complete at once, and still in the
    /// processor's cache, if its patience will have run out by their end.
    fn push_stretch(&mut self, batch: &Batch, records: &[Record], emit: &mut impl FnMut(Rc<Event>)) {
        let is_new = |record: &&Record| record.extent.start >= self.read_to;
        let horizon = self.records_seen + records.iter().filter(is_new).map(Record::messages).sum::<u64>();
        for (index, record) in records.iter().enumerate() {
            records.get(index + PREFETCHED_AHEAD).inspect(|later| batch.prefetch(later));
            if record.extent.start >= self.read_to {
                self.read_to = record.extent.end;
                self.records_seen += record.messages();
                self.add(batch, record);
            }
            while let Some(open) = self.open.pop_front_if(|open| open.touched + PATIENCE < horizon) {
                emit(self.complete(open.event));
            }
        }
    }

    fn may_reach_back(&self, record: &Record) -> bool {
        record.message.map(|id| self.tables.message(id)).is_some_and(|message| {
            message.step.is_some_and(|step| !step.opens)
                || matches!(message.kind, kind::REPEAT | kind::MAD | kind::MADEYE)
        })
    }

    pub fn flush(&mut self, emit: &mut impl FnMut(Rc<Event>)) {
        while let Some(open) = self.open.pop_front() {
            emit(self.complete(open.event));
        }
    }

    fn add(&mut self, batch: &Batch, record: &Record) {
        let fields = batch.fields_of(record);
        let message = record.message.map(|id| self.tables.message(id));
        let kind = message.map_or(kind::UNKNOWN, |message| message.kind);
        if kind == kind::HEADING {
            self.place.host = fields.string(key::HOST).map(Rc::from).or(self.place.host.take());
            return;
        }
        let fabric = self.tables.component(record.component).fabric;
        let (host, origin) = (record.host.of(fields.text), record.origin.of(fields.text));
        let scope = match kind {
            // The journal's marker names no host, and speaks of the lines around it.
            kind::REBOOT => return self.scopes.reboot_latest(),
            _ => self.scopes.find(fabric, host, origin, &self.place),
        };
        let time = if self.tables.component(record.component).own_clock {
            self.scopes.get(scope).place_aside(&record.stamp)
        } else {
            self.scopes.get(scope).place_in_time(&record.stamp, kind == kind::BOOT, fabric)
        };
        if kind == kind::REPEAT {
            return self.repeat(record, fields, time);
        }

        let step = message.and_then(|message| message.step);
        let epoch = self.scopes.get(scope).epoch;
        let newcomer = step.map(|step| join::Newcomer { scope, epoch, thread: record.thread, step, time, fields });
        let joined = newcomer.and_then(|newcomer| newcomer.find_event(self.tables, &self.open));
        let index = joined.unwrap_or_else(|| {
            let state = self.scopes.get(scope);
            state.events += 1;
            // Room for a whole failure, so that joining its lines does not reallocate, in sizes that malloc serves fastest.
            let room = if step.is_some() { 6 } else { 1 };
            let event = Rc::new(Event {
                kind,
                component: record.component,
                scope,
                host: state.host.clone(),
                path: self.place.path.clone(),
                continued: None,
                order: state.events,
                epoch,
                time,
                count: record.count.into(),
                last: time,
                lines: SmallVec::new(),
                fields: FieldList::with_capacity(5 * room + 2),
                text: String::with_capacity(fields.text.len().max(168 * room)),
            });
            self.open.push_back(Open { event, thread: 0, step, touched: 0, extent: 0..0 });
            self.open.len() - 1
        });
        let open = &mut self.open[index];
        let event = Rc::make_mut(&mut open.event);
        if !Rc::ptr_eq(&event.path, &self.place.path) && event.continued.is_none() {
            event.continued = Some((event.lines.len(), self.place.path.clone()));
        }
        (open.thread, open.step) = (record.thread, record.joined_up_to.or(step));
        (open.touched, open.extent) = (self.records_seen, record.extent.clone());
        let sequence = joined.and(step).map(|step| self.tables.sequence(step.sequence));
        join::append(event, fields, batch.lines_of(record), self.lines_before + 1, sequence);
        // The fabric's scope has no host, but a listing of ports is of little use without one.
        if let Some(host) = Some(host).filter(|host| !host.is_empty()).or(self.place.host.as_deref())
            && kind == kind::IB_PORT
        {
            event.set_text(key::HOST, None, host);
        }
        if matches!(kind, kind::MAD | kind::MADEYE) {
            datagram::relate(self.tables, &mut self.open);
        }
    }

    /// `last message repeated N times` counts only if that message was ours.
    fn repeat(&mut self, record: &Record, fields: Fields, time: Time) {
        let repeated = |open: &&mut Open| record.repeated.is_some_and(|start| open.extent.contains(&start));
        if let Some(open) = self.open.iter_mut().rev().find(repeated) {
            let event = Rc::make_mut(&mut open.event);
            event.count += fields.number(key::TIMES).map_or(0, i64::unsigned_abs);
            event.last = time;
            (open.touched, open.extent) = (self.records_seen, record.extent.clone());
        }
    }

    fn complete(&mut self, mut shared: Rc<Event>) -> Rc<Event> {
        let event = Rc::make_mut(&mut shared);
        self.scopes.get(event.scope).share_context(self.tables.component(event.component), event);
        derive::complete(self.tables, event);
        fabric::complete(event);
        shared
    }
}
