//! Turns a chunk's lines into records of typed fields. It keeps no state between chunks, so any thread can run it.

mod batch;
mod choose;
mod echo;
mod envelope;
mod mad;
mod matcher;
mod number;
mod recognise;
mod run;
mod unknown;
mod wrapped;

pub use batch::{Batch, Contents, Record, Stored};
pub use echo::Differences;
pub use mad::Decoder;
pub use number::sign_extend;

use crate::field::Field;
use crate::input::{Chunk, Filter};
use crate::line::wrap::MOST_CONTINUATIONS;
use crate::line::{self, Line, Prefix};
use crate::tables::{Component, ComponentId, Tables, component, kind};
use echo::Echoes;
use recognise::{Found, Recogniser};
use run::Run;

/// An anchor can stand on a continuation line, or in a later row of a dump, so parsing starts this many lines above it.
const LINES_ABOVE_ANCHOR: usize = 3;
/// How far past its own end a chunk looks for such an anchor.
const ANCHOR_OVERHANG: usize = 512;
/// A message's detail lines end after this many in a row that add nothing.
const MOST_IDLE_DETAILS: usize = 16;
/// How far back `last message repeated` looks for the same host's line.
const MOST_LINES_TO_REPEATED: usize = 16;

/// Without a filter, every line is tried.
pub fn parse(tables: &'static Tables, chunk: &Chunk, filter: Option<&Filter>) -> Batch {
    let mut parser = ChunkParser {
        tables,
        chunk,
        recogniser: Recogniser::new(tables),
        batch: Batch::new(chunk),
        lines: Vec::new(),
        fields: Vec::new(),
        trial: Vec::new(),
        run: Run::default(),
        echoes: Echoes::default(),
    };
    parser.read_all(filter);
    parser.end_run();
    parser.batch.finish(chunk)
}

struct ChunkParser<'a> {
    tables: &'static Tables,
    chunk: &'a Chunk<'a>,
    recogniser: Recogniser,
    batch: Batch,
    /// The line in hand, and those after it that have been looked at.
    lines: Vec<Line<'a>>,
    fields: Vec<Field>,
    trial: Vec<Field>,
    run: Run,
    echoes: Echoes,
}

/// A record's message, and the lines that it was read from.
struct Reading {
    found: Found,
    /// `None` if the spans simply point into the first line.
    rewritten: Option<Box<Rewritten>>,
    lines: usize,
}

/// Lines that have been joined, or a line with decoded text behind it.
struct Rewritten {
    text: String,
    prefix: Prefix,
}

impl<'a> ChunkParser<'a> {
    fn read_all(&mut self, filter: Option<&Filter>) {
        let Chunk { bytes, own, .. } = self.chunk;
        let mut cursor = line::first_start_from(bytes, own.start);
        // Lines that start before this are parsed without asking the filter.
        let mut open_until = 0;
        while cursor < own.end {
            if let Some(filter) = filter.filter(|_| cursor >= open_until) {
                let Some(hit) = filter.find(&bytes[cursor..bytes.len().min(own.end + ANCHOR_OVERHANG)]) else { break };
                open_until = cursor + hit + 1;
                let start = first_line_of_record(self.tables, bytes, cursor, cursor + hit);
                self.lines.retain(|line| line.start >= start && start == cursor);
                cursor = start;
            }
            if self.lines.is_empty() {
                self.lines.extend(Line::at(bytes, cursor));
            }
            if self.lines.first().is_none_or(|line| line.start >= own.end) {
                break;
            }
            let is_ours;
            (cursor, is_ours) = self.read_echo().map_or_else(|| self.read_the_long_way(), |end| (end, true));
            if is_ours {
                // One line of ours is the best sign that the next is too.
                open_until = open_until.max(cursor + 1);
            }
        }
    }

    /// Where to go on, and whether the line in hand was ours.
    #[inline(never)]
    fn read_the_long_way(&mut self) -> (usize, bool) {
        let used = self.read_record();
        let next = self.lines[used.unwrap_or(1) - 1].next;
        self.lines.drain(..used.unwrap_or(1));
        (next, used.is_some())
    }

    fn look_at(&mut self, index: usize) -> Option<&Line<'a>> {
        while self.lines.len() <= index {
            let last = self.lines.last()?;
            self.lines.push(last.following_at(self.chunk.bytes, last.next)?);
        }
        self.lines.get(index)
    }

    /// Adds the record that starts at the line in hand, if one does, and tells how many lines it took.
    fn read_record(&mut self) -> Option<usize> {
        let reading = self.read_message().filter(|reading| self.is_confirmed(reading))?;
        if let Some(shift) = self.extend_run(&reading) {
            self.extend_lesson(shift);
            return Some(1);
        }
        self.end_record();
        self.batch.long_wraps += u64::from(reading.lines > MOST_CONTINUATIONS);
        let mut reading = self.with_dump(reading)?;
        self.batch.begin(
            &self.lines[..reading.lines],
            reading.rewritten.as_ref().map(|own| own.text.as_str()),
            &self.fields,
            self.chunk,
        );
        let is_repeat = reading.found.message.is_some_and(|id| self.tables.message(id).kind == kind::REPEAT);
        let repeated = is_repeat.then(|| self.repeated_line()).flatten();
        reading.lines = self.read_details(&reading);
        let end = self.lines[reading.lines - 1].next;
        let prefix = reading.rewritten.as_ref().map_or(&self.lines[0].prefix, |own| &own.prefix);
        self.batch.end(&reading.found, prefix, end, repeated, self.chunk);
        self.begin_run(self.step_of(&reading).filter(|step| step.opens));
        self.begin_lesson(&reading);
        Some(reading.lines)
    }

    #[inline]
    fn end_record(&mut self) {
        self.end_run();
        self.end_lesson();
    }

    /// The best reading of the line in hand: alone, or joined to the lines that may continue it.
    fn read_message(&mut self) -> Option<Reading> {
        let head = &self.lines[0];
        let alone = self.recogniser.recognise(&head.raw, &head.prefix, &mut self.fields);
        let alone = alone.map(|found| Reading { found, rewritten: None, lines: 1 });
        match self.count_continuations(alone.is_some()) {
            0 => alone,
            count => {
                let best = self.read_wrapped(alone, count);
                // They may be those of a joined text.
                self.recogniser.blanks().clear();
                best
            }
        }
    }

    /// Words as common as `Port 1:` are ours only with a detail line below them.
    fn is_confirmed(&mut self, reading: &Reading) -> bool {
        let message = reading.found.message.map(|id| self.tables.message(id));
        message.filter(|message| message.needs_detail).is_none_or(|message| {
            self.look_at(reading.lines).is_some()
                && (self.recogniser.detail(message, &message.details, &self.lines[reading.lines], &mut self.trial))
                    .is_some()
        })
    }

    /// Reads the detail lines under a message, and tells how many lines the record now has.
    fn read_details(&mut self, reading: &Reading) -> usize {
        let mut used = reading.lines;
        let Some(message) = reading.found.message.map(|id| self.tables.message(id)) else { return used };
        let mut unseen = message.details.to_vec();
        let mut index = used;
        while !unseen.is_empty() && index < used + MOST_IDLE_DETAILS && self.look_at(index).is_some() {
            let line = &self.lines[index];
            index += 1;
            let label = self.lines[0].raw.get(reading.found.host.range()).unwrap_or_default();
            if (!line.host().is_empty() && line.host() != self.lines[0].host()) || !line.text().starts_with(label) {
                continue;
            }
            if let Some(place) = self.recogniser.detail(message, &unseen, line, &mut self.trial) {
                unseen.remove(place);
                self.batch.add_detail(line, &self.trial, self.chunk);
                used = index;
            } else if self.recogniser.recognise(&line.raw, &line.prefix, &mut self.trial).is_some() {
                break;
            }
        }
        used
    }

    /// Where the line starts that the repeat count in hand is about: the same host's nearest line above.
    fn repeated_line(&self) -> Option<usize> {
        let (bytes, marker) = (self.chunk.bytes, &self.lines[0]);
        let above = line::starts_upward(bytes, 0, marker.start);
        above.skip(1).take(MOST_LINES_TO_REPEATED).find(|&start| {
            Line::at(bytes, start).is_some_and(|line| line.start == start && [marker.host(), ""].contains(&line.host()))
        })
    }
}

/// Where to start parsing so as not to miss the record that holds `hit`, but not before `floor`.
fn first_line_of_record(tables: &Tables, bytes: &[u8], floor: usize, hit: usize) -> usize {
    let start = line::start_of(bytes, floor, hit);
    // A line with its own time and host continues nothing, unless it is a row of a dump or listing.
    let has_rows = |&(id, it): &(ComponentId, &Component)| it.anchors_suffice && id != component::KERNEL;
    let with_rows = (0..).map(ComponentId).zip(tables.components.iter()).filter(has_rows);
    let mut row_anchors = with_rows.flat_map(|(_, it)| it.anchors.iter());
    if Line::at(bytes, start).is_some_and(|line| line.prefix.stamp.is_present() && !line.host().is_empty())
        && !row_anchors.any(|anchor| bytes[hit..].starts_with(anchor.as_bytes()))
    {
        return start;
    }
    line::starts_upward(bytes, floor, start).take(1 + LINES_ABOVE_ANCHOR).last().unwrap_or(floor)
}
