//! Cuts a stream into chunks that can be parsed independently.

use std::io::{self, ErrorKind, Read};
use std::ops::Range;

/// How much of a stream one chunk answers for.
pub const CHUNK: usize = 256 * 1024;
/// A record that begins in a chunk may run on this far into the next.
pub const LOOK_AHEAD: usize = 16 * 1024;
/// A repeat count looks this far back for the line that it repeats.
pub const LOOK_BEHIND: usize = 2 * 1024;

/// A stretch of an input. It answers for the lines that start in `own`, and the bytes around are there to look at.
pub struct Chunk<'a> {
    pub bytes: &'a [u8],
    pub own: Range<usize>,
    /// Where `bytes` starts in the input.
    pub offset: u64,
    /// The chunk holds a whole, small input.
    pub is_whole: bool,
}

/// A buffer for some chunks in a row. It is zeroed once and then reused.
#[derive(Default)]
pub struct Block {
    buffer: Vec<u8>,
    filled: usize,
    own: Range<usize>,
    offset: u64,
}

impl Block {
    pub fn chunks(&self) -> impl Iterator<Item = Chunk<'_>> {
        self.own.clone().step_by(CHUNK).map(|start| {
            let (from, end) = (start.saturating_sub(LOOK_BEHIND), self.own.end.min(start + CHUNK));
            Chunk {
                bytes: &self.buffer[from..self.filled.min(end + LOOK_AHEAD)],
                own: start - from..end - from,
                offset: self.offset + from as u64,
                is_whole: self.offset == 0 && start == 0 && end == self.filled,
            }
        })
    }

    pub fn is_last(&self) -> bool {
        self.own.end == self.filled
    }
}

/// Its cuts depend on offsets alone, never on how a pipe happens to deliver the bytes.
pub struct Chunker<R> {
    reader: R,
    /// What has been read of the next block.
    overlap: Vec<u8>,
    /// Where the next chunk's own bytes start in the input.
    position: u64,
    /// Reading has ended, with this result.
    outcome: Option<io::Result<()>>,
}

impl<R: Read> Chunker<R> {
    /// `position` is a multiple of `CHUNK`, and the reader stands `LOOK_BEHIND` before it or at the very start.
    pub fn new(reader: R, position: u64) -> Self {
        Chunker { reader, overlap: Vec::new(), position, outcome: None }
    }

    /// Puts up to `count` chunks into `block`, and tells whether there were any.
    pub fn fill(&mut self, block: &mut Block, count: usize) -> bool {
        let room = LOOK_BEHIND + count * CHUNK + LOOK_AHEAD;
        if block.buffer.len() < room {
            block.buffer = vec![0; room];
        }
        let start = self.position.min(LOOK_BEHIND as u64) as usize;
        let wanted = start + count * CHUNK + LOOK_AHEAD;
        let mut filled = self.overlap.len();
        block.buffer[..filled].copy_from_slice(&self.overlap);
        while self.outcome.is_none() && filled < wanted {
            match self.reader.read(&mut block.buffer[filled..wanted]) {
                Ok(0) => self.outcome = Some(Ok(())),
                Ok(read) => filled += read,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => self.outcome = Some(Err(error)),
            }
        }
        let end = filled.min(start + count * CHUNK);
        (block.filled, block.own, block.offset) = (filled, start..end, self.position - start as u64);
        self.position += block.own.len() as u64;
        self.overlap.clear();
        self.overlap.extend_from_slice(&block.buffer[end.saturating_sub(LOOK_BEHIND)..filled]);
        start < end
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// Why reading stopped early, if it did. What came before the error has been handed out.
    pub fn finish(self) -> io::Result<()> {
        self.outcome.unwrap_or(Ok(()))
    }
}
