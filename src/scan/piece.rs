//! What any thread can make of a chunk, for the one that takes them in order.

use memchr::memmem;

use super::facts::{self, Facts};
use super::pool::Emit;
use crate::input::{Chunk, Filter, Skip};
use crate::line::{self, LONGEST_LINE};
use crate::parse::{Batch, parse};
use crate::tables::Tables;

/// A supportconfig's files hold the output of many commands, each under a line that starts so.
const SECTION_MARK: &[u8] = b"#==[ ";

pub enum Piece {
    Begin(Origin),
    /// With how many of its lines are too long.
    Lines(Box<Batch>, u64),
    /// The lines that follow are another command's.
    Section,
    Facts(Box<Facts>),
    /// Why the input that was begun could not be read to its end.
    Failed(String),
    Skipped(String, Skip),
}

#[derive(Clone)]
pub struct Origin {
    pub path: String,
    /// The archive or unpacked bundle that it is in, whose files are taken together.
    pub group: Option<String>,
}

impl Piece {
    /// Roughly how much memory it holds.
    pub fn size(&self) -> usize {
        size_of::<Piece>() + if let Piece::Lines(batch, _) = self { batch.size() } else { 0 }
    }
}

pub struct Parser {
    pub tables: &'static Tables,
    filter: Filter,
}

impl Parser {
    pub fn new(tables: &'static Tables) -> Self {
        Parser { tables, filter: Filter::new(tables.anchors) }
    }

    pub fn parse(&self, origin: &Origin, chunk: &Chunk, emit: &mut Emit) {
        if origin.group.is_some() && chunk.offset == 0 {
            facts::read(&origin.path, chunk.bytes).into_iter().for_each(|facts| emit(Piece::Facts(facts.into())));
        }
        let mut start = chunk.own.start;
        if origin.group.is_some() && origin.path.ends_with(".txt") {
            let marks = memmem::find_iter(chunk.bytes, SECTION_MARK);
            for mark in marks.filter(|&at| chunk.own.contains(&at) && chunk.bytes[..at].ends_with(b"\n")) {
                emit(self.lines(&Chunk { bytes: &chunk.bytes[..mark], own: start..mark, ..*chunk }));
                emit(Piece::Section);
                start = mark;
            }
        }
        emit(self.lines(&Chunk { own: start..chunk.own.end, ..*chunk }));
    }

    pub fn batch(&self, chunk: &Chunk) -> Batch {
        parse(self.tables, chunk, Some(&self.filter).filter(|_| !chunk.is_whole))
    }

    fn lines(&self, chunk: &Chunk) -> Piece {
        Piece::Lines(self.batch(chunk).into(), long_lines(chunk))
    }
}

/// Leaps by the longest line and looks back for a break, so it touches few of the bytes.
pub fn long_lines(chunk: &Chunk) -> u64 {
    let (bytes, mut count) = (chunk.bytes, 0);
    let mut start = line::first_start_from(bytes, chunk.own.start);
    while start < chunk.own.end && start + LONGEST_LINE < bytes.len() {
        let limit = start + LONGEST_LINE + 1;
        start = match line::start_of(bytes, start, limit) {
            later if later > start => later,
            _ => {
                count += 1;
                line::end_of(bytes, limit) + 1
            }
        };
    }
    count
}
