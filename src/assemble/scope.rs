//! What is known of each host while its log goes by: its boots, its year and its context.

use std::rc::Rc;

use chrono::{Datelike, TimeDelta};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Place;
use crate::byte_set::same_bytes;
use crate::event::{Event, ScopeId};
use crate::field::{Field, Span, Value};
use crate::tables::{Component, ComponentId};
use crate::time::{Known, SECOND, Stamp, Time, Wall};

/// Two CPUs can print slightly out of order. Uptime that falls further means a new boot.
const UPTIME_JITTER: i64 = 5 * SECOND;
/// A clock that falls further than the end of summer time explains belongs to another stretch of log.
const CLOCK_JITTER: i64 = 2 * 3600 * SECOND;

#[derive(Clone, Default)]
pub struct Scopes {
    all: Vec<Scope>,
    by_host: FxHashMap<Rc<str>, ScopeId>,
    by_history: FxHashMap<Rc<str>, ScopeId>,
    fabric: Option<ScopeId>,
    /// The host that the input being read last spoke of.
    latest: Option<ScopeId>,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub host: Option<Rc<str>>,
    pub events: u64,
    pub epoch: u32,
    /// The latest of each part of the time.
    clock: Time,
    /// A marker has announced the boot whose banner is still to come.
    announced: bool,
    context: SmallVec<[Remembered; 2]>,
    context_epoch: u32,
}

#[derive(Clone)]
struct Remembered {
    component: ComponentId,
    field: Field,
    /// Empty unless the value is text.
    text: String,
}

impl Scopes {
    pub fn begin_input(&mut self) {
        self.latest = None;
    }

    pub fn get(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.all[id.0 as usize]
    }

    pub fn find(&mut self, fabric: bool, host: &str, origin: &str, place: &Place) -> ScopeId {
        let create = |all: &mut Vec<Scope>, host| {
            all.push(Scope { host, ..Scope::default() });
            ScopeId(all.len() as u32 - 1)
        };
        if fabric {
            return *self.fabric.get_or_insert_with(|| create(&mut self.all, None));
        }
        let host = Some(host).filter(|host| !host.is_empty() && !place.has_alias(host)).or(place.host.as_deref());
        if let Some(latest) = self.latest.filter(|&id| self.all[id.0 as usize].is_named(host)) {
            return latest;
        }
        let mut create = |host| create(&mut self.all, host);
        let (known, name) = match host {
            Some(host) => (&mut self.by_host, host),
            None => (&mut self.by_history, if origin.is_empty() { &place.history } else { origin }),
        };
        let id = known.get(name).copied().unwrap_or_else(|| {
            let name = Rc::<str>::from(name);
            *known.entry(name.clone()).or_insert(create(host.is_some().then_some(name)))
        });
        *self.latest.insert(id)
    }

    pub fn reboot_latest(&mut self) {
        if let Some(scope) = self.latest.map(|id| &mut self.all[id.0 as usize]) {
            scope.boot();
            scope.announced = true;
        }
    }
}

impl Place {
    fn has_alias(&self, name: &str) -> bool {
        fn short(name: &str) -> &str {
            name.split('.').next().filter(|first| first.parse::<u8>().is_err()).unwrap_or(name)
        }
        let is_own = |host: &str| [short(host), "localhost"].iter().any(|own| own.eq_ignore_ascii_case(short(name)));
        self.owns_aliases && self.host.as_deref().is_some_and(is_own)
    }
}

impl Scope {
    fn is_named(&self, name: Option<&str>) -> bool {
        self.host.as_ref().zip(name).is_some_and(|(own, name)| same_bytes(own.as_bytes(), name.as_bytes()))
    }

    fn boot(&mut self) {
        self.epoch += 1;
        self.clock.boot += 1;
        self.clock.uptime = None;
    }

    /// For a stamp that must not move the clock, as that of a trace pasted below a later dmesg.
    pub fn place_aside(&self, stamp: &Stamp) -> Time {
        Time { wall: stamp.wall, uptime: stamp.uptime, ..self.clock }
    }

    /// The fabric is told of by many machines, so their uptimes say nothing of it.
    pub fn place_in_time(&mut self, stamp: &Stamp, is_banner: bool, fabric: bool) -> Time {
        let fell = stamp.uptime.zip(self.clock.uptime).is_some_and(|(now, before)| now + UPTIME_JITTER < before);
        if (fell && !fabric) || (is_banner && !self.announced) {
            self.boot();
        }
        self.announced = false;

        let estimate = || {
            let before = self.clock.wall?;
            Some(Wall {
                at: before.at.checked_add_signed(TimeDelta::microseconds(stamp.delta?))?,
                known: Known::Estimate,
                ..before
            })
        };
        let wall = stamp.wall.or_else(estimate);
        if let Some((before, now)) = self.clock.wall.zip(wall).filter(|(before, now)| now.at < before.at) {
            if now.known != Known::TimeOfDay && before.at.month() > now.at.month() + 6 {
                self.clock.turns += 1;
            } else if before.until(&now, 0) < -CLOCK_JITTER {
                self.epoch += 1;
            }
        }
        self.clock = Time { wall: wall.or(self.clock.wall), uptime: stamp.uptime.or(self.clock.uptime), ..self.clock };
        Time { wall, uptime: stamp.uptime, ..self.clock }
    }

    /// Notes the event's fields that its component remembers, and gives it those that it lacks.
    pub fn share_context(&mut self, component: &Component, event: &mut Event) {
        if self.context_epoch != event.epoch {
            self.context.clear();
            self.context_epoch = event.epoch;
        }
        for &key in component.remember.iter() {
            let known =
                self.context.iter_mut().find(|known| (known.component, known.field.key) == (event.component, key));
            match (event.fields().get(key).copied(), known) {
                (Some(field), known) => {
                    let text = if matches!(field.value, Value::Text) { field.raw.of(&event.text) } else { "" };
                    match known {
                        Some(known) => {
                            known.field = field;
                            text.clone_into(&mut known.text);
                        }
                        None => self.context.push(Remembered { component: event.component, field, text: text.into() }),
                    }
                }
                (None, Some(known)) => {
                    let raw = Span::append(&mut event.text, &known.text);
                    event.fields.push(Field { raw, ..known.field });
                }
                (None, None) => {}
            }
        }
    }
}
