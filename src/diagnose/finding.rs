//! Gathers decided cases: one finding for each rule, scope and group, with a count and bounded samples.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::case::{Candidate, Case};
use super::names::Names;
use super::sample::Sample;
use crate::event::{Event, ScopeId};
use crate::field::Plain;
use crate::tables::{Certainty, Rule, RuleId};
use crate::time::Time;

/// Past this many distinct findings, further ones are only counted.
pub const MOST_FINDINGS: usize = 50_000;
/// How many of a finding's own events are kept as evidence.
const MOST_EXAMPLES: usize = 3;

#[derive(Clone)]
pub struct Findings {
    pub list: Vec<Finding>,
    /// How many failures were left out for each muted rule, by id.
    pub muted: FxHashMap<String, u64>,
    /// How many failures were left out past `MOST_FINDINGS`.
    pub overflow: u64,
    pub(super) names: Names,
    /// Indexes into `list`.
    by_identity: FxHashMap<Identity, usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    rule: RuleId,
    scope: ScopeId,
    confidence: Certainty,
    /// The values of the rule's `group`, spelt out here so that telling two apart fetches no event.
    group: SmallVec<[u8; 32]>,
}

#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub confidence: Certainty,
    pub count: u64,
    pub last: Time,
    /// The first few events. The prose about related events is that of the first.
    pub examples: Vec<Rc<Event>>,
    pub(super) candidate: Candidate,
    /// One for each of the rule's sampled fields.
    pub(super) samples: Vec<Sample>,
    pub last_order: u64,
}

impl Findings {
    pub(super) fn new(muted: FxHashSet<String>) -> Self {
        let muted = muted.into_iter().map(|id| (id, 0)).collect();
        Findings { list: Vec::new(), muted, overflow: 0, names: Names::default(), by_identity: FxHashMap::default() }
    }

    pub(super) fn decide(&mut self, case: &Case) {
        for candidate in &case.candidates {
            let (rule, facts) = (candidate.rule, candidate.facts(&case.event, case.count));
            if !facts.satisfy(&rule.needs) {
                continue;
            }
            if !rule.unless.is_some_and(|unless| facts.satisfy(&unless)) {
                let likely = rule.likely_if.is_some_and(|condition| facts.satisfy(&condition));
                self.record(case, candidate, if likely { Certainty::Likely } else { rule.confidence });
            }
            if !rule.also {
                break;
            }
        }
    }

    fn record(&mut self, case: &Case, candidate: &Candidate, confidence: Certainty) {
        let (rule, event) = (candidate.rule, &case.event);
        if let Some(left_out) = self.muted.get_mut(rule.id) {
            *left_out += case.count;
            return;
        }
        let identity = Identity { rule: candidate.id, scope: event.scope, confidence, group: spell_group(rule, event) };
        let index = match self.by_identity.get(&identity) {
            Some(&index) => index,
            None if self.list.len() == MOST_FINDINGS => return self.overflow += case.count,
            None => {
                self.by_identity.insert(identity, self.list.len());
                self.list.push(Finding::empty(candidate, confidence));
                self.list.len() - 1
            }
        };
        self.list[index].add(case, candidate);
    }
}

/// Each value starts with a byte that tells its sort, and that no text holds.
fn spell_group(rule: &Rule, event: &Event) -> SmallVec<[u8; 32]> {
    let mut group = SmallVec::new();
    for &key in rule.group.iter() {
        match event.fields().plain(key) {
            Some(Plain::Number(number)) => {
                group.push(0xfd);
                group.extend_from_slice(&number.to_le_bytes());
            }
            Some(Plain::Text(text)) => {
                group.push(0xfe);
                group.extend_from_slice(text.as_bytes());
            }
            None => group.push(0xff),
        }
    }
    group
}

impl Finding {
    fn empty(candidate: &Candidate, confidence: Certainty) -> Self {
        Finding {
            rule: candidate.rule,
            confidence,
            count: 0,
            last: Time::default(),
            examples: Vec::new(),
            candidate: candidate.clone(),
            samples: vec![Sample::default(); candidate.rule.sampled.len()],
            last_order: 0,
        }
    }

    /// Cases wait for different lengths of time, so they do not come in the order of the log.
    fn add(&mut self, case: &Case, candidate: &Candidate) {
        let event = &case.event;
        let is_last = event.order >= self.last_order;
        let place = if is_last {
            self.examples.len()
        } else {
            self.examples.partition_point(|known| known.order < event.order)
        };
        self.count += case.count;
        if is_last {
            (self.last, self.last_order) = (case.last.time, event.order);
        }
        if place == 0 {
            self.candidate = candidate.clone();
        }
        if place < MOST_EXAMPLES {
            self.examples.insert(place, event.clone());
            self.examples.truncate(MOST_EXAMPLES);
        }
        for (&key, sample) in self.rule.sampled.iter().zip(&mut self.samples) {
            if place == 0 { sample.add_first(key, event, case.count) } else { sample.add(key, event, case.count) }
        }
    }

    /// Counts a later finding of the same rule into this one.
    pub(super) fn take_in(&mut self, other: &Finding) {
        self.count += other.count;
        if other.last_order > self.last_order {
            (self.last, self.last_order) = (other.last, other.last_order);
        }
        if self.examples.len() < MOST_EXAMPLES {
            self.examples.push(other.examples[0].clone());
        }
        for ((&key, ours), theirs) in self.rule.sampled.iter().zip(&mut self.samples).zip(&other.samples) {
            ours.take_in(key, theirs);
        }
    }

    pub fn first(&self) -> &Event {
        &self.examples[0]
    }

    /// The events that the rule's links found around the first.
    pub fn related(&self) -> impl Iterator<Item = &Rc<Event>> {
        self.candidate.hits.iter().flat_map(|hits| hits.events.iter().take(MOST_EXAMPLES))
    }
}
