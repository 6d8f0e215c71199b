//! Runs the stages over the inputs: read, parse, assemble, and hand each event to a consumer.

mod account;
mod bundle;
mod copies;
mod diagnoser;
mod facts;
mod intake;
mod jobs;
mod live;
mod piece;
mod pool;

use std::io::Read;
use std::num::NonZeroUsize;
use std::rc::Rc;

pub use account::Account;
pub use diagnoser::Diagnoser;
pub use live::Live;

pub use crate::assemble::Order;
use crate::event::Event;
use crate::input::{Progress, STANDARD_INPUT, Source, decode};
use crate::report::Report;
use crate::selection::Selection;
use crate::tables::Tables;
use intake::Intake;
use jobs::Jobs;
use piece::{Origin, Parser};

pub struct Scan<C> {
    parser: Parser,
    intake: Intake<C>,
}

impl<C: FnMut(Rc<Event>)> Scan<C> {
    pub fn new(tables: &'static Tables, assumed_host: Option<String>, order: Order, consume: C) -> Self {
        Scan { parser: Parser::new(tables), intake: Intake::new(tables, assumed_host, order, consume) }
    }

    /// An input that cannot be read is noted, and costs nothing of the others. Without a count, every core is used.
    pub fn read_sources(&mut self, sources: &[Source], threads: Option<NonZeroUsize>, progress: &Progress) {
        // Once glibc has seen a block this large freed, it keeps freed batches for reuse. Otherwise it returns each to
        // the system, and a dense log spends a quarter of its time on page faults.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
        let jobs = Jobs::new(&self.parser, progress);
        pool::run(threads, &mut |piece| self.intake.take(piece), |pool| jobs.submit(sources, pool));
    }

    /// Reads one text on this thread.
    pub fn read(&mut self, path: &str, reader: impl Read) {
        let (origin, progress) = (Origin { path: path.to_owned(), group: None }, Progress::default());
        Jobs::new(&self.parser, &progress).read(origin, decode(reader), &mut |piece| self.intake.take(piece));
    }

    pub fn finish(self) -> Account {
        self.intake.finish()
    }
}

/// The events of a log in memory.
pub fn events_in(tables: &'static Tables, log: &[u8]) -> Vec<Rc<Event>> {
    let mut events = Vec::new();
    let mut scan = Scan::new(tables, None, Order::AsLogged, |event| events.push(event));
    scan.read(STANDARD_INPUT, log);
    scan.finish();
    events
}

/// The report on a log in memory.
pub fn report_on(tables: &'static Tables, log: &[u8]) -> Report {
    let mut diagnoser = Diagnoser::new(tables, Selection::default());
    let mut scan = Scan::new(tables, None, Order::ByHost, |event| diagnoser.push(event));
    scan.read(STANDARD_INPUT, log);
    scan.finish().into_report(diagnoser)
}
