//! The fields of one record or event, and how they are looked up by key.

use std::ops::Deref;

use smallvec::SmallVec;

use super::{Field, Plain, Value};
use crate::byte_set::same_bytes;
use crate::tables::Key;

/// For each key modulo its length: 0, one more than the place of the first field with such a key, or `SHARED`.
type Slots = [u8; 256];
/// Fields of different keys have the slot, or the place is too large for it.
const SHARED: u8 = u8::MAX;
/// So few fields are as quickly searched, and the index would take more memory than they do.
const MOST_UNINDEXED: usize = 8;

/// An event's fields. The rules look up dozens for each event, so a long list is indexed by key.
#[derive(Clone, Debug)]
pub struct FieldList {
    list: Vec<Field>,
    slots: Option<Box<Slots>>,
}

impl FieldList {
    /// Enough for all the lines of a failure, with what is derived from them.
    pub const ROOM_FOR_FAILURE: usize = 32;

    /// Whether it is indexed depends on `capacity` alone.
    pub fn with_capacity(capacity: usize) -> Self {
        FieldList { list: Vec::with_capacity(capacity), slots: (capacity > MOST_UNINDEXED).then(|| Box::new([0; _])) }
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.slots.iter_mut().for_each(|slots| slots.fill(0));
    }

    #[inline]
    pub fn push(&mut self, field: Field) {
        self.list.push(field);
        self.index_from(self.list.len() - 1);
    }

    pub fn extend_from_slice(&mut self, fields: &[Field]) {
        self.list.extend_from_slice(fields);
        self.index_from(self.list.len() - fields.len());
    }

    #[inline(always)]
    fn index_from(&mut self, first: usize) {
        let Some(slots) = &mut self.slots else { return };
        for (position, field) in (first..).zip(&self.list[first..]) {
            let slot = &mut slots[slot_of(field.key)];
            match *slot {
                0 => *slot = u8::try_from(position + 1).unwrap_or(SHARED),
                known if known != SHARED && self.list[usize::from(known) - 1].key == field.key => {}
                _ => *slot = SHARED,
            }
        }
    }

    /// Adds a later line's fields. Where both have a field the earlier stands, unless it is in doubt or among `each`.
    pub fn merge(&mut self, later: &[Field], shift: usize, each: &[Key]) {
        let earlier = self.list.len();
        for field in later {
            match self.position(field.key).filter(|&position| position < earlier) {
                Some(position) if matches!(self.list[position].value, Value::OneOf(_)) => {
                    self.list[position] = field.shifted(shift);
                }
                Some(_) if !each.contains(&field.key) => {}
                _ => self.push(field.shifted(shift)),
            }
        }
    }

    #[inline]
    fn position(&self, key: Key) -> Option<usize> {
        match self.slots.as_ref().map_or(SHARED, |slots| slots[slot_of(key)]) {
            SHARED => self.list.iter().position(|field| field.key == key),
            slot => usize::from(slot).checked_sub(1).filter(|&first| self.list[first].key == key),
        }
    }

    /// Replaces the field of that key, if there is one.
    #[inline]
    pub fn set(&mut self, field: Field) {
        match self.position(field.key) {
            Some(position) => self.list[position] = field,
            None => self.push(field),
        }
    }

    /// The keys must stay as they are.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Field> {
        self.list.iter_mut()
    }

    pub fn over<'a>(&'a self, text: &'a str) -> Fields<'a> {
        Fields { list: &self.list, text, slots: self.slots.as_deref() }
    }
}

fn slot_of(key: Key) -> usize {
    usize::from(key.0) % size_of::<Slots>()
}

impl Deref for FieldList {
    type Target = [Field];
    fn deref(&self) -> &[Field] {
        &self.list
    }
}

/// The values of some fields, in a form that is compared without fetching their event.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Fingerprint(SmallVec<[u8; 32]>);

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

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<&'a Field> {
        match self.slots.map_or(SHARED, |slots| slots[slot_of(key)]) {
            SHARED => self.list.iter().find(|field| field.key == key),
            slot => self.list.get(usize::from(slot).wrapping_sub(1)).filter(|field| field.key == key),
        }
    }

    pub fn number(&self, key: Key) -> Option<i64> {
        self.get(key)?.number()
    }

    pub fn string(&self, key: Key) -> Option<&'a str> {
        if let Plain::Text(text) = self.plain(key)? { Some(text) } else { None }
    }

    #[inline]
    pub fn plain(&self, key: Key) -> Option<Plain<'a>> {
        self.get(key).map(|field| self.plain_of(field))
    }

    #[inline]
    pub fn plain_of(&self, field: &Field) -> Plain<'a> {
        match field.value {
            Value::Number(number) | Value::Unplaced(number) => Plain::Number(number),
            Value::Text | Value::Ambiguous(_) => Plain::Text(field.raw.of(self.text)),
            Value::Phrase(phrase) => Plain::Text(phrase),
            Value::OneOf(names) => Plain::Text(names.first().copied().unwrap_or_default()),
        }
    }

    #[inline]
    pub fn fingerprint(&self, keys: impl Iterator<Item = Key>) -> Fingerprint {
        let mut bytes = SmallVec::new();
        // Each value starts with a byte that tells its sort, and that no text holds.
        for key in keys {
            match self.plain(key) {
                Some(Plain::Number(number)) => {
                    bytes.push(0xfd);
                    bytes.extend_from_slice(&number.to_le_bytes());
                }
                Some(Plain::Text(text)) => {
                    bytes.push(0xfe);
                    bytes.extend_from_slice(text.as_bytes());
                }
                None => bytes.push(0xff),
            }
        }
        Fingerprint(bytes)
    }

    /// Whether none of `keys` has one value here and another there. A missing or doubtful field contradicts nothing.
    pub fn agree(&self, other: &Fields, keys: &[Key]) -> bool {
        for &key in keys {
            let Some(ours) = self.get(key) else { continue };
            let Some(theirs) = other.get(key) else { continue };
            let agree = match (ours.value, theirs.value) {
                (Value::Number(ours), Value::Number(theirs)) => ours == theirs,
                (Value::Text, Value::Text) => {
                    same_bytes(&self.text.as_bytes()[ours.raw.range()], &other.text.as_bytes()[theirs.raw.range()])
                }
                (Value::OneOf(_) | Value::Ambiguous(_), _) | (_, Value::OneOf(_) | Value::Ambiguous(_)) => true,
                _ => self.plain_of(ours) == other.plain_of(theirs),
            };
            if !agree {
                return false;
            }
        }
        true
    }
}
