//! Takes in events that were assembled elsewhere, as those of a support bundle are.

use std::rc::Rc;

use super::{Assembler, Place};
use crate::event::Event;

impl Assembler {
    /// `events` are those of one scope, in order. Nothing that was read before or comes after is related to them.
    pub fn adopt(&mut self, history: &str, events: Vec<Event>, emit: &mut impl FnMut(Rc<Event>)) {
        let Some(first) = events.first() else { return };
        self.flush(emit);
        let place = Place { history: history.into(), host: first.host.clone(), ..Place::default() };
        let id = self.scopes.find(self.tables.component(first.component).fabric, "", "", &place);
        let scope = self.scopes.get(id);
        let mut epoch = None;
        for event in events {
            scope.epoch += u32::from(epoch.replace(event.epoch) != Some(event.epoch));
            scope.events += 1;
            self.records_seen += 1;
            emit(Rc::new(Event {
                scope: id,
                serial: self.records_seen,
                order: scope.events,
                epoch: scope.epoch,
                ..event
            }));
        }
        scope.epoch += 1;
    }
}
