//! Divides the inputs into jobs: a large plain file by spans, a stream by blocks, and other files one job each.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use super::piece::{Origin, Parser, Piece};
use super::pool::{Emit, Pool};
use crate::input::{Block, CHUNK, Chunker, Content, LOOK_BEHIND, Progress, Source, identity, is_plain};

/// How much of a plain file one job reads.
const SPAN: u64 = 4 * CHUNK as u64;
/// How many chunks of a stream one job parses.
const CHUNKS_IN_BLOCK: usize = 4;
/// How many blocks of a stream are in memory, and so how many threads it keeps busy. In a flood each costs 5 MiB.
const BLOCK_BACKLOG: usize = 4;
/// Other jobs hold no more than an open file while they wait.
const FILE_BACKLOG: usize = 256;

pub struct Jobs<'a> {
    parser: &'a Parser,
    progress: &'a Progress,
    spare: Mutex<Vec<Block>>,
}

impl<'a> Jobs<'a> {
    pub fn new(parser: &'a Parser, progress: &'a Progress) -> Self {
        Jobs { parser, progress, spare: Mutex::default() }
    }

    pub fn submit<'j>(&'j self, sources: &'j [Source], pool: &Pool<'_, '_, 'j>) {
        let total: u64 = sources.iter().filter_map(|source| source.size).sum();
        if !sources.iter().any(Source::is_stream) {
            self.progress.total.store(total, Ordering::Relaxed);
        }
        for source in sources {
            let size = source.size.unwrap_or(0);
            let large = (size > SPAN).then(|| File::open(&source.path).ok()).flatten();
            if let Some(file) = large.filter(|file| is_plain(file)) {
                self.submit_spans(source, file, pool);
            } else if source.is_stream() || size > total / 2 || total <= CHUNK as u64 / 8 {
                source.visit(self.progress, &mut |path, content| match announce(source, path, content) {
                    Ok((origin, text)) => self.submit_blocks(origin, text, pool),
                    Err(pieces) => pool.run_here(|emit| pieces.into_iter().for_each(emit)),
                });
            } else {
                pool.submit(FILE_BACKLOG, move |emit| {
                    source.visit(self.progress, &mut |path, content| match announce(source, path, content) {
                        Ok((origin, text)) => self.read(origin, text, emit),
                        Err(pieces) => pieces.into_iter().for_each(&mut *emit),
                    });
                });
            }
        }
    }

    /// Reads and parses a text on this thread.
    pub fn read(&self, origin: Origin, text: impl Read, emit: &mut Emit) {
        emit(Piece::Begin(origin.clone()));
        let mut chunker = Chunker::new(text, 0);
        self.read_until(&origin, &mut chunker, u64::MAX, emit);
        report_failure(chunker.finish(), emit);
    }

    fn read_until(&self, origin: &Origin, chunker: &mut Chunker<impl Read>, end: u64, emit: &mut Emit) {
        let mut block = self.block();
        while chunker.position() < end && chunker.fill(&mut block, 1) {
            block.chunks().for_each(|chunk| self.parser.parse(origin, &chunk, emit));
        }
        self.recycle(block);
    }

    fn submit_blocks<'j>(&'j self, origin: Origin, text: &mut dyn Read, pool: &Pool<'_, '_, 'j>) {
        pool.run_here(|emit| emit(Piece::Begin(origin.clone())));
        let (origin, mut chunker) = (Arc::new(origin), Chunker::new(text, 0));
        let mut is_last = false;
        while !is_last {
            let (origin, mut block) = (origin.clone(), self.block());
            is_last = !chunker.fill(&mut block, CHUNKS_IN_BLOCK) || block.is_last();
            let job = move |emit: &mut Emit| {
                block.chunks().for_each(|chunk| self.parser.parse(&origin, &chunk, emit));
                self.recycle(block);
            };
            if is_last { pool.run_here(job) } else { pool.submit(BLOCK_BACKLOG, job) }
        }
        pool.run_here(|emit| report_failure(chunker.finish(), emit));
    }

    fn submit_spans<'j>(&'j self, source: &'j Source, file: File, pool: &Pool<'_, '_, 'j>) {
        let origin = Origin { path: source.name.clone(), group: source.bundle.clone() };
        pool.run_here(|emit| emit(Piece::Begin(origin.clone())));
        let size = file.metadata().map_or(source.size.unwrap_or(0), |now| now.len());
        let shared = Arc::new((origin, file));
        for start in (0..size).step_by(SPAN as usize) {
            let shared = shared.clone();
            pool.submit(FILE_BACKLOG, move |emit| {
                let (origin, first) = &*shared;
                // Threads that share a descriptor slow each other down. After a rotation only the first one is right.
                let identity_of = |file: &File| file.metadata().ok().map(|found| identity(&found));
                let own = File::open(&source.path).ok().filter(|own| identity_of(own) == identity_of(first));
                let range = start.saturating_sub(LOOK_BEHIND as u64)..size;
                let mut chunker = Chunker::new(Stretch { file: own.as_ref().unwrap_or(first), range }, start);
                self.read_until(origin, &mut chunker, size.min(start + SPAN), emit);
                self.progress.advance(SPAN.min(size - start));
                report_failure(chunker.finish(), emit);
            });
        }
    }

    fn block(&self) -> Block {
        self.spare.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default()
    }

    fn recycle(&self, block: Block) {
        if let Ok(mut spare) = self.spare.lock() {
            spare.push(block);
        }
    }
}

/// The text to read, or else the pieces that say why there is none.
fn announce<'t>(source: &Source, path: &str, content: Content<'t>) -> Result<(Origin, &'t mut dyn Read), Vec<Piece>> {
    let is_member = path != source.name;
    let group = source.bundle.clone().or_else(|| is_member.then(|| source.name.clone()));
    let origin = Origin { path: path.to_owned(), group };
    let error = match content {
        Content::Text(text) => return Ok((origin, text)),
        Content::Skipped(skip) if is_member || !source.named => return Err(vec![Piece::Skipped(origin.path, skip)]),
        Content::Skipped(skip) => skip.refusal(path),
        Content::Failed(error) => error,
    };
    Err(vec![Piece::Begin(origin), Piece::Failed(error)])
}

fn report_failure(outcome: io::Result<()>, emit: &mut Emit) {
    if let Err(error) = outcome {
        emit(Piece::Failed(error.to_string()));
    }
}

/// Part of a file, read without moving the descriptor's own position.
struct Stretch<'a> {
    file: &'a File,
    range: Range<u64>,
}

impl Read for Stretch<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = (self.range.end - self.range.start).min(buffer.len() as u64) as usize;
        let read = self.file.read_at(&mut buffer[..wanted], self.range.start)?;
        if read == 0 && wanted > 0 {
            return Err(io::Error::other("it was truncated while it was read"));
        }
        self.range.start += read as u64;
        Ok(read)
    }
}
