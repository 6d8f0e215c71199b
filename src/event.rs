//! One thing that happened, with every line that tells of it.

use std::borrow::Cow;
use std::rc::Rc;

use crate::field::{Field, FieldList, Fields, Span};
use crate::parse::Differences;
use crate::tables::{ComponentId, Key, KindId, SpaceId};
use crate::time::Time;

/// Whose events these are: a host's, those of a log that names none, or the fabric's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ScopeId(pub u32);

#[derive(Clone, Debug, Default)]
pub struct Event {
    pub kind: KindId,
    pub component: ComponentId,
    pub scope: ScopeId,
    pub host: Option<Rc<str>>,
    pub path: Rc<str>,
    /// Where the log was rotated in the middle of it: the index of its first line in the next file, and that path.
    pub continued: Option<(usize, Rc<str>)>,
    /// Rises from each event of a scan to the next.
    pub serial: u64,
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
    /// An echo has its model's, in which numbers may differ. `line` and `raw` give what the log has.
    pub text: String,
    pub differences: Differences,
}

impl Event {
    /// An event takes no more lines than this, which bounds a dump.
    pub const MOST_LINES: usize = 320;

    pub fn fields(&self) -> Fields<'_> {
        self.fields.over(&self.text)
    }

    pub fn line(&self, index: usize) -> Cow<'_, str> {
        let body = self.lines.get(index).map(|&(_, span)| self.differences.spell(&self.text, span));
        Cow::Borrowed(self.differences.header_of(index)) + body.unwrap_or_default()
    }

    pub fn raw(&self, field: &Field) -> Cow<'_, str> {
        self.differences.spell(&self.text, field.raw)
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
