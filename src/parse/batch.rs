//! The records of one chunk, packed into a few buffers so that a line costs no allocation.

use std::ops::Range;

use prefetch_index::prefetch_index_nta;

use super::recognise::Found;
use crate::field::{Field, Fields, Span};
use crate::input::Chunk;
use crate::line::{Line, Prefix, newlines};
use crate::tables::{ComponentId, MessageId, Step};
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
    /// How many later messages of the same failure it has taken in, and the step of the last.
    joined: u8,
    pub joined_up_to: Option<Step>,
    text: Span,
    fields: Range<usize>,
    lines: Range<usize>,
}

impl Record {
    pub fn messages(&self) -> u64 {
        1 + u64::from(self.joined)
    }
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

    /// Asks the processor for what a record holds, which lies in the cache of the core that parsed it.
    #[inline]
    pub fn prefetch(&self, record: &Record) {
        const CACHE_LINE: usize = 64;
        record.text.range().step_by(CACHE_LINE).for_each(|at| prefetch_index_nta(self.text.as_bytes(), at));
        record
            .fields
            .clone()
            .step_by(CACHE_LINE / size_of::<Field>())
            .for_each(|at| prefetch_index_nta(&self.fields, at));
        prefetch_index_nta(&self.lines, record.lines.end);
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
        self.pass_over(&lines[0], chunk);
        if let Some(joined) = joined {
            self.open.matched = self.text.len() - text;
            self.text.push_str(joined);
            self.fields.extend(fields.iter().map(|field| field.shifted(self.open.matched)));
        } else {
            self.fields.extend_from_slice(fields);
        }
    }

    /// `fields` point into `line`.
    pub(super) fn add_detail(&mut self, line: &Line, fields: &[Field], chunk: &Chunk) {
        let start = self.add_line(line, chunk);
        self.fields.extend(fields.iter().map(|field| field.shifted(start)));
    }

    /// Adds to the latest record the line right below it, and tells where that starts in the record's text.
    pub(super) fn join(&mut self, line: &Line, step: Step, chunk: &Chunk) -> usize {
        let start = self.add_line(line, chunk);
        self.pass_over(line, chunk);
        if let Some(record) = self.records.last_mut() {
            (record.joined, record.joined_up_to) = (record.joined + 1, Some(step));
            (record.text.end, record.lines.end) = (self.text.len() as u32, self.lines.len());
            record.extent.end = chunk.offset + line.next as u64;
        }
        start
    }

    pub(super) fn latest_fields(&self) -> &[Field] {
        &self.fields[self.open.fields..]
    }

    pub(super) fn replace_latest_fields(&mut self, fields: &[Field]) {
        if let Some(record) = self.records.last_mut() {
            self.fields.truncate(record.fields.start);
            self.fields.extend_from_slice(fields);
            record.fields.end = self.fields.len();
        }
    }

    pub(super) fn latest_text(&self) -> &str {
        &self.text[self.open.text..]
    }

    /// A line has no newline but at its end, so the next record need not count over this one again.
    fn pass_over(&mut self, line: &Line, chunk: &Chunk) {
        if line.start == self.counted_to && line.next <= chunk.own.end {
            self.newlines += u64::from(chunk.bytes[line.next - 1] == b'\n');
            self.counted_to = line.next;
        }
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
            joined: 0,
            joined_up_to: None,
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
