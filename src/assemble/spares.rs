//! Reuses the events that nothing holds on to any more. In a flood that is nearly every one, a moment after its turn.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::event::Event;

/// An event that is still held after this many more of its size is left to its holders.
const MOST_WATCHED: usize = 24;

/// The latest events of one line, and those of more, newest last.
#[derive(Clone, Default)]
pub struct Spares([VecDeque<Rc<Event>>; 2]);

impl Spares {
    #[inline]
    pub fn watch(&mut self, event: &Rc<Event>) {
        let watched = &mut self.0[usize::from(event.lines.len() > 1)];
        if watched.len() == MOST_WATCHED {
            watched.pop_front();
        }
        watched.push_back(event.clone());
    }

    /// An event to overwrite, with buffers that suit so many lines. The newest is the likeliest to be in the cache.
    #[inline]
    pub fn take(&mut self, lines: usize) -> Option<Rc<Event>> {
        let watched = &mut self.0[usize::from(lines > 1)];
        watched.swap_remove_back(watched.iter().rposition(|event| Rc::strong_count(event) == 1)?)
    }
}
