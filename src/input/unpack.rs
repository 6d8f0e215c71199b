//! Opens compression and archives, layer by layer, down to the text. Nothing is written to disk.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};

use zip::result::ZipError;

use super::decode;
use super::decompress::{Checked, damage};
use super::json::JsonLines;
use super::names::MEMBER_MARK;
use super::sniff::{self, Format, HEAD, Skip};

/// How many layers of compression and archive are opened.
const MOST_LAYERS: usize = 8;
/// A zip's index is at its end, so one that is not a file is held in memory. A larger one is read without its index.
const MOST_ZIP_BYTES: u64 = 256 << 20;

/// What a file or an archive's member turned out to hold.
pub enum Content<'a> {
    /// UTF-8, or bytes that are to be read as such.
    Text(&'a mut dyn Read),
    Skipped(Skip),
    Failed(String),
}

pub type Visit<'a> = dyn FnMut(&str, Content) + 'a;

/// `file` is what `reader` reads, if that is a file with nothing around it.
pub fn unpack(name: &str, reader: &mut dyn Read, file: Option<&File>, layers: usize, visit: &mut Visit) {
    let (format, mut reader) = peek(reader);
    let outcome = match format {
        Format::Text => return visit(name, Content::Text(&mut reader)),
        Format::Json => return visit(name, Content::Text(&mut JsonLines::new(BufReader::new(reader)))),
        Format::Other(skip) => return visit(name, Content::Skipped(skip)),
        Format::Marked => {
            let mut decoded = decode(reader);
            return match peek(&mut decoded) {
                (Format::Json, text) => visit(name, Content::Text(&mut JsonLines::new(BufReader::new(text)))),
                (Format::Other(_), _) => visit(name, Content::Skipped(Skip::Binary)),
                (_, mut text) => visit(name, Content::Text(&mut text)),
            };
        }
        _ if layers == MOST_LAYERS => Err(format!("it is nested deeper than the limit of {MOST_LAYERS} layers")),
        Format::Compressed(compression) => return unpack(name, &mut compression.open(reader), None, layers + 1, visit),
        Format::Tar => Archive { name, layers, visit }.tar(&mut reader).map_err(|error| damage("tar", &error)),
        Format::Zip => Archive { name, layers, visit }.zip(&mut reader, file).map_err(zip_damage),
    };
    if let Err(error) = outcome {
        visit(name, Content::Failed(error));
    }
}

/// Whether the bytes of a file are its text as they stand.
pub fn is_plain(mut file: impl Read) -> bool {
    peek(&mut file).0 == Format::Text
}

/// The text of a stream that is still being written. It never waits for more than has arrived.
pub fn live_text<'a>(reader: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut reader = BufReader::new(decode(reader));
    let mut head = Vec::new();
    // `dmesg -J` opens with a line that holds only a brace.
    while head.trim_ascii().len() <= 1
        && head.len() < HEAD
        && reader.by_ref().take(HEAD as u64).read_until(b'\n', &mut head)? > 0
    {}
    let format = sniff::format(&head);
    let reader = Cursor::new(head).chain(reader);
    match format {
        Format::Text | Format::Marked => Ok(Box::new(reader)),
        Format::Json => Ok(Box::new(JsonLines::new(reader))),
        _ => Err(io::Error::other("--follow reads only text, and this is packed or binary")),
    }
}

/// The format, and a reader that starts again from the first byte.
fn peek(reader: &mut dyn Read) -> (Format, impl Read) {
    let mut head = Vec::with_capacity(HEAD);
    let outcome = reader.take(HEAD as u64).read_to_end(&mut head);
    // A terminal would wait for a second Ctrl-D if it were asked again.
    let rest = reader.take(if head.len() < HEAD { 0 } else { u64::MAX });
    (sniff::format(&head), Cursor::new(head).chain(Failure(outcome.err())).chain(rest))
}

/// Gives an error that was met while looking ahead, in its place in the stream.
struct Failure(Option<io::Error>);

impl Read for Failure {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

struct Archive<'a, 'v> {
    name: &'a str,
    layers: usize,
    visit: &'a mut Visit<'v>,
}

impl Archive<'_, '_> {
    fn name_of(&self, member: &[u8]) -> String {
        format!("{}{MEMBER_MARK}{}", self.name, String::from_utf8_lossy(member).trim_start_matches("./"))
    }

    fn tar(&mut self, reader: &mut dyn Read) -> io::Result<()> {
        let mut archive = tar::Archive::new(reader);
        // This reads joined archives, and reaches the checksum of the compression around.
        archive.set_ignore_zeros(true);
        for entry in archive.entries()? {
            let mut entry = entry?;
            let kind = entry.header().entry_type();
            if kind.is_file() || kind.is_gnu_sparse() || kind.is_contiguous() {
                unpack(&self.name_of(&entry.path_bytes()), &mut entry, None, self.layers + 1, self.visit);
            }
        }
        Ok(())
    }

    fn zip(&mut self, reader: &mut dyn Read, file: Option<&File>) -> Result<(), ZipError> {
        if let Some(file) = file {
            return self.zip_by_index(BufReader::new(file));
        }
        let mut held = Vec::new();
        match reader.take(MOST_ZIP_BYTES).read_to_end(&mut held) {
            Ok(length) if (length as u64) < MOST_ZIP_BYTES => self.zip_by_index(Cursor::new(held)),
            outcome => self.zip_in_order(Cursor::new(held).chain(Failure(outcome.err())).chain(reader)),
        }
    }

    fn zip_by_index(&mut self, mut reader: impl Read + Seek) -> Result<(), ZipError> {
        // Where the end is cut off, an index that is found belongs to a zip inside.
        let Some(mut archive) = zip::ZipArchive::new(&mut reader).ok().filter(|archive| archive.offset() == 0) else {
            reader.rewind()?;
            self.zip_in_order(reader)?;
            return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
        };
        let names: Vec<String> = archive.file_names_raw().map(|member| self.name_of(member)).collect();
        for (index, name) in names.iter().enumerate() {
            match archive.by_index(index) {
                Ok(member) if member.is_file() => self.zip_member(name, member),
                Ok(_) => {}
                Err(error) => (self.visit)(name, Content::Failed(zip_damage(error))),
            }
        }
        Ok(())
    }

    fn zip_in_order(&mut self, mut reader: impl Read) -> Result<(), ZipError> {
        while let Some(member) = zip::read::read_zipfile_from_stream(&mut reader)? {
            if member.is_file() {
                self.zip_member(&self.name_of(member.name_raw()), member);
            }
        }
        Ok(())
    }

    fn zip_member(&mut self, name: &str, member: impl Read) {
        unpack(name, &mut Checked::new("zip", member), None, self.layers + 1, self.visit);
    }
}

fn zip_damage(error: ZipError) -> String {
    match error {
        ZipError::Io(error) => damage("zip", &error),
        ZipError::InvalidArchive(_) => format!("the zip data is cut short or corrupt ({error})"),
        _ => format!("{error}; unpack it first"),
    }
}
