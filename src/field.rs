//! Typed fields, which records and events both hold. Their text stays in one buffer that the owner keeps.

use std::ops::{Deref, Range};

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
    Phrase(Str),
    /// One of these, and the log does not say which.
    OneOf(&'static List<Str>),
    /// Digits that one release prints in decimal and another in hex.
    Ambiguous {
        decimal: i64,
        hex: i64,
    },
    /// A code whose space is not known.
    Unplaced(i64),
}

impl Field {
    pub fn text(key: Key, raw: Span) -> Self {
        Field { key, space: None, raw, value: Value::Text }
    }

    pub fn phrase(key: Key, phrase: Str) -> Self {
        Field { key, space: None, raw: Span::default(), value: Value::Phrase(phrase) }
    }

    pub fn number(&self) -> Option<i64> {
        if let Value::Number(number) = self.value { Some(number) } else { None }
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Plain<'a> {
    Number(i64),
    Text(&'a str),
}

/// For each key modulo its length, one more than the place of the first field with such a key, or 0.
type Slots = [u8; 128];

/// An event's fields, indexed by key, since the rules look up dozens for each event.
#[derive(Clone, Debug)]
pub struct FieldList {
    list: Vec<Field>,
    slots: Slots,
}

impl FieldList {
    pub fn with_capacity(capacity: usize) -> Self {
        FieldList { list: Vec::with_capacity(capacity), slots: [0; _] }
    }

    pub fn push(&mut self, field: Field) {
        self.list.push(field);
        let slot = &mut self.slots[usize::from(field.key.0) % size_of::<Slots>()];
        if *slot == 0 {
            *slot = u8::try_from(self.list.len()).unwrap_or(u8::MAX);
        }
    }

    pub fn position(&self, key: Key) -> Option<usize> {
        self.over("").position(key)
    }

    /// The new field must have the old one's key.
    pub fn replace(&mut self, position: usize, field: Field) {
        debug_assert_eq!(self.list[position].key, field.key);
        self.list[position] = field;
    }

    pub fn over<'a>(&'a self, text: &'a str) -> Fields<'a> {
        Fields { list: &self.list, text, slots: Some(&self.slots) }
    }
}

impl Deref for FieldList {
    type Target = [Field];
    fn deref(&self) -> &[Field] {
        &self.list
    }
}

/// Fields together with the text that their spans point into.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub list: &'a [Field],
    pub text: &'a str,
    slots: Option<&'a Slots>,
}

impl<'a> Fields<'a> {
    pub fn new(list: &'a [Field], text: &'a str) -> Self {
        Fields { list, text, slots: None }
    }

    #[inline]
    fn position(&self, key: Key) -> Option<usize> {
        if let Some(slots) = self.slots {
            let first = usize::from(slots[usize::from(key.0) % size_of::<Slots>()]).checked_sub(1)?;
            if self.list[first].key == key {
                return Some(first);
            }
        }
        self.list.iter().position(|field| field.key == key)
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<&'a Field> {
        self.list.get(self.position(key)?)
    }

    pub fn number(&self, key: Key) -> Option<i64> {
        self.get(key)?.number()
    }

    pub fn string(&self, key: Key) -> Option<&'a str> {
        if let Plain::Text(text) = self.plain(key)? { Some(text) } else { None }
    }

    pub fn plain(&self, key: Key) -> Option<Plain<'a>> {
        self.get(key).map(|field| self.plain_of(field))
    }

    #[inline]
    pub fn plain_of(&self, field: &Field) -> Plain<'a> {
        match field.value {
            Value::Number(number) | Value::Unplaced(number) => Plain::Number(number),
            Value::Text | Value::Ambiguous { .. } => Plain::Text(field.raw.of(self.text)),
            Value::Phrase(phrase) => Plain::Text(phrase),
            Value::OneOf(names) => Plain::Text(names.first().copied().unwrap_or_default()),
        }
    }

    /// Whether none of `keys` has one value here and another there. A missing or doubtful field contradicts nothing.
    pub fn agree(&self, other: &Fields, keys: &[Key]) -> bool {
        let sure = |field: &&Field| !matches!(field.value, Value::OneOf(_) | Value::Ambiguous { .. });
        keys.iter().all(|&key| {
            let Some(ours) = self.get(key).filter(sure) else { return true };
            other.get(key).filter(sure).is_none_or(|theirs| match (ours.value, theirs.value) {
                (Value::Number(ours), Value::Number(theirs)) => ours == theirs,
                (Value::Text, Value::Text) => {
                    same_bytes(&self.text.as_bytes()[ours.raw.range()], &other.text.as_bytes()[theirs.raw.range()])
                }
                _ => self.plain_of(ours) == other.plain_of(theirs),
            })
        })
    }
}
