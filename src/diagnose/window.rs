//! How far apart two events are, and whether a link looks that far.

use crate::event::Event;
use crate::tables::Link;
use crate::time::{SECOND, Tick, Time};

/// When an event happened, and its place among its scope's.
#[derive(Clone, Copy)]
pub struct Moment {
    pub time: Time,
    order: u64,
    tick: Tick,
}

/// In time where two events have a clock in common, and otherwise in events.
#[derive(Clone, Copy)]
pub enum Distance {
    Micros(i64),
    Events(u64),
}

#[derive(Clone, Copy)]
pub struct Window {
    pub seconds: u32,
    pub events: u32,
}

impl Moment {
    pub fn new(time: Time, order: u64) -> Self {
        Moment { time, order, tick: time.tick() }
    }

    /// When the event last happened.
    #[inline]
    pub fn last_of(event: &Event) -> Self {
        Moment::new(event.last, event.order)
    }

    #[inline]
    pub fn until(&self, later: &Moment) -> Distance {
        let gap = self.tick.until(later.tick).or_else(|| self.time.until(&later.time));
        gap.map_or(Distance::Events(later.order.abs_diff(self.order)), Distance::Micros)
    }
}

impl From<&Link> for Window {
    fn from(link: &Link) -> Self {
        Window { seconds: link.within, events: link.events }
    }
}

impl Window {
    pub fn or(self, other: Window) -> Self {
        Window { seconds: self.seconds.max(other.seconds), events: self.events.max(other.events) }
    }

    pub fn holds(self, distance: Distance) -> bool {
        match distance {
            Distance::Micros(gap) => gap.abs() <= i64::from(self.seconds) * SECOND,
            Distance::Events(count) => count <= self.events.into(),
        }
    }
}
