//! One event, the rules that might claim it, and what their links have found.

use std::cmp::Reverse;
use std::sync::Arc;

use super::memory::Memory;
use super::window::{Moment, Window};
use crate::condition::{Facts, Links, Nearest, holds};
use crate::event::Event;
use crate::tables::{KindId, Link, Rule, RuleId, Side, Tables};
use crate::time::SECOND;

/// How many of the events that a link finds are kept. All are counted.
const MOST_HITS: usize = 16;

#[derive(Clone)]
pub struct Case {
    pub event: Arc<Event>,
    pub count: u64,
    pub last: Moment,
    pub candidates: Vec<Candidate>,
    /// How far ahead the candidates still look.
    reach: Option<Window>,
    /// The `bit_of` each kind that they look for.
    awaited: u128,
}

#[derive(Clone)]
pub struct Candidate {
    pub id: RuleId,
    pub rule: &'static Rule,
    /// One for each of the rule's links.
    pub hits: Vec<Hits>,
    /// A link that ends the wait has found something.
    ended: bool,
}

#[derive(Clone, Default)]
pub struct Hits {
    /// Nearest first.
    pub events: Vec<Arc<Event>>,
    pub count: u64,
    gap: Option<i64>,
}

impl Case {
    /// `None` if no rule is about such an event.
    pub fn open(tables: &Tables, event: &Arc<Event>, memory: &Memory) -> Option<Case> {
        let mut candidates = Vec::new();
        for &id in tables.kind(event.kind).rules.iter() {
            let rule = tables.rule(id);
            if !holds(&rule.when, event.fields()) {
                continue;
            }
            let hits = rule.links.iter().map(|link| look_back(link, event, memory)).collect();
            let candidate = Candidate { id, rule, hits, ended: false };
            let settled = !rule.links.iter().any(is_forward);
            let claims = settled && candidate.facts(event, event.count).satisfy(&rule.needs);
            if claims || !settled {
                candidates.push(candidate);
            }
            if claims && !rule.also {
                break;
            }
        }
        if candidates.is_empty() {
            return None;
        }
        let mut case = Case {
            event: event.clone(),
            count: event.count,
            last: Moment::of(event),
            candidates,
            reach: None,
            awaited: 0,
        };
        case.update_reach();
        Some(case)
    }

    fn update_reach(&mut self) {
        (self.reach, self.awaited) = (None, 0);
        for candidate in self.candidates.iter().filter(|candidate| !candidate.ended) {
            for (link, _) in
                candidate.rule.links.iter().zip(&candidate.hits).filter(|(link, hits)| hits.wants_later(link))
            {
                let Window { seconds, events } = self.reach.unwrap_or_default();
                self.reach = Some(Window { seconds: seconds.max(link.within), events: events.max(link.events) });
                self.awaited |= link.on.iter().fold(0, |bits, &kind| bits | bit_of(kind));
            }
        }
    }

    pub fn looks_ahead(&self) -> bool {
        self.reach.is_some()
    }

    /// Offers a later event to the links. `None` once the case is over, and otherwise whether a link absorbed it.
    pub fn observe(&mut self, later: &Arc<Event>) -> Option<bool> {
        let reach = self.reach?;
        let distance = self.last.until(later);
        if !reach.holds(distance) {
            return None;
        }
        let (mut absorbed, mut found) = (false, false);
        for candidate in
            self.candidates.iter_mut().filter(|candidate| self.awaited & bit_of(later.kind) != 0 && !candidate.ended)
        {
            for (link, hits) in candidate.rule.links.iter().zip(&mut candidate.hits) {
                if hits.wants_later(link) && Window::from(link).holds(distance) && finds(link, &self.event, later) {
                    hits.add(&self.event, later);
                    absorbed |= link.absorb;
                    candidate.ended |= link.ends;
                    found = true;
                }
            }
        }
        if found {
            self.update_reach();
        }
        Some(absorbed)
    }

    /// Counts `other` into this case if no rule could tell the two apart.
    pub fn take_over(&mut self, other: &Case) -> bool {
        let alike = |(ours, theirs): (&Candidate, &Candidate)| {
            let keys = ours.rule.group.iter().chain(ours.rule.links.iter().flat_map(|link| link.same.iter()));
            ours.id == theirs.id
                && !ours.ended
                && keys.into_iter().all(|&key| self.event.fields().plain(key) == other.event.fields().plain(key))
                && ours.hits.iter().zip(&theirs.hits).all(|(ours, theirs)| (ours.count > 0) == (theirs.count > 0))
        };
        let same = self.candidates.len() == other.candidates.len()
            && self.event.time.until(&other.event.time).is_some_and(|gap| gap.abs() <= SECOND)
            && self.candidates.iter().zip(&other.candidates).all(alike);
        if same {
            self.count += other.count;
            self.last = other.last;
        }
        same
    }
}

impl Candidate {
    pub fn facts<'a>(&'a self, event: &'a Event, count: u64) -> Facts<'a, Self> {
        Facts { fields: event.fields(), count, links: self }
    }
}

impl Links for Candidate {
    fn count(&self, link: u8) -> u64 {
        self.hits[usize::from(link)].count
    }

    fn nearest(&self, link: u8) -> Option<Nearest<'_>> {
        let hits = &self.hits[usize::from(link)];
        hits.events.first().map(|event| Nearest { fields: event.fields(), gap: hits.gap, order: event.order })
    }
}

impl Hits {
    fn among<'a>(nearest_first: impl Iterator<Item = &'a Arc<Event>>, link: &Link, subject: &Event) -> Self {
        let mut hits = Hits::default();
        for other in nearest_first.filter(|other| finds(link, subject, other)) {
            hits.add(subject, other);
            if hits.count >= link.enough {
                break;
            }
        }
        hits
    }

    fn wants_later(&self, link: &Link) -> bool {
        is_forward(link) && self.count < link.enough
    }

    fn add(&mut self, subject: &Event, found: &Arc<Event>) {
        if self.events.is_empty() {
            self.gap = subject.time.until(&found.time);
        }
        if self.events.len() < MOST_HITS {
            self.events.push(found.clone());
        }
        self.count += found.count;
    }
}

fn bit_of(kind: KindId) -> u128 {
    1 << (u32::from(kind.0) % u128::BITS)
}

fn is_forward(link: &Link) -> bool {
    matches!(link.side, Side::After | Side::Around)
}

#[inline]
fn finds(link: &Link, subject: &Event, other: &Event) -> bool {
    link.on.contains(&other.kind)
        && holds(&link.when, other.fields())
        && subject.fields().agree(&other.fields(), &link.same)
        && link.differs.is_none_or(|key| subject.fields().plain(key) != other.fields().plain(key))
}

fn look_back(link: &Link, subject: &Event, memory: &Memory) -> Hits {
    let recent = |kind: &KindId| {
        let near = memory.recent(*kind).filter(|old| Window::from(link).holds(old.moment.until(subject)));
        near.map(|old| &old.event)
    };
    match (link.side, &*link.on) {
        (Side::After, _) => Hits::default(),
        (Side::State, _) => Hits::among(memory.states.iter().rev(), link, subject),
        (_, [kind]) => Hits::among(recent(kind), link, subject),
        (_, kinds) => {
            let mut events: Vec<_> = kinds.iter().flat_map(recent).collect();
            events.sort_unstable_by_key(|event| Reverse(event.order));
            Hits::among(events.into_iter(), link, subject)
        }
    }
}
