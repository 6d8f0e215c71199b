//! What a scope keeps of its past for rules to look back on. It is bounded, so memory stays flat.

use std::collections::VecDeque;
use std::rc::Rc;

use super::window::{Moment, Window};
use crate::event::Event;
use crate::tables::{KindId, Tables};

const MOST_RECENT: usize = 128;
const MOST_STATES: usize = 1024;

#[derive(Clone, Default)]
pub struct Memory {
    /// For each kind, so that a flood of one does not push out the others. Oldest first.
    recent: Vec<(KindId, VecDeque<Recalled>)>,
    /// The last thing said of each port, driver and the like, oldest first.
    pub states: VecDeque<Rc<Event>>,
}

/// With a copy of its time, which saves fetching an event only to find it too old.
#[derive(Clone)]
pub struct Recalled {
    pub event: Rc<Event>,
    pub moment: Moment,
}

impl Memory {
    /// Newest first.
    pub fn recent(&self, kind: KindId) -> impl Iterator<Item = &Recalled> {
        self.recent.iter().find(|(known, _)| *known == kind).into_iter().flat_map(|(_, events)| events.iter().rev())
    }

    pub fn remember(&mut self, tables: &Tables, event: Rc<Event>, now: &Moment, last: Moment) {
        let kind = tables.kind(event.kind);
        if !kind.resets.is_empty() {
            self.states.retain(|state| !kind.resets.contains(&state.kind));
        }
        if let Some(identity) = kind.state {
            let replaced = |state: &Event| state.kind == event.kind && state.fields().agree(&event.fields(), &identity);
            self.states.retain(|state| !replaced(state));
            if self.states.len() == MOST_STATES {
                self.states.pop_front();
            }
            self.states.push_back(event.clone());
        }
        if let Some(seconds) = kind.recalled_for {
            let place = self.recent.iter().position(|(known, _)| *known == event.kind).unwrap_or_else(|| {
                self.recent.push((event.kind, VecDeque::new()));
                self.recent.len() - 1
            });
            let (recent, window) = (&mut self.recent[place].1, Window { seconds, events: u32::MAX });
            while recent.len() >= MOST_RECENT || recent.front().is_some_and(|old| !window.holds(old.moment.until(now)))
            {
                recent.pop_front();
            }
            recent.push_back(Recalled { moment: last, event });
        }
    }
}
