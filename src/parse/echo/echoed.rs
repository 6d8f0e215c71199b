//! An echo in its batch, and how it becomes the body of an event.

use super::differences::{Filling, Use};
use super::model::Model;
use crate::event::Event;

pub struct Echoed<'a> {
    pub model: &'a Model,
    pub headers: &'a str,
    pub header_length: usize,
    pub fillings: &'a [Filling],
    pub first_line: u64,
}

impl Echoed<'_> {
    pub fn lines(&self) -> usize {
        self.model.bodies.len()
    }

    /// Fills an empty event, and tells if it got its derived fields too. Only a complete one may.
    #[inline]
    pub fn fill(&self, event: &mut Event, first_line_of_batch: u64, is_complete: bool) -> bool {
        let Echoed { model, fillings, .. } = *self;
        let numbers = first_line_of_batch + self.first_line..;
        event.lines.extend(numbers.zip(model.bodies.iter().map(|body| body.trimmed)));
        event.text.push_str(model.text());
        event.differences.set(self);

        let premises_hold = || !fillings.iter().any(|filling| matches!(filling.usage, Use::Premise(_)));
        let plan = model.plan.as_ref().filter(|_| is_complete && premises_hold());
        match plan {
            Some(plan) => event.fields.copy_from(&plan.fields),
            None => event.fields.extend_from_slice(&model.fields),
        }
        for filling in fillings {
            if let Use::Field(place) | Use::Premise(place) = filling.usage {
                event.fields.set_number_at(place.into(), filling.value.cast_signed());
            }
        }
        plan.inspect(|plan| plan.replay(&mut event.fields)).is_some()
    }
}
