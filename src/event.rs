//! One thing that happened, with every line that tells of it.

use std::rc::Rc;

use smallvec::SmallVec;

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
    pub host: Option<Rc<str>>,
    pub path: Rc<str>,
    /// Where the log was rotated in the middle of it: the index of its first line in the next file, and that path.
    pub continued: Option<(usize, Rc<str>)>,
    /// Its place among its scope's events.
    pub order: u64,
    /// Changes at a boot, and where the log jumps back in time. Nothing is related across a change.
    pub epoch: u32,
    pub time: Time,
    /// How often it happened, which a repeat count can raise, and when it last did.
    pub count: u64,
    pub last: Time,
    /// Each line's number and text.
    pub lines: SmallVec<[(u64, Span); 5]>,
    pub fields: FieldList,
    pub text: String,
}

impl Event {
    /// An event takes no more lines than this, which bounds a dump.
    pub const MOST_LINES: usize = 320;

    pub fn fields(&self) -> Fields<'_> {
        self.fields.over(&self.text)
    }

    pub fn path_of_line(&self, index: usize) -> &Rc<str> {
        self.continued.as_ref().filter(|(from, _)| index >= *from).map_or(&self.path, |(_, path)| path)
    }

    /// Sets a field whose text is in none of the event's lines.
    pub fn set_text(&mut self, key: Key, space: Option<SpaceId>, text: &str) {
        let raw = Span::append(&mut self.text, text);
        self.fields.set(Field { space, ..Field::text(key, raw) });
    }
}
