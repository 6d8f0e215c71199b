//! Makes a model of a record that is read the long way.

use super::blanks::Blank;
use super::differences::Use;
use super::model::{Body, Gap, MOST_DIGITS, Model, PADDING};
use crate::derive::Plan;
use crate::field::{Field, Span};
use crate::line::{LONGEST_LINE, Line};
use crate::parse::{Record, number};
use crate::tables::{Key, Tables};

/// Spans point into `text`, which has the lines without their headers.
#[derive(Default)]
pub struct Lesson {
    text: String,
    bodies: Vec<Body>,
    /// Where each body starts in the record's own text.
    origins: Vec<u32>,
    gaps: Vec<Gap>,
    /// The key and text of every line's fields, those that the record does not keep too.
    stated: Vec<(Key, Span)>,
}

impl Lesson {
    /// `shift` is where the line starts in the record's text.
    pub fn add(&mut self, line: &Line, shift: usize, fields: &[Field], (cpu, others): (Blank, &[Blank])) {
        let (span, raw) = (Span::append(&mut self.text, line.text()), line.raw.as_bytes());
        let in_text = |part: Span| moved(part, line.prefix.message as u32, span.start);
        let gap = |blank: Blank, usage| {
            let (value, length) = number::continue_hex(0, &raw[blank.digits.range().start..]);
            let stands_alone = length == blank.digits.range().len()
                && length <= MOST_DIGITS
                && matches!(raw[blank.digits.range().end..], [] | [b' ', ..]);
            stands_alone.then_some(Gap { digits: in_text(blank.digits), bits: blank.bits, value, usage })
        };
        self.gaps.extend(gap(cpu, Use::Cpu).into_iter().chain(others.iter().filter_map(|&it| gap(it, Use::Unread))));
        self.stated.extend(fields.iter().map(|field| (field.key, in_text(field.raw))));
        self.bodies.push(Body { span, trimmed: in_text(Span::new(line.prefix.message..raw.trim_ascii_end().len())) });
        self.origins.push((shift + line.prefix.message) as u32);
    }

    /// `fields` are those of the whole `record`.
    pub fn finish(self, tables: &Tables, record: &Record, fields: &[Field]) -> Option<Model> {
        let Lesson { mut text, bodies, origins, mut gaps, stated } = self;
        let message = tables.message(record.message?);
        if text.len() > LONGEST_LINE || fields.len() > u8::MAX.into() {
            return None;
        }
        let in_text = |field: &Field| {
            let line = origins.partition_point(|&origin| origin <= field.raw.start).saturating_sub(1);
            Field { raw: moved(field.raw, origins[line], bodies[line].span.start), ..*field }
        };
        let fields: Vec<Field> = fields.iter().map(in_text).collect();
        let plan = Plan::new(tables, message, &fields, &text);

        // With another number in a field that two lines had to agree on, they might not be one record.
        let agreed = message.step.map(|step| tables.sequence(step.sequence).agree).unwrap_or_default();
        let was_compared = |key: &Key| agreed.contains(key) && stated.iter().filter(|(it, _)| it == key).count() > 1;
        gaps.retain(|gap| !stated.iter().any(|(key, raw)| *raw == gap.digits && was_compared(key)));
        for gap in &mut gaps {
            let is_premise = |place: usize| plan.as_ref().is_some_and(|plan| plan.depends_on(fields[place].key));
            gap.usage = match fields.iter().position(|field| field.raw == gap.digits) {
                Some(place) if is_premise(place) => Use::Premise(place as u8),
                Some(place) => Use::Field(place as u8),
                None => gap.usage,
            };
        }

        // Lines of one function differ in what stands before their first number.
        let numbers = gaps.iter().filter(|gap| gap.usage != Use::Cpu).map(|gap| gap.digits.start);
        let (before, &mark) =
            text.as_bytes()[..numbers.fold(bodies[0].span.end, u32::min) as usize].split_last_chunk()?;
        let mark = (mark, before.len());
        text.push_str(PADDING);
        let (message, thread, last_step) = (record.message?, record.thread, record.joined_up_to.or(message.step));
        Some(Model { message, thread, last_step, mark, text, bodies, gaps, fields, plan })
    }
}

/// Where `span` lies once what stood at `from` stands at `to`.
fn moved(span: Span, from: u32, to: u32) -> Span {
    if span.is_empty() { Span::default() } else { Span { start: span.start - from + to, end: span.end - from + to } }
}
