//! Adds records to a batch, and counts the lines that they start on.

use std::sync::Arc;

use super::{Batch, Contents, Record, Rest};
use crate::field::{Field, Span};
use crate::input::Chunk;
use crate::line::{Line, Prefix, newlines};
use crate::parse::echo::{Echo, Model};
use crate::parse::recognise::Found;
use crate::tables::Step;
use crate::time::Stamp;

/// After this many records, the buffers are sized for the rest of the chunk.
const FORECAST_AFTER: usize = 32;

/// Where the record being added starts in each buffer.
#[derive(Default)]
pub(super) struct Open {
    text: usize,
    fields: usize,
    lines: usize,
    offset: usize,
    /// Where the text that was matched starts within the record's.
    matched: usize,
}

impl Batch {
    pub(in crate::parse) fn new(chunk: &Chunk) -> Self {
        Batch { counted_to: chunk.own.start, ..Batch::default() }
    }

    /// `fields` point into `joined`, or without it into the first line.
    pub(in crate::parse) fn begin(&mut self, lines: &[Line], joined: Option<&str>, fields: &[Field], chunk: &Chunk) {
        self.open_at(lines[0].start, chunk);
        for line in lines {
            self.add_line(line, chunk);
        }
        self.pass_over(&lines[0], chunk);
        if let Some(joined) = joined {
            self.open.matched = self.text.len() - self.open.text;
            self.text.push_str(joined);
            self.fields.extend(fields.iter().map(|field| field.shifted(self.open.matched)));
        } else {
            self.fields.extend_from_slice(fields);
        }
    }

    /// Adds a whole record, which lies within the chunk's own bytes.
    #[inline]
    pub(in crate::parse) fn add_echo(
        &mut self,
        first: &Line,
        found: &Found,
        model: &Arc<Model>,
        echo: &Echo,
        chunk: &Chunk,
    ) {
        self.open_at(first.start, chunk);
        let header_length = first.prefix.message;
        self.text.push_str(&first.raw[..header_length]);
        if echo.headers_differ {
            let later = echo.starts[1..].iter().map(|start| &chunk.bytes[first.start + start..][..header_length]);
            self.text.extend(later.map(String::from_utf8_lossy));
        }
        let place = self.models.iter().rposition(|known| Arc::ptr_eq(known, model)).unwrap_or_else(|| {
            self.models.push(model.clone());
            self.models.len() - 1
        });
        let fillings = Span::new(self.fillings.len()..self.fillings.len() + echo.fillings.len());
        self.fillings.extend_from_slice(&echo.fillings);
        self.saved_by_echoes += model.size();
        let rest = Rest::Echo {
            model: place as u16,
            header_length: header_length as u16,
            fillings,
            line: self.newlines as u32,
        };
        let joined = echo.starts.len() - 1;
        self.counted_to = first.start + echo.length;
        self.newlines += joined as u64 + u64::from(chunk.bytes[self.counted_to - 1] == b'\n');
        self.end(found, &first.prefix, self.counted_to, None, chunk);
        if let Some(record) = self.records.last_mut() {
            (record.joined, record.joined_up_to, record.contents.rest) = (joined as u8, model.last_step, rest);
        }
    }

    #[inline]
    fn open_at(&mut self, offset: usize, chunk: &Chunk) {
        if offset != self.counted_to {
            self.newlines += newlines(&chunk.bytes[self.counted_to..offset]);
            self.counted_to = offset;
        }
        self.open =
            Open { text: self.text.len(), fields: self.fields.len(), lines: self.lines.len(), offset, matched: 0 };
    }

    /// `fields` point into `line`.
    pub(in crate::parse) fn add_detail(&mut self, line: &Line, fields: &[Field], chunk: &Chunk) {
        let start = self.add_line(line, chunk);
        self.fields.extend(fields.iter().map(|field| field.shifted(start)));
    }

    /// Adds to the latest record the line right below it, and tells where that starts in the record's text.
    pub(in crate::parse) fn join(&mut self, line: &Line, step: Step, chunk: &Chunk) -> usize {
        let start = self.add_line(line, chunk);
        self.pass_over(line, chunk);
        if let Some(record) = self.records.last_mut() {
            (record.joined, record.joined_up_to) = (record.joined + 1, Some(step));
            record.extent.end = chunk.offset + line.next as u64;
        }
        self.update_latest();
        start
    }

    pub(in crate::parse) fn latest_fields(&self) -> &[Field] {
        &self.fields[self.open.fields..]
    }

    pub(in crate::parse) fn replace_latest_fields(&mut self, fields: &[Field]) {
        self.fields.truncate(self.open.fields);
        self.fields.extend_from_slice(fields);
        self.update_latest();
    }

    pub(in crate::parse) fn latest_model(&self) -> Option<&Arc<Model>> {
        let Rest::Echo { model, .. } = self.records.last()?.contents.rest else { return None };
        self.models.get(usize::from(model))
    }

    fn update_latest(&mut self) {
        let contents = self.open_contents();
        self.records.last_mut().into_iter().for_each(|record| record.contents = contents);
    }

    #[inline]
    fn open_contents(&self) -> Contents {
        let open = &self.open;
        let (fields, lines) = (Span::new(open.fields..self.fields.len()), Span::new(open.lines..self.lines.len()));
        Contents { text: Span::new(open.text..self.text.len()), rest: Rest::Whole { fields, lines } }
    }

    pub(in crate::parse) fn latest_text(&self) -> &str {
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

    #[inline(always)]
    pub(in crate::parse) fn end(
        &mut self,
        found: &Found,
        prefix: &Prefix,
        end: usize,
        repeated: Option<usize>,
        chunk: &Chunk,
    ) {
        let in_input = |offset: usize| chunk.offset + offset as u64;
        let open = &self.open;
        let contents = self.open_contents();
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
            contents,
        });
        if self.records.len() == FORECAST_AFTER {
            // Growing by doubling would copy a dense chunk's buffers over and over.
            let rest = chunk.own.end.saturating_sub(end) / (end - chunk.own.start) + 1;
            self.records.reserve(self.records.len() * rest * 9 / 8);
            self.lines.reserve(self.lines.len() * rest);
            self.fields.reserve(self.fields.len() * rest * 9 / 8);
            self.fillings.reserve(self.fillings.len() * rest * 3 / 2);
            self.text.reserve(self.text.len() * rest);
        }
    }

    pub(in crate::parse) fn finish(mut self, chunk: &Chunk) -> Self {
        let own = &chunk.bytes[chunk.own.clone()];
        self.newlines += newlines(&chunk.bytes[self.counted_to..chunk.own.end]);
        self.bytes = own.len() as u64;
        self.ends_in_newline = own.ends_with(b"\n");
        self.has_text = own.iter().any(u8::is_ascii_graphic);
        self
    }
}
