//! One event, the rules that might claim it, and what their links have found.

use std::cmp::Reverse;
use std::rc::Rc;

use smallvec::SmallVec;

use super::memory::Memory;
use super::window::{Distance, Moment, Window};
use crate::condition::{Facts, Links, Nearest, holds};
use crate::event::Event;
use crate::tables::{KindId, Link, Rule, RuleId, Side, Tables};
use crate::time::SECOND;

/// How many of the events that a link finds are kept. All are counted.
const MOST_HITS: usize = 16;

#[derive(Clone)]
pub struct Case {
    pub event: Rc<Event>,
    pub count: u64,
    pub last: Moment,
    pub candidates: SmallVec<[Candidate; 3]>,
    /// Each kind that the candidates still look for, and how far ahead.
    awaited: SmallVec<[(KindId, Window); 3]>,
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
    pub events: SmallVec<[Rc<Event>; 2]>,
    pub count: u64,
    gap: Option<i64>,
}

impl Case {
    #[inline]
    pub fn new(event: &Rc<Event>, last: Moment) -> Self {
        Case { event: event.clone(), count: event.count, last, candidates: SmallVec::new(), awaited: SmallVec::new() }
    }

    /// The rules that are about the event, up to the first that claims it already.
    #[inline]
    pub fn find_candidates(&mut self, tables: &Tables, now: &Moment, memory: &Memory) {
        let (event, mut waits) = (&*self.event, false);
        for &id in tables.kind(event.kind).rules.iter() {
            let rule = tables.rule(id);
            if !holds(&rule.when, event.fields()) {
                continue;
            }
            let hits = rule.links.iter().map(|link| look_back(link, event, now, memory)).collect();
            let candidate = Candidate { id, rule, hits, ended: false };
            let settled = !(0..rule.links.len()).any(|index| candidate.wants_later(index));
            let claims = settled && candidate.facts(event, event.count).satisfy(&rule.needs);
            if claims || !settled {
                self.candidates.push(candidate);
            }
            waits |= !settled;
            if claims && !rule.also {
                break;
            }
        }
        if waits {
            self.update_awaited();
        }
    }

    fn update_awaited(&mut self) {
        self.awaited.clear();
        for candidate in &self.candidates {
            for (_, link) in candidate.rule.links.iter().enumerate().filter(|&(index, _)| candidate.wants_later(index))
            {
                for &kind in link.on.iter() {
                    match self.awaited.iter_mut().find(|(known, _)| *known == kind) {
                        Some((_, window)) => *window = window.or(link.into()),
                        None => self.awaited.push((kind, link.into())),
                    }
                }
            }
        }
    }

    pub fn looks_ahead(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// Offers a later event to the links. `None` once the case is over, and otherwise whether a link absorbed it.
    #[inline]
    pub fn observe(&mut self, later: &Rc<Event>, now: &Moment) -> Option<bool> {
        let distance = self.last.until(now);
        let (mut is_open, mut is_awaited) = (false, false);
        for &(kind, window) in &self.awaited {
            is_open |= window.holds(distance);
            is_awaited |= window.holds(distance) && kind == later.kind;
        }
        is_open.then(|| is_awaited && self.offer(later, distance))
    }

    #[inline(never)]
    fn offer(&mut self, later: &Rc<Event>, distance: Distance) -> bool {
        let (mut absorbed, mut is_sated) = (false, false);
        for candidate in self.candidates.iter_mut().filter(|candidate| !candidate.ended) {
            // A link that ends the wait does so only after the others have seen this event.
            let mut ends = false;
            for (index, link) in candidate.rule.links.iter().enumerate() {
                if candidate.wants_later(index) && Window::from(link).holds(distance) && finds(link, &self.event, later)
                {
                    candidate.hits[index].add(&self.event, later);
                    (absorbed, ends) = (absorbed || link.absorb, ends || link.ends);
                    is_sated |= link.ends || candidate.has_enough(index);
                }
            }
            candidate.ended = ends;
        }
        if is_sated {
            self.update_awaited();
        }
        absorbed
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
    #[inline]
    fn wants_later(&self, index: usize) -> bool {
        let link = &self.rule.links[index];
        is_forward(link)
            && !self.ended
            && !self.has_enough(index)
            && !link.until.is_some_and(|other| self.has_enough(other.into()))
    }

    fn has_enough(&self, index: usize) -> bool {
        self.hits[index].count >= self.rule.links[index].enough
    }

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
    fn among<'a>(nearest_first: impl Iterator<Item = &'a Rc<Event>>, link: &Link, subject: &Event) -> Self {
        let mut hits = Hits::default();
        for other in nearest_first.filter(|other| finds(link, subject, other)) {
            hits.add(subject, other);
            if hits.count >= link.enough {
                break;
            }
        }
        hits
    }

    fn add(&mut self, subject: &Event, found: &Rc<Event>) {
        if self.events.is_empty() {
            self.gap = subject.time.until(&found.time);
        }
        if self.events.len() < MOST_HITS {
            self.events.push(found.clone());
        }
        self.count += found.count;
    }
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

fn look_back(link: &Link, subject: &Event, now: &Moment, memory: &Memory) -> Hits {
    let recent = |kind: &KindId| {
        let near = memory.recent(*kind).filter(|old| Window::from(link).holds(old.moment.until(now)));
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
