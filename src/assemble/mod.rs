//! Records, in order, become events: it joins the lines of one failure, and knows hosts, boots and years.

mod adopt;
mod datagram;
mod draft;
mod fabric;
mod join;
mod round;
mod scope;
mod spares;

use std::collections::VecDeque;
use std::rc::Rc;

pub use round::Order;

use crate::derive;
use crate::event::Event;
use crate::field::Fields;
use crate::parse::{Batch, Record};
use crate::tables::{Step, Tables, key, kind};
use crate::time::Time;
use draft::{Body, Draft, Source};
use round::Round;
use scope::Scopes;
use spares::Spares;

/// An event is complete once this many records have passed without adding to it.
const PATIENCE: u64 = 256;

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
    round: Round,
    spares: Spares,
}

/// An event that more lines may join.
#[derive(Clone)]
struct Open {
    draft: Draft,
    thread: u64,
    step: Option<Step>,
    /// The value of `records_seen` at its latest line.
    touched: u64,
    /// Where its latest lines are in the input being read.
    extent: std::ops::Range<u64>,
}

impl Assembler {
    pub fn new(tables: &'static Tables, order: Order) -> Self {
        Assembler {
            tables,
            scopes: Scopes::default(),
            place: Place::default(),
            lines_before: 0,
            read_to: 0,
            records_seen: 0,
            open: VecDeque::new(),
            round: Round::new(order),
            spares: Spares::default(),
        }
    }

    pub fn begin_input(&mut self, place: Place) {
        self.scopes.begin_input();
        self.open.iter_mut().for_each(|open| open.extent = 0..0);
        (self.place, self.lines_before, self.read_to) = (place, 0, 0);
    }

    /// For an input that is read from its middle.
    pub fn skip_lines(&mut self, count: u64) {
        self.lines_before += count;
    }

    /// Takes the input's next batch, and hands over the events whose turn has come.
    pub fn push(&mut self, batch: &Rc<Batch>, emit: &mut impl FnMut(Rc<Event>)) {
        let source = Source { batch: batch.clone(), path: self.place.path.clone(), first_line: self.lines_before + 1 };
        let source = Rc::new(source);
        for record in &batch.records {
            if record.extent.start >= self.read_to {
                self.read_to = record.extent.end;
                self.records_seen += record.messages();
                self.add(&source, record);
            }
            while let Some(open) = self.open.pop_front_if(|open| open.touched + PATIENCE < self.records_seen) {
                self.round.add(open.draft);
            }
        }
        self.lines_before += batch.newlines;
        if self.round.ends_with(batch.size()) {
            self.release(emit);
        }
    }

    pub fn flush(&mut self, emit: &mut impl FnMut(Rc<Event>)) {
        self.open.drain(..).for_each(|open| self.round.add(open.draft));
        self.release(emit);
    }

    fn release(&mut self, emit: &mut impl FnMut(Rc<Event>)) {
        self.round.release(|draft| {
            let (mut shared, is_derived) = draft.into_event(&mut self.spares);
            let event = Rc::make_mut(&mut shared);
            self.scopes.get(event.scope).share_context(self.tables.component(event.component), event);
            if !is_derived {
                derive::complete(self.tables, event.kind, &mut event.fields, &event.text, |_| ());
            }
            fabric::complete(event);
            self.spares.watch(&shared);
            emit(shared);
        });
    }

    fn add(&mut self, source: &Rc<Source>, record: &Record) {
        let fields = source.batch.fields_of(&record.contents);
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
        let newcomer = step.filter(|step| !step.opens).map(|step| join::Newcomer {
            scope,
            epoch,
            thread: record.thread,
            step,
            time,
            fields,
        });
        let joined = newcomer.and_then(|newcomer| newcomer.find_event(self.tables, &self.open));
        let index = joined.unwrap_or_else(|| {
            let state = self.scopes.get(scope);
            state.events += 1;
            let draft = Draft {
                kind,
                component: record.component,
                scope,
                host: state.host.clone(),
                serial: self.records_seen,
                order: state.events,
                epoch,
                time,
                count: record.count,
                body: Body::Unbuilt(source.clone(), record.contents),
            };
            self.open.push_back(Open { draft, thread: 0, step, touched: 0, extent: 0..0 });
            self.open.len() - 1
        });
        let open = &mut self.open[index];
        (open.thread, open.step) = (record.thread, record.joined_up_to.or(step));
        (open.touched, open.extent) = (self.records_seen, record.extent.clone());
        if let Some(step) = joined.and(step) {
            join::append(open.draft.event(), source, &record.contents, Some(self.tables.sequence(step.sequence)));
        }
        // The fabric's scope has no host, but a listing of ports is of little use without one.
        if let Some(host) = Some(host).filter(|host| !host.is_empty()).or(self.place.host.as_deref())
            && kind == kind::IB_PORT
        {
            open.draft.event().set_text(key::HOST, None, host);
        }
        if matches!(kind, kind::MAD | kind::MADEYE) {
            datagram::relate(self.tables, &mut self.open);
        }
    }

    /// `last message repeated N times` counts only if that message was ours.
    fn repeat(&mut self, record: &Record, fields: Fields, time: Time) {
        let repeated = |open: &&mut Open| record.repeated.is_some_and(|start| open.extent.contains(&start));
        if let Some(open) = self.open.iter_mut().rev().find(repeated) {
            let event = open.draft.event();
            event.count += fields.number(key::TIMES).map_or(0, i64::unsigned_abs);
            event.last = time;
            (open.touched, open.extent) = (self.records_seen, record.extent.clone());
        }
    }
}
