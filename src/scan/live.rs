//! A scan of a log that is still being written, which can give its report at any moment.

use super::Diagnoser;
use super::account::{Account, Tally};
use super::piece::{Parser, long_lines};
use crate::assemble::{Assembler, Order, Place};
use crate::input::{CHUNK, Chunk, LOOK_AHEAD, LOOK_BEHIND};
use crate::report::Report;
use crate::tables::Tables;

/// Whole chunks are settled as in any scan. The rest is parsed anew for each report, by a copy of the stages.
pub struct Live {
    parser: Parser,
    settled: Stages,
    /// What is not settled, from `own_start` on.
    bytes: Vec<u8>,
    own_start: usize,
    offset: u64,
}

#[derive(Clone)]
struct Stages {
    assembler: Assembler,
    diagnoser: Diagnoser,
    tally: Tally,
}

impl Live {
    pub fn new(tables: &'static Tables, path: &str, assumed_host: Option<&str>, diagnoser: Diagnoser) -> Self {
        let mut assembler = Assembler::new(tables, Order::AsLogged);
        assembler.begin_input(Place { path: path.into(), host: assumed_host.map(Into::into), ..Place::default() });
        let settled = Stages { assembler, diagnoser, tally: Tally::new(path) };
        Live { parser: Parser::new(tables), settled, bytes: Vec::new(), own_start: 0, offset: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        while let Some(bytes) = self.bytes.get(..self.own_start + CHUNK + LOOK_AHEAD) {
            let own = self.own_start..self.own_start + CHUNK;
            let dropped = own.end - LOOK_BEHIND;
            self.settled.read(&self.parser, &Chunk { bytes, own, offset: self.offset, is_whole: false });
            self.bytes.drain(..dropped);
            (self.own_start, self.offset) = (LOOK_BEHIND, self.offset + dropped as u64);
        }
    }

    /// The report if the log ended here, without a last line that is still being written.
    pub fn so_far(&self) -> Report {
        let end = memchr::memrchr2(b'\n', b'\r', &self.bytes).map_or(0, |at| at + 1);
        self.report(end.max(self.own_start))
    }

    pub fn finish(mut self, error: Option<String>) -> Report {
        self.settled.tally.input.error = error;
        self.report(self.bytes.len())
    }

    fn report(&self, end: usize) -> Report {
        let mut stages = self.settled.clone();
        let is_whole = self.offset == 0 && end <= CHUNK;
        stages.read(
            &self.parser,
            &Chunk { bytes: &self.bytes[..end], own: self.own_start..end, offset: self.offset, is_whole },
        );
        stages.assembler.flush(&mut |event| stages.diagnoser.push(event));
        let mut account = Account::default();
        account.list(stages.tally);
        account.into_report(stages.diagnoser)
    }
}

impl Stages {
    fn read(&mut self, parser: &Parser, chunk: &Chunk) {
        if !chunk.own.is_empty() {
            let batch = parser.batch(chunk);
            self.tally.add(&batch, long_lines(chunk));
            self.assembler.push(&batch.into(), &mut |event| self.diagnoser.push(event));
        }
    }
}
