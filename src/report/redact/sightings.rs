//! The identifiers of every event of a scan. Prose and paths can hold some that the report's evidence does not.

use std::collections::BTreeSet;

use super::{Holds, Redact, Redactor};
use crate::describe::Described;
use crate::event::Event;
use crate::tables::Tables;

/// Each as a field's name and its words.
#[derive(Clone, Default)]
pub struct Sightings(BTreeSet<(&'static str, String)>);

impl Sightings {
    pub fn note(&mut self, tables: &'static Tables, event: &Event) {
        self.0.extend(event.host.as_deref().map(|host| ("host", host.to_owned())));
        for field in event.fields.iter() {
            let name = tables.field(field.key).name;
            let words = match (Holds::of(name), field.number()) {
                (Holds::Guid | Holds::Key, Some(number)) => format!("{number:#x}"),
                (Holds::Name(_), None) => Described::new(tables, event, field).words(),
                _ => continue,
            };
            self.0.insert((name, words));
        }
    }
}

impl Redact for Sightings {
    fn redact(&mut self, redactor: &mut Redactor) {
        self.0.iter().for_each(|(name, words)| redactor.field(name, &mut words.as_str().into()));
    }
}
