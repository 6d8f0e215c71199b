//! Runs the stages over the inputs: read, parse, assemble, and hand each event to a consumer.

mod diagnoser;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use diagnoser::Diagnoser;

use crate::assemble::{Assembler, Place};
use crate::event::Event;
use crate::input::{Chunker, Filter, decode};
use crate::parse::parse;
use crate::report::{Input, Report};
use crate::selection::Selection;
use crate::tables::Tables;

/// The path that stands for standard input.
pub const STANDARD_INPUT: &str = "-";

pub struct Scan<C> {
    tables: &'static Tables,
    filter: Filter,
    assembler: Assembler,
    assumed_host: Option<String>,
    consume: C,
    inputs: Vec<Input>,
}

impl<C: FnMut(Event)> Scan<C> {
    pub fn new(tables: &'static Tables, assumed_host: Option<String>, consume: C) -> Self {
        let (filter, assembler) = (Filter::new(tables.anchors), Assembler::new(tables));
        Scan { tables, filter, assembler, assumed_host, consume, inputs: Vec::new() }
    }

    /// An input that cannot be read is noted, and costs nothing of the others.
    pub fn read_paths(&mut self, paths: &[PathBuf]) {
        for path in paths {
            let name = path.to_string_lossy();
            if path == Path::new(STANDARD_INPUT) {
                self.read(&name, io::stdin().lock());
                continue;
            }
            match File::open(path) {
                Ok(file) => self.read(&name, file),
                Err(error) => self.inputs.push(Input { error: Some(error.to_string()), ..Input::new(&name) }),
            }
        }
    }

    pub fn read(&mut self, path: &str, reader: impl Read) {
        let host = self.assumed_host.as_deref().map(Into::into);
        self.assembler.begin_input(Place { path: path.into(), history: path.into(), host });
        let mut chunker = Chunker::new(decode(reader));
        let mut input = Input::new(path);
        let mut last_line_is_open = false;
        while let Some(chunk) = chunker.next_chunk() {
            let batch = parse(self.tables, &chunk, Some(&self.filter).filter(|_| !chunk.is_whole));
            self.assembler.push(&batch, &mut self.consume);
            input.bytes += batch.bytes;
            input.lines += batch.newlines;
            input.empty &= !batch.has_text;
            last_line_is_open = !batch.ends_in_newline;
        }
        input.lines += u64::from(last_line_is_open);
        input.error = chunker.finish().err().map(|error| error.to_string());
        self.inputs.push(input);
    }

    pub fn finish(mut self) -> Vec<Input> {
        self.assembler.flush(&mut self.consume);
        self.inputs
    }
}

/// The events of a log in memory.
pub fn events_in(tables: &'static Tables, log: &[u8]) -> Vec<Event> {
    let mut events = Vec::new();
    let mut scan = Scan::new(tables, None, |event| events.push(event));
    scan.read(STANDARD_INPUT, log);
    scan.finish();
    events
}

/// The report on a log in memory.
pub fn report_on(tables: &'static Tables, log: &[u8]) -> Report {
    let mut diagnoser = Diagnoser::new(tables, Selection::default());
    let mut scan = Scan::new(tables, None, |event| diagnoser.push(event));
    scan.read(STANDARD_INPUT, log);
    let inputs = scan.finish();
    diagnoser.into_report(inputs)
}
