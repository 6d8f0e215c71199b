//! What a scope keeps of its past for rules to look back on. It is bounded, so memory stays flat.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::event::Event;
use crate::tables::Tables;
use crate::time::SECOND;

const MOST_RECENT: usize = 128;
const MOST_STATES: usize = 1024;

#[derive(Clone, Default)]
pub struct Memory {
    /// Oldest first.
    pub recent: VecDeque<Arc<Event>>,
    /// The last thing said of each port, driver and the like, oldest first.
    pub states: VecDeque<Arc<Event>>,
}

impl Memory {
    pub fn remember(&mut self, tables: &Tables, event: Arc<Event>) {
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
        if kind.recalled_for.is_some() {
            let is_stale = |old: &Event| {
                let window = tables.kind(old.kind).recalled_for.map_or(0, i64::from) * SECOND;
                old.last.until(&event.time).is_some_and(|age| age > window)
            };
            while self.recent.len() >= MOST_RECENT || self.recent.front().is_some_and(|old| is_stale(old)) {
                self.recent.pop_front();
            }
            self.recent.push_back(event);
        }
    }
}
