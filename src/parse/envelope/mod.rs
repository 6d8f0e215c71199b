//! What each family writes around its messages. The messages themselves are in the tables.

mod diags;
mod driver;
mod ehca;
mod ipoib;
mod opensm;
mod trace;

pub use ehca::{search, thread_of};

use crate::field::{Field, Span};
use crate::line::Prefix;
use crate::tables::{ComponentId, Tables};

type Parsed<'a, T> = nom::IResult<&'a [u8], T, ()>;

#[derive(Clone, Copy)]
pub struct Envelope {
    pub component: ComponentId,
    /// Where the message starts.
    pub body: usize,
    pub function: Span,
    /// The CPU, process or thread that printed the line, or 0.
    pub thread: u64,
    /// In the eHCA driver's envelope, the digits of the CPU.
    pub cpu: Span,
    /// A time that the envelope itself carries.
    pub uptime: Option<i64>,
    /// The envelope says that this is a failure, whatever the words are.
    pub is_error: bool,
    /// The envelope says that this is no failure, whatever the words are.
    pub is_narration: bool,
    /// So little is left of the envelope that the line may be the rest of the one above.
    pub may_continue: bool,
}

impl Envelope {
    fn new(component: ComponentId, text: &str, body: &[u8]) -> Self {
        let body = text.len() - body.trim_ascii_start().len();
        Envelope {
            component,
            body,
            function: Span::default(),
            thread: 0,
            cpu: Span::default(),
            uptime: None,
            is_error: false,
            is_narration: false,
            may_continue: false,
        }
    }
}

/// The envelope at `start`. `fields` is left with the envelope's fields alone.
pub fn open(tables: &Tables, text: &str, start: usize, prefix: &Prefix, fields: &mut Vec<Field>) -> Option<Envelope> {
    fields.clear();
    ehca::open(text, start, fields)
        .or_else(|| driver::open(tables, text, start, fields))
        .or_else(|| trace::open(text, start))
        .or_else(|| diags::open(text, start, fields))
        .or_else(|| opensm::open(tables, text, start, prefix, fields))
        .or_else(|| ipoib::open(text, start, fields))
}
