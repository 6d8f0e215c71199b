//! One event, the rules that might claim it, and what their links have found.

use std::sync::Arc;

use super::memory::Memory;
use crate::condition::{Facts, Links, Nearest, holds};
use crate::event::Event;
use crate::tables::{Link, Rule, RuleId, Side, Tables};
use crate::time::{SECOND, Time};

/// How many of the events that a link finds are kept. All are counted.
const MOST_HITS: usize = 16;

#[derive(Clone)]
pub struct Case {
    pub event: Arc<Event>,
    pub count: u64,
    pub last: Time,
    pub candidates: Vec<Candidate>,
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
            let claims = candidate.facts(event, event.count).satisfy(&rule.needs);
            if claims || !settled {
                candidates.push(candidate);
            }
            if claims && settled && !rule.also {
                break;
            }
        }
        (!candidates.is_empty()).then(|| Case {
            event: event.clone(),
            count: event.count,
            last: event.last,
            candidates,
        })
    }

    fn forward_links(&self) -> impl Iterator<Item = &'static Link> {
        let waiting = self.candidates.iter().filter(|candidate| !candidate.ended);
        waiting.flat_map(|candidate| candidate.rule.links.iter()).filter(|link| is_forward(link))
    }

    pub fn looks_ahead(&self) -> bool {
        self.forward_links().next().is_some()
    }

    /// Whether `later` is still inside some window of this case.
    pub fn waits_for(&self, later: &Event) -> bool {
        self.forward_links().any(|link| in_window(link, &self.event, later))
    }

    /// Offers a later event to the links, and tells whether one absorbed it.
    pub fn observe(&mut self, later: &Arc<Event>) -> bool {
        let mut absorbed = false;
        for candidate in self.candidates.iter_mut().filter(|candidate| !candidate.ended) {
            for (link, hits) in candidate.rule.links.iter().zip(&mut candidate.hits) {
                if is_forward(link) && finds(link, &self.event, later) && in_window(link, &self.event, later) {
                    hits.add(&self.event, later);
                    absorbed |= link.absorb;
                    candidate.ended |= link.ends;
                }
            }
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

fn is_forward(link: &Link) -> bool {
    matches!(link.side, Side::After | Side::Around)
}

fn finds(link: &Link, subject: &Event, other: &Event) -> bool {
    link.on.contains(&other.kind)
        && holds(&link.when, other.fields())
        && subject.fields().agree(&other.fields(), &link.same)
        && link.differs.is_none_or(|key| subject.fields().plain(key) != other.fields().plain(key))
}

fn in_window(link: &Link, subject: &Event, other: &Event) -> bool {
    let (earlier, later) = if subject.order < other.order { (subject, other) } else { (other, subject) };
    match earlier.last.until(&later.time) {
        Some(gap) => gap.abs() <= i64::from(link.within) * SECOND,
        None => later.order - earlier.order <= link.events.into(),
    }
}

fn look_back(link: &Link, subject: &Event, memory: &Memory) -> Hits {
    let mut hits = Hits::default();
    let past = match link.side {
        Side::State => &memory.states,
        Side::Before | Side::Around => &memory.recent,
        Side::After => return hits,
    };
    for other in past.iter().rev().filter(|other| finds(link, subject, other)) {
        if link.side == Side::State || in_window(link, subject, other) {
            hits.add(subject, other);
        }
    }
    hits
}
