//! The records of one chunk, packed into a few buffers so that a line costs no allocation.

use std::ops::Range;

use super::recognise::Found;
use crate::field::{Field, Fields, Span};
use crate::input::Chunk;
use crate::line::{Line, Prefix};
use crate::tables::{ComponentId, MessageId};
use crate::time::Stamp;

/// After this many records, the buffers are sized for the rest of the chunk.
const FORECAST_AFTER: usize = 64;

/// One message with its continuation and detail lines. Its spans point into its own text.
pub struct Record {
    pub component: ComponentId,
    /// `None` for a line that is ours and matches no message.
    pub message: Option<MessageId>,
    pub stamp: Stamp,
    pub host: Span,
    pub origin: Span,
    /// The CPU, process or thread that printed it, or 0.
    pub thread: u64,
    pub count: u32,
    /// Its bytes in the input.
    pub extent: Range<u64>,
    /// For a repeat count, where the repeated line starts in the input.
    pub repeated: Option<u64>,
    text: Span,
    fields: Range<usize>,
    lines: Range<usize>,
}

#[derive(Default)]
pub struct Batch {
    pub records: Vec<Record>,
    pub bytes: u64,
    pub newlines: u64,
    pub ends_in_newline: bool,
    pub has_text: bool,
    /// How many messages were still going on at the last continuation line that is tried.
    pub long_wraps: u64,
    text: String,
    fields: Vec<Field>,
    /// How many newlines of the chunk come before each line, and its text.
    lines: Vec<(u64, Span)>,
    counted_to: usize,
    open: Open,
}

/// Where the record being added starts in each buffer.
#[derive(Default)]
struct Open {
    text: usize,
    fields: usize,
    lines: usize,
    offset: usize,
    /// Where the text that was matched starts within the record's.
    matched: usize,
}

impl Batch {
    pub fn fields_of(&self, record: &Record) -> Fields<'_> {
        Fields::new(&self.fields[record.fields.clone()], record.text.of(&self.text))
    }

    pub fn lines_of(&self, record: &Record) -> &[(u64, Span)] {
        &self.lines[record.lines.clone()]
    }

    /// How much memory it holds.
    pub fn size(&self) -> usize {
        let lists = size_of_val(&*self.records) + size_of_val(&*self.fields) + size_of_val(&*self.lines);
        size_of::<Batch>() + lists + self.text.len()
    }

    pub(super) fn new(chunk: &Chunk) -> Self {
        Batch { counted_to: chunk.own.start, ..Batch::default() }
    }

    /// `fields` point into `joined`, or without it into the first line.
    pub(super) fn begin(&mut self, lines: &[Line], joined: Option<&str>, fields: &[Field], chunk: &Chunk) {
        let (text, offset) = (self.text.len(), lines[0].start);
        self.newlines += newlines(&chunk.bytes[self.counted_to..offset]);
        self.counted_to = offset;
        self.open = Open { text, fields: self.fields.len(), lines: self.lines.len(), offset, matched: 0 };
        for line in lines {
            self.add_line(line, chunk);
        }
        // A line has no newline but at its end, so the next record need not count over this one again.
        if let [only] = lines
            && only.next <= chunk.own.end
        {
            self.newlines += u64::from(chunk.bytes[only.next - 1] == b'\n');
            self.counted_to = only.next;
        }
        if let Some(joined) = joined {
            self.open.matched = self.text.len() - text;
            self.text.push_str(joined);
        }
        self.fields.extend(fields.iter().map(|field| field.shifted(self.open.matched)));
    }

    /// `fields` point into `line`.
    pub(super) fn add_detail(&mut self, line: &Line, fields: &[Field], chunk: &Chunk) {
        let start = self.add_line(line, chunk);
        self.fields.extend(fields.iter().map(|field| field.shifted(start)));
    }

    fn add_line(&mut self, line: &Line, chunk: &Chunk) -> usize {
        let start = self.text.len() - self.open.text;
        self.text.push_str(&line.raw);
        let number = self.newlines + newlines(&chunk.bytes[self.counted_to..line.start]);
        self.lines.push((number, Span::new(start..start + line.raw.trim_ascii_end().len())));
        start
    }

    pub(super) fn end(&mut self, found: &Found, prefix: &Prefix, end: usize, repeated: Option<usize>, chunk: &Chunk) {
        let in_input = |offset: usize| chunk.offset + offset as u64;
        let open = &self.open;
        self.records.push(Record {
            component: found.component,
            message: found.message,
            stamp: Stamp { uptime: found.uptime.or(prefix.stamp.uptime), ..prefix.stamp },
            host: if prefix.host.is_empty() { found.host } else { prefix.host }.shifted(open.matched),
            origin: prefix.origin.shifted(open.matched),
            thread: found.thread,
            count: prefix.repeats.unwrap_or(1),
            extent: in_input(open.offset)..in_input(end),
            repeated: repeated.map(in_input),
            text: Span::new(open.text..self.text.len()),
            fields: open.fields..self.fields.len(),
            lines: open.lines..self.lines.len(),
        });
        if self.records.len() == FORECAST_AFTER {
            // Growing by doubling would copy a dense chunk's buffers over and over.
            let rest = chunk.own.end.saturating_sub(end) / (end - chunk.own.start) + 1;
            self.records.reserve(self.records.len() * rest);
            self.lines.reserve(self.lines.len() * rest);
            self.fields.reserve(self.fields.len() * rest * 9 / 8);
            self.text.reserve(self.text.len() * rest);
        }
    }

    pub(super) fn finish(mut self, chunk: &Chunk) -> Self {
        let own = &chunk.bytes[chunk.own.clone()];
        self.newlines += newlines(&chunk.bytes[self.counted_to..chunk.own.end]);
        self.bytes = own.len() as u64;
        self.ends_in_newline = own.ends_with(b"\n");
        self.has_text = own.iter().any(u8::is_ascii_graphic);
        self
    }
}

fn newlines(bytes: &[u8]) -> u64 {
    if bytes.is_empty() {
        return 0;
    }
    memchr::memchr_iter(b'\n', bytes).count() as u64
}
