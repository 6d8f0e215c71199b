//! One thing that happened, with every line that tells of it.

use std::sync::Arc;

use crate::field::{Field, FieldList, Fields, Span};
use crate::tables::{ComponentId, Key, KindId, SpaceId};
use crate::time::Time;

/// Whose events these are: a host's, those of a log that names none, or the fabric's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub u32);

#[derive(Clone, Debug)]
pub struct Event {
    pub kind: KindId,
    pub component: ComponentId,
    pub scope: ScopeId,
    pub host: Option<Arc<str>>,
    pub path: Arc<str>,
    /// Where the log was rotated in the middle of it: the index of its first line in the next file, and that path.
    pub continued: Option<(usize, Arc<str>)>,
    /// Its place among its scope's events.
    pub order: u64,
    /// Changes at a boot, and where the log jumps back in time. Nothing is related across a change.
    pub epoch: u32,
    pub time: Time,
    /// How often it happened, which a repeat count can raise, and when it last did.
    pub count: u64,
    pub last: Time,
    /// Each line's number and text.
    pub lines: Vec<(u64, Span)>,
    pub fields: FieldList,
    pub text: String,
}

impl Event {
    /// An event takes no more lines than this, which bounds a dump.
    pub const MOST_LINES: usize = 320;

    pub fn fields(&self) -> Fields<'_> {
        self.fields.over(&self.text)
    }

    pub fn path_of_line(&self, index: usize) -> &Arc<str> {
        self.continued.as_ref().filter(|(from, _)| index >= *from).map_or(&self.path, |(_, path)| path)
    }

    /// Sets a field whose text is in none of the event's lines.
    pub fn set_text(&mut self, key: Key, space: Option<SpaceId>, text: &str) {
        let raw = Span::new(self.text.len()..self.text.len() + text.len());
        self.text.push_str(text);
        self.set(Field { space, ..Field::text(key, raw) });
    }

    /// Replaces the field of that key, if there is one.
    pub fn set(&mut self, field: Field) {
        match self.fields.position(field.key) {
            Some(position) => self.fields.replace(position, field),
            None => self.fields.push(field),
        }
    }
}
