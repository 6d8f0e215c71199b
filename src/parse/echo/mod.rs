//! A flood is a few failures over and over, with other numbers in them. Such an echo is read by comparing it with a
//! model, one that was read before. It is then passed on as that model and the few numbers in which it differs.

mod blanks;
mod differences;
mod echoed;
mod lesson;
mod model;

use std::sync::Arc;

pub use blanks::Blanks;
pub use differences::{Differences, Filling};
pub use echoed::Echoed;
pub use model::{Echo, Model};

use super::recognise::Found;
use super::run::step_in_run;
use super::{ChunkParser, Reading};
use crate::field::Span;
use crate::line::LONGEST_LINE;
use lesson::Lesson;

const MOST_MODELS: usize = 16;
/// A chunk with no more records than this is no flood, and learning would not pay.
const FEW_RECORDS: usize = 3;

#[derive(Default)]
pub struct Echoes {
    /// The longest first, since a shorter one can be its beginning.
    models: Vec<Arc<Model>>,
    /// The latest record, if it may become a model.
    lesson: Option<Lesson>,
    latest: Echo,
}

impl ChunkParser<'_> {
    /// Adds the record that starts at the line in hand if it is an echo, and tells where it ends.
    #[inline]
    pub(super) fn read_echo(&mut self) -> Option<usize> {
        let (chunk, first, Echoes { models, latest, .. }) = (self.chunk, &self.lines[0], &mut self.echoes);
        let bytes = &chunk.bytes[first.start..chunk.own.end.min(first.start + LONGEST_LINE)];
        let body = &first.raw.as_bytes()[first.prefix.message..];
        let mut read = |model: &Model| model.read(bytes, &first.header()?, latest);
        let place = models.iter().position(|model| model.has_mark(body) && read(model).is_some())?;
        let end = first.start + latest.length;
        let next = first.following_at(chunk.bytes, end);
        if next.as_ref().is_some_and(|next| !self.recogniser.stands_alone(next, &mut self.trial)) {
            return None;
        }

        let (model, thread) = (models[place].clone(), latest.thread);
        self.end_record();
        let message = self.tables.message(model.message);
        let (component, host) = (message.component, Span::default());
        let found = Found { component, message: Some(model.message), start: 0, end: 0, thread, uptime: None, host };
        self.batch.add_echo(&self.lines[0], &found, &model, &self.echoes.latest, chunk);
        self.begin_run(step_in_run(message).and(model.last_step));
        self.lines.clear();
        self.lines.extend(next);
        Some(end)
    }

    /// The latest record goes on. If it is an echo, its model would keep the whole from ever being learnt.
    pub(super) fn forget_latest_model(&mut self) -> bool {
        let latest = self.batch.latest_model();
        latest.inspect(|latest| self.echoes.models.retain(|model| !Arc::ptr_eq(model, latest))).is_some()
    }

    /// The line in hand has begun a record. One that might join another makes no model, so no echo need be asked that.
    pub(super) fn begin_lesson(&mut self, reading: &Reading) {
        if self.batch.records.len() > FEW_RECORDS
            && self.plain_message(reading).is_some_and(|message| message.step.is_none_or(|step| step.opens))
        {
            self.echoes.lesson = Some(Lesson::default());
            self.extend_lesson(0);
        }
    }

    /// The line in hand stands at `shift` in the latest record.
    pub(super) fn extend_lesson(&mut self, shift: usize) {
        // Behind another header, a bracket could pass for a part of the prefix.
        let line = &self.lines[0];
        let is_fit = |_: &_| line.header().is_some() && !line.text().contains('[');
        match (self.recogniser.blanks().confirmed().filter(is_fit), &mut self.echoes.lesson) {
            (Some(blanks), Some(lesson)) => lesson.add(line, shift, &self.fields, blanks),
            (_, lesson) => *lesson = None,
        }
    }

    /// The latest record is complete.
    #[inline]
    pub(super) fn end_lesson(&mut self) {
        if self.echoes.lesson.is_some() {
            self.learn();
        }
    }

    #[inline(never)]
    fn learn(&mut self) {
        let Echoes { models, lesson, .. } = &mut self.echoes;
        let Some((lesson, record)) = lesson.take().zip(self.batch.records.last()) else { return };
        let Some(model) = lesson.finish(self.tables, record, self.batch.latest_fields()) else { return };
        if models.len() == MOST_MODELS {
            models.clear();
        }
        models.insert(models.partition_point(|known| known.bodies.len() > model.bodies.len()), model.into());
    }
}
