//! Typed fields, which records and events both hold. Their text stays in one buffer that the owner keeps.

mod list;

use std::ops::Range;

pub use list::{FieldList, Fields};

use crate::byte_set::same_bytes;
use crate::tables::{Constant, Fixed, Key, List, SpaceId, Str};

/// A stretch of the owner's text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(range: Range<usize>) -> Self {
        Span { start: range.start as u32, end: range.end as u32 }
    }

    /// Where `part`, a slice of `whole`, lies in it.
    pub fn within(whole: &[u8], part: &[u8]) -> Self {
        let start = part.as_ptr() as usize - whole.as_ptr() as usize;
        Span::new(start..start + part.len())
    }

    /// Adds `part` to the end of `whole`, and tells where it lies there.
    #[inline]
    pub fn append(whole: &mut String, part: &str) -> Self {
        whole.push_str(part);
        Span::new(whole.len() - part.len()..whole.len())
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn of(self, text: &str) -> &str {
        &text[self.range()]
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn shifted(self, by: usize) -> Self {
        Span { start: self.start + by as u32, end: self.end + by as u32 }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub key: Key,
    pub space: Option<SpaceId>,
    /// Empty for a value that the message implies without printing it.
    pub raw: Span,
    pub value: Value,
}

#[derive(Clone, Copy, Debug)]
pub enum Value {
    Number(i64),
    /// The raw text itself.
    Text,
    /// Behind a second reference, which makes every field a fifth smaller.
    Phrase(&'static Str),
    /// One of these, and the log does not say which.
    OneOf(&'static List<Str>),
    /// Digits that one release prints in decimal and another in hex, as they read in decimal.
    Ambiguous(i64),
    /// A code whose space is not known.
    Unplaced(i64),
}

impl Field {
    pub fn text(key: Key, raw: Span) -> Self {
        Field { key, space: None, raw, value: Value::Text }
    }

    pub fn phrase(key: Key, phrase: &'static Str) -> Self {
        Field { key, space: None, raw: Span::default(), value: Value::Phrase(phrase) }
    }

    pub fn number(&self) -> Option<i64> {
        if let Value::Number(number) = self.value { Some(number) } else { None }
    }

    /// Its value, where that needs none of the owner's text.
    pub fn constant(&self) -> Option<Plain<'static>> {
        if let Value::Phrase(phrase) = self.value {
            Some(Plain::Text(phrase))
        } else {
            self.number().map(Plain::Number)
        }
    }

    /// What its digits are as hex, for a value that is ambiguous.
    pub fn as_hex(&self, text: &str) -> Option<i64> {
        u64::from_str_radix(self.raw.of(text), 16).ok().map(u64::cast_signed)
    }

    pub fn shifted(self, by: usize) -> Self {
        Field { raw: self.raw.shifted(by), ..self }
    }
}

impl From<&'static Constant> for Field {
    fn from(constant: &'static Constant) -> Self {
        let value = match &constant.value {
            Fixed::Integer(number) => Value::Number(*number),
            Fixed::Phrase(phrase) => Value::Phrase(phrase),
            Fixed::Undecided(names) => Value::OneOf(names),
        };
        Field { key: constant.key, space: constant.space, raw: Span::default(), value }
    }
}

/// A value in the form in which two are compared.
#[derive(Clone, Copy, Debug)]
pub enum Plain<'a> {
    Number(i64),
    Text(&'a str),
}

impl PartialEq for Plain<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Plain::Number(ours), Plain::Number(theirs)) => ours == theirs,
            (Plain::Text(ours), Plain::Text(theirs)) => same_bytes(ours.as_bytes(), theirs.as_bytes()),
            _ => false,
        }
    }
}
