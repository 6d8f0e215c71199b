//! The fields of one record or event, and how they are looked up by key.

use std::mem::discriminant;
use std::ops::Deref;

use super::{Field, Plain, Value};
use crate::byte_set::same_bytes;
use crate::tables::Key;

/// For each key modulo its length: 0, one more than the place of the first field with such a key, or `SHARED`.
type Slots = [u8; 256];
/// Fields of different keys have the slot, or the place is too large for it.
const SHARED: u8 = u8::MAX;

/// An event's fields, indexed by key, since the rules look up dozens for each event.
#[derive(Clone, Debug)]
pub struct FieldList {
    list: Vec<Field>,
    slots: Slots,
}

impl FieldList {
    #[inline]
    pub fn copy_from(&mut self, other: &FieldList) {
        self.list.clone_from(&other.list);
        self.slots = other.slots;
    }

    #[inline]
    pub fn set_number_at(&mut self, position: usize, number: i64) {
        self.list[position].value = Value::Number(number);
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.slots = [0; _];
    }

    #[inline]
    pub fn push(&mut self, field: Field) {
        self.list.push(field);
        index(&mut self.slots, &self.list, field.key, self.list.len() - 1);
    }

    pub fn extend_from_slice(&mut self, fields: &[Field]) {
        let first = self.list.len();
        self.list.extend_from_slice(fields);
        for (position, field) in (first..).zip(fields) {
            index(&mut self.slots, &self.list, field.key, position);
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
    pub fn position(&self, key: Key) -> Option<usize> {
        match self.slots[slot_of(key)] {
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
        Fields { list: &self.list, text, slots: Some(&self.slots) }
    }
}

#[inline(always)]
fn index(slots: &mut Slots, list: &[Field], key: Key, position: usize) {
    let slot = &mut slots[slot_of(key)];
    match *slot {
        0 => *slot = u8::try_from(position + 1).unwrap_or(SHARED),
        first if first != SHARED && list[usize::from(first) - 1].key == key => {}
        _ => *slot = SHARED,
    }
}

fn slot_of(key: Key) -> usize {
    usize::from(key.0) % size_of::<Slots>()
}

impl Default for FieldList {
    fn default() -> Self {
        FieldList { list: Vec::new(), slots: [0; _] }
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

    /// Whether the two have the same fields in the same order.
    pub fn say_the_same(&self, other: &Fields) -> bool {
        let is_same = |(ours, theirs): (&Field, &Field)| {
            (ours.key, ours.space, discriminant(&ours.value)) == (theirs.key, theirs.space, discriminant(&theirs.value))
                && self.plain_of(ours) == other.plain_of(theirs)
        };
        self.list.len() == other.list.len() && self.list.iter().zip(other.list).rev().all(is_same)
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
