//! Lists the files that the user's paths stand for, in the order in which they are read.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use super::names::{Bundles, sort_rotations};
use super::sniff::Skip;
use super::unpack::{Content, Visit, unpack};

/// The path that stands for standard input.
pub const STANDARD_INPUT: &str = "-";

pub struct Source {
    pub path: PathBuf,
    pub name: String,
    /// The user gave this very file, not a folder around it.
    pub named: bool,
    /// The top folder of the unpacked bundle that it is in.
    pub bundle: Option<String>,
    /// Known only for an ordinary file.
    pub size: Option<u64>,
    pub identity: Option<(u64, u64)>,
    is_link: bool,
    obstacle: Option<Result<Skip, String>>,
}

/// Counts bytes as they are stored, before any decompression.
#[derive(Default)]
pub struct Progress {
    pub read: AtomicU64,
    /// Stays 0 if a pipe is among the inputs.
    pub total: AtomicU64,
}

/// What makes two paths the same file.
pub fn identity(metadata: &Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

/// A file that is reached by several paths is listed once.
pub fn sources(paths: &[PathBuf]) -> Vec<Source> {
    let mut sources = Vec::new();
    for path in paths {
        if path == Path::new(STANDARD_INPUT) {
            sources.push(Source::new(path, true));
            continue;
        }
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => walk(path, &mut sources),
            found => sources.push(Source::new(path, true).with(found)),
        }
    }
    let bundles = Bundles::among(sources.iter().map(|source| source.name.as_str()));
    for source in &mut sources {
        source.bundle = bundles.root_of(&source.name).map(|root| if root.is_empty() { "./" } else { root }.to_owned());
    }
    // A bundle's links lead to its own files, or out of it to those of the wrong machine.
    sources.retain(|source| !(source.is_link && source.bundle.is_some()));
    let direct: FxHashSet<_> = sources.iter().filter(|source| !source.is_link).map(|source| source.identity).collect();
    let mut seen = FxHashSet::default();
    sources.retain(|source| {
        source.identity.is_none()
            || (!(source.is_link && direct.contains(&source.identity)) && seen.insert(source.identity))
    });
    sort_rotations(&mut sources, |source| &source.name);
    sources
}

fn walk(folder: &Path, sources: &mut Vec<Source>) {
    let before = sources.len();
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => entry,
            Err(error) => {
                let source = Source::new(error.path().unwrap_or(folder), false);
                sources.push(source.with(Err(error.into_io_error().unwrap_or(io::ErrorKind::Other.into()))));
                continue;
            }
        };
        let source = Source { is_link: entry.path_is_symlink(), ..Source::new(entry.path(), false) };
        sources.push(match fs::metadata(entry.path()) {
            Ok(metadata) if metadata.is_file() => source.with(Ok(metadata)),
            Ok(metadata) if !metadata.is_dir() => Source { obstacle: Some(Ok(Skip::Special)), ..source },
            _ if source.is_link => Source { obstacle: Some(Ok(Skip::Link)), ..source },
            found => source.with(found),
        });
    }
    if sources.len() == before {
        sources.push(Source::new(folder, true).with(Err(io::Error::other("the folder holds no files"))));
    }
}

impl Source {
    fn new(path: &Path, named: bool) -> Self {
        let (path, name) = (path.to_owned(), path.to_string_lossy().into_owned());
        Source { path, name, named, bundle: None, size: None, identity: None, is_link: false, obstacle: None }
    }

    fn with(self, metadata: io::Result<Metadata>) -> Self {
        match metadata {
            Ok(found) if found.is_file() => {
                Source { size: Some(found.len()), identity: Some(identity(&found)), ..self }
            }
            Ok(_) => self,
            Err(error) => Source { obstacle: Some(Err(error.to_string())), ..self },
        }
    }

    /// Standard input, or a pipe or device that the user named.
    pub fn is_stream(&self) -> bool {
        self.size.is_none() && self.obstacle.is_none()
    }

    /// Shows `visit` the file's text, or that of each member if it is an archive, with its path.
    pub fn visit(&self, progress: &Progress, visit: &mut Visit) {
        let name = &self.name;
        match &self.obstacle {
            Some(Ok(skip)) => visit(name, Content::Skipped(*skip)),
            Some(Err(error)) => visit(name, Content::Failed(error.clone())),
            None if name == STANDARD_INPUT => unpack(name, &mut progress.counting(io::stdin().lock()), None, 0, visit),
            None => match File::open(&self.path) {
                Ok(file) => unpack(name, &mut progress.counting(&file), self.size.and(Some(&file)), 0, visit),
                Err(error) => visit(name, Content::Failed(error.to_string())),
            },
        }
    }
}

impl Progress {
    pub fn advance(&self, bytes: u64) {
        self.read.fetch_add(bytes, Ordering::Relaxed);
    }

    fn counting(&self, reader: impl Read) -> impl Read {
        Counting(reader, self)
    }
}

struct Counting<'a, R>(R, &'a Progress);

impl<R: Read> Read for Counting<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&read| self.1.advance(read as u64))
    }
}
