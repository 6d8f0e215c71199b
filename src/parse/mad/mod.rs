//! Reads a dumped management datagram as one record. A message recognises its first line, and sets `_dump` to its sort.

mod decode;
mod madeye;
mod rows;

pub use decode::Decoder;

use super::{ChunkParser, Reading, Rewritten};
use crate::field::{Field, Fields, Span, Value};
use crate::line::{self, Line};
use crate::tables::{Key, Region, SpaceId, Str, Tables, key, kind, space};
use decode::{Bytes, COMMON_HEADER, DATAGRAM};
use madeye::Image;
use rows::ROW;

/// The umad header, and its size before libibumad knew of P_Keys.
const UMAD_HEADERS: [usize; 2] = [64, 56];
const SMP_DATA: usize = 64;
const SA_HEADER: usize = 56;
/// An SA table can be of any length. This much of it fits in a chunk's look-ahead, whatever the prefixes.
const MOST_BYTES: usize = 64 * ROW;
/// How many lines in a row may stand inside a dump without being part of it.
const MOST_STRAY_LINES: usize = 3;
/// A madeye record with its data has about 30 lines.
const MOST_MADEYE_LINES: usize = 64;

const CUT: &Str = &"cut short";
const MANGLED: &Str = &"mangled";

/// The bytes that are sound, and how many lines the record has.
struct Block {
    bytes: Vec<Option<u8>>,
    lines: usize,
    damage: Option<&'static Str>,
}

impl ChunkParser<'_> {
    /// Extends a reading over the dump that it begins, if it is of that kind. `None` if no dump follows after all.
    #[inline]
    pub(super) fn with_dump(&mut self, reading: Reading) -> Option<Reading> {
        let kind = reading.found.message.map(|id| self.tables.message(id).kind);
        if matches!(kind, Some(kind::MAD | kind::MADEYE)) { self.read_dump(reading) } else { Some(reading) }
    }

    #[inline(never)]
    fn read_dump(&mut self, mut reading: Reading) -> Option<Reading> {
        let Some(&Field { value: Value::Phrase(sort), .. }) = Fields::new(&self.fields, "").get(key::_DUMP) else {
            return Some(reading);
        };
        let head = &self.lines[0];
        // What pdsh or the like put before each line.
        let label = head.raw.get(head.prefix.message..reading.found.start).unwrap_or_default().trim().to_owned();
        let as_it_is = || Box::new(Rewritten { text: head.raw.to_string(), prefix: head.prefix });
        let mut own = reading.rewritten.take().unwrap_or_else(as_it_is);
        let (sort, block) = match *sort {
            "madeye" => (sort, self.madeye_lines(reading.lines, &label)),
            "unlabelled" => self.unlabelled_rows(&label, &mut own.text)?,
            "umad" => (sort, self.rows(reading.lines, &label, UMAD_HEADERS[0] + DATAGRAM)?),
            "sa" => (sort, self.rows(reading.lines, &label, MOST_BYTES)?),
            _ => (sort, self.rows(reading.lines, &label, DATAGRAM)?),
        };
        let mut decoder = Decoder { tables: self.tables, fields: &mut self.fields, text: &mut own.text };
        decoder.set(Field::phrase(key::_DUMP, sort));
        let is_cut = decode(&mut decoder, sort, &block.bytes);
        let damage = block.damage.or(is_cut.then_some(CUT));
        self.fields.extend(damage.map(|damage| Field::phrase(key::DAMAGE, damage)));
        Some(Reading { rewritten: Some(own), lines: block.lines, ..reading })
    }

    /// The text of a later line, if it is from the same host as the line in hand.
    fn text_at(&mut self, index: usize, label: &str) -> Option<&str> {
        self.look_at(index)?;
        let line = &self.lines[index];
        let same_host = line.host().is_empty() || line.host() == self.lines[0].host();
        line.text().strip_prefix(label).filter(|_| same_host).map(str::trim)
    }

    fn begins_record(&mut self, index: usize) -> bool {
        let line = &self.lines[index];
        self.recogniser.recognise(&line.raw, &line.prefix, &mut self.trial).is_some()
    }

    /// The rows from line `first` on. Those after a bad one are taken and not read, since their place is not known.
    fn rows(&mut self, first: usize, label: &str, most: usize) -> Option<Block> {
        let mut block = Block { bytes: Vec::new(), lines: first, damage: None };
        let (mut index, mut taken) = (first, 0);
        while taken < most && index <= block.lines + MOST_STRAY_LINES && self.look_at(index).is_some() {
            match self.text_at(index, label).and_then(rows::row) {
                Some(row) if index == block.lines && block.bytes.len() == taken => {
                    block.bytes.extend(row.into_iter().map(Some));
                    (block.lines, taken) = (index + 1, taken + ROW);
                }
                Some(row) if row.len() == ROW && !is_header(self.tables, &known(&row)) => {
                    // A short row in the middle may have lost any of its groups.
                    block.bytes.truncate(block.bytes.len() / ROW * ROW);
                    (block.lines, taken, block.damage) = (index + 1, taken + ROW, Some(MANGLED));
                }
                Some(_) => break,
                None if self.begins_record(index) || self.lines[index].text().contains("smpdump") => break,
                None => {}
            }
            index += 1;
        }
        (block.lines > first).then_some(block)
    }

    /// Rows with no label are ours only as smpdump's result, or if they begin with a datagram's header.
    fn unlabelled_rows(&mut self, label: &str, text: &mut String) -> Option<(&'static Str, Block)> {
        let first = self.text_at(0, label).and_then(rows::row)?;
        let bytes = self.chunk.bytes;
        let starts = line::starts_upward(bytes, 0, self.lines[0].start);
        // A line of nothing but quote marks is blank too.
        let is_filled = |start| Line::at(bytes, start).filter(|line| line.start == start);
        let above = starts.skip(1).take(MOST_STRAY_LINES).find_map(is_filled);
        let above = above.as_ref().map_or("", |line| &line.raw);
        let command = rows::command(above);
        let is_result = command.is_some()
            || ["bytes received", "mad received by agent"].iter().any(|words| above.contains(words))
            || self.text_at(SMP_DATA / ROW, label).is_some_and(|below| below.starts_with("SMP status"));
        // A NodeInfo begins like a datagram, and has the size of no datagram.
        if is_result && !self.text_at(SMP_DATA / ROW, label).is_some_and(rows::is_whole) {
            let mut decoder = Decoder { tables: self.tables, fields: &mut self.fields, text };
            command.inspect(|command| describe_command(&mut decoder, command));
            return Some((&"smpdump-result", self.rows(0, label, SMP_DATA)?));
        }
        if !is_header(self.tables, &known(&first)) {
            return None;
        }
        let is_sa = is_class(self.tables, first[1], "SubnAdm");
        let block = self.rows(0, label, if is_sa { MOST_BYTES } else { DATAGRAM })?;
        let reserved_is_zero = block.bytes.get(18..20) == Some(&[Some(0); 2]);
        reserved_is_zero.then_some((if is_sa { &"sa" } else { &"unlabelled" }, block))
    }

    fn madeye_lines(&mut self, first: usize, label: &str) -> Block {
        let (mut image, mut lines, mut previous) = (Image::new(), first, String::new());
        let mut index = first;
        while index <= lines + MOST_STRAY_LINES && index < MOST_MADEYE_LINES && self.look_at(index).is_some() {
            let own = self.text_at(index, label).unwrap_or_default().to_owned();
            // Syslog folds rows that are equal, in one of two ways.
            let folded =
                own.strip_prefix("last message repeated ").and_then(|rest| rest.split(' ').next()?.parse().ok());
            let times = folded.or(self.lines[index].prefix.repeats).unwrap_or(1).min(MOST_MADEYE_LINES as u32);
            let own = if folded.is_some() { std::mem::take(&mut previous) } else { own };
            if (0..times).filter(|_| image.add(&own)).count() > 0 {
                lines = index + 1;
            } else if self.begins_record(index) {
                break;
            }
            (previous, index) = (own, index + 1);
        }
        let is_cut = image.drop_unsure_rows() || !image.has_header();
        let damage = image.mangled.then_some(MANGLED).or(is_cut.then_some(CUT));
        Block { bytes: image.bytes.to_vec(), lines, damage }
    }
}

/// Adds the dump's fields, and tells whether it is shorter than one of its sort.
fn decode(decoder: &mut Decoder, sort: &str, bytes: &Bytes) -> bool {
    match sort {
        "data" | "smpdump-result" => {
            let digits: String = bytes.iter().flatten().map(|byte| format!("{byte:02x}")).collect();
            decoder.set_text(Field::text(key::_DATA, Span::default()), &digits);
            if digits.bytes().all(|digit| digit == b'0') {
                decoder.set(Field::phrase(key::CAVEAT, &"only zeros, which are not read as data"));
            }
            return sort != "data" && bytes.len() < SMP_DATA;
        }
        "umad" => {
            let begins = |&start: &usize| bytes.get(start..).is_some_and(|rest| is_header(decoder.tables, rest));
            let start = UMAD_HEADERS.into_iter().find(begins).unwrap_or(UMAD_HEADERS[0]);
            let is_cut = decode(decoder, "sent", bytes.get(start..).unwrap_or_default());
            decoder.region(Region::Umad, bytes);
            return is_cut;
        }
        // Every datagram has base version 1. Anything else means that the first row is missing or mangled.
        _ if sort != "madeye" && bytes.first().is_some_and(|&version| version != Some(1)) => {
            decoder.set(Field::phrase(key::DAMAGE, MANGLED));
        }
        // After a time-out, the kernel hands back the request's header. The rest is whatever was on the stack.
        "received" if bytes.get(3).copied().flatten().is_some_and(|method| method & 0x80 == 0) => {
            decoder.datagram(&bytes[..bytes.len().min(COMMON_HEADER)]);
            decoder.set(Field::phrase(key::OUTCOME, &"unanswered"));
            return bytes.len() < COMMON_HEADER;
        }
        _ => decoder.datagram(bytes),
    }
    decoder.known().get(key::DAMAGE).is_none() && bytes.len() < if sort == "sa" { SA_HEADER } else { DATAGRAM }
}

fn describe_command(decoder: &mut Decoder, command: &rows::Command) {
    let field = |key: Key, space: SpaceId, value| Field { key, space: Some(space), raw: Span::default(), value };
    decoder.set(field(key::ATTRIBUTE, space::SMP_ATTRIBUTE, Value::Number(command.attribute)));
    if command.directed {
        decoder.set_text(field(key::ROUTE, space::ROUTE, Value::Text), command.destination);
    } else if let Some(lid) = rows::number(command.destination) {
        decoder.set(field(key::LID, space::LID, Value::Number(lid)));
    }
}

fn known(bytes: &[u8]) -> Vec<Option<u8>> {
    bytes.iter().copied().map(Some).collect()
}

fn is_class(tables: &Tables, class: u8, name: &str) -> bool {
    tables.space(space::MGMT_CLASS).code(class.into()).is_some_and(|code| code.name == name)
}

/// Base version 1, then a class, a class version and a method that exist.
fn is_header(tables: &Tables, bytes: &Bytes) -> bool {
    let exists = |space, byte: u8| tables.space(space).code(byte.into()).is_some();
    matches!(*bytes, [Some(1), Some(class), Some(1 | 2), Some(method), ..]
        if exists(space::MGMT_CLASS, class) && exists(space::MAD_METHOD, method))
}
