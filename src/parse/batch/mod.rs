//! The records of one chunk, packed into a few buffers so that a line costs no allocation.

mod add;

use std::ops::Range;
use std::sync::Arc;

use prefetch_index::prefetch_index;

use super::echo::{Echoed, Filling, Model};
use crate::field::{Field, Fields, Span};
use crate::tables::{ComponentId, MessageId, Step};
use crate::time::Stamp;
use add::Open;

/// About how much memory a model takes.
const MODEL_SIZE: usize = 4096;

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
    pub contents: Contents,
}

/// Where a record lies in the buffers of its batch.
#[derive(Clone, Copy)]
pub struct Contents {
    /// Of an echo, only the headers.
    text: Span,
    rest: Rest,
}

#[derive(Clone, Copy)]
enum Rest {
    Whole { fields: Span, lines: Span },
    Echo { model: u16, header_length: u16, fillings: Span, line: u32 },
}

/// What a record holds. A line's number is how many newlines of the chunk come before it.
pub enum Stored<'a> {
    Whole(Fields<'a>, &'a [(u64, Span)]),
    Echo(Echoed<'a>),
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
    /// How much more memory it would hold if its echoes were written out, as they are once they become events.
    pub saved_by_echoes: usize,
    text: String,
    fields: Vec<Field>,
    /// How many newlines of the chunk come before each line, and its text.
    lines: Vec<(u64, Span)>,
    models: Vec<Arc<Model>>,
    fillings: Vec<Filling>,
    counted_to: usize,
    open: Open,
}

impl Batch {
    #[inline]
    pub fn text_of(&self, contents: &Contents) -> &str {
        contents.text.of(&self.text)
    }

    #[inline]
    pub fn stored(&self, contents: &Contents) -> Stored<'_> {
        let text = self.text_of(contents);
        match contents.rest {
            Rest::Whole { fields, lines } => {
                Stored::Whole(Fields::new(&self.fields[fields.range()], text), &self.lines[lines.range()])
            }
            Rest::Echo { model, header_length, fillings, line } => Stored::Echo(Echoed {
                model: &self.models[usize::from(model)],
                headers: text,
                header_length: header_length.into(),
                fillings: &self.fillings[fillings.range()],
                first_line: line.into(),
            }),
        }
    }

    /// An echo has none at hand. It is never a line whose fields bear on other events.
    #[inline]
    pub fn fields_of(&self, contents: &Contents) -> Fields<'_> {
        let fields = if let Rest::Whole { fields, .. } = contents.rest { &self.fields[fields.range()] } else { &[] };
        Fields::new(fields, self.text_of(contents))
    }

    /// Asks the processor for what a record holds, which another core wrote some time ago.
    #[inline]
    pub fn prefetch(&self, contents: &Contents) {
        prefetch_all(self.text.as_bytes(), contents.text);
        match contents.rest {
            Rest::Whole { fields, .. } => prefetch_all(&self.fields, fields),
            Rest::Echo { fillings, .. } => prefetch_all(&self.fillings, fillings),
        }
    }

    /// How much memory it holds.
    pub fn size(&self) -> usize {
        let lists = size_of_val(&*self.records) + size_of_val(&*self.fields) + size_of_val(&*self.lines);
        size_of::<Batch>() + lists + self.text.len() + size_of_val(&*self.fillings) + self.models.len() * MODEL_SIZE
    }
}

#[inline(always)]
fn prefetch_all<T>(buffer: &[T], span: Span) {
    const CACHE_LINE: usize = 64;
    let step = CACHE_LINE / size_of::<T>();
    let mut at = span.range().start;
    while at < span.range().end + step {
        prefetch_index(buffer, at);
        at += step;
    }
}
