//! Cuts a stream into chunks that can be parsed independently.

use std::io::{self, Read};

/// How much of a stream one chunk answers for.
const CHUNK: usize = 256 * 1024;
/// A record that begins in a chunk may run on this far into the next.
pub const LOOK_AHEAD: usize = 16 * 1024;
/// A repeat count looks this far back for the line that it repeats.
pub const LOOK_BEHIND: usize = 2 * 1024;

/// A stretch of an input. It answers for the lines that start in `own`, and the bytes around are there to look at.
pub struct Chunk<'a> {
    pub bytes: &'a [u8],
    pub own: std::ops::Range<usize>,
    /// Where `bytes` starts in the input.
    pub offset: u64,
    /// The chunk holds a whole, small input.
    pub is_whole: bool,
}

/// Its cuts depend on offsets alone, never on how a pipe happens to deliver the bytes.
pub struct Chunker<R> {
    reader: R,
    buffer: Vec<u8>,
    offset: u64,
    own_start: usize,
    /// Reading has ended, with this result.
    outcome: Option<io::Result<()>>,
}

impl<R: Read> Chunker<R> {
    pub fn new(reader: R) -> Self {
        Chunker { reader, buffer: Vec::new(), offset: 0, own_start: 0, outcome: None }
    }

    pub fn next_chunk(&mut self) -> Option<Chunk<'_>> {
        let dropped = self.own_start.saturating_sub(LOOK_BEHIND);
        self.buffer.drain(..dropped);
        self.offset += dropped as u64;
        let start = self.own_start - dropped;

        let wanted = start + CHUNK + LOOK_AHEAD;
        if self.outcome.is_none() {
            let missing = wanted - self.buffer.len();
            self.buffer.reserve(missing);
            match self.reader.by_ref().take(missing as u64).read_to_end(&mut self.buffer) {
                Ok(read) if read == missing => {}
                result => self.outcome = Some(result.map(drop)),
            }
        }
        self.own_start = self.buffer.len().min(start + CHUNK);
        let is_whole = self.offset == 0 && start == 0 && self.own_start == self.buffer.len();
        (start < self.own_start).then(|| Chunk {
            bytes: &self.buffer,
            own: start..self.own_start,
            offset: self.offset,
            is_whole,
        })
    }

    /// Why reading stopped early, if it did. What came before the error has been handed out.
    pub fn finish(self) -> io::Result<()> {
        self.outcome.unwrap_or(Ok(()))
    }
}
