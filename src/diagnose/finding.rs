//! Gathers decided cases: one finding for each rule, scope and group, with a count and bounded samples.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::case::{Candidate, Case};
use super::names::Names;
use crate::event::{Event, ScopeId};
use crate::field::Plain;
use crate::tables::{Certainty, Key, Rule, RuleId};
use crate::time::Time;

/// Past this many distinct findings, further ones are only counted.
pub const MOST_FINDINGS: usize = 50_000;
/// How many of a finding's own events are kept as evidence.
const MOST_EXAMPLES: usize = 3;
/// How many values of one field are kept.
const MOST_VALUES: usize = 4;

#[derive(Clone)]
pub struct Findings {
    pub list: Vec<Finding>,
    /// How many failures were left out for each muted rule, by id.
    pub muted: FxHashMap<String, u64>,
    /// How many failures were left out past `MOST_FINDINGS`.
    pub overflow: u64,
    pub(super) names: Names,
    /// The findings of a rule and scope whose groups share a hash, as indexes into `list`.
    by_identity: FxHashMap<(RuleId, ScopeId, u64), Vec<usize>>,
}

#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub confidence: Certainty,
    pub count: u64,
    pub last: Time,
    /// The first few events. The prose about related events is that of the first.
    pub examples: Vec<Arc<Event>>,
    pub(super) candidate: Candidate,
    /// One for each of the rule's sampled fields.
    pub(super) samples: Vec<Sample>,
    pub last_order: u64,
}

/// The distinct values of a field, each as an event that has it and a count.
#[derive(Clone, Default)]
pub(super) struct Sample {
    pub values: Vec<(Arc<Event>, u64)>,
    pub has_more: bool,
    /// The first value, if it is a number. Most fields never have another, and this saves fetching its event.
    first: Option<i64>,
}

impl Findings {
    pub(super) fn new(muted: FxHashSet<String>) -> Self {
        let muted = muted.into_iter().map(|id| (id, 0)).collect();
        Findings { list: Vec::new(), muted, overflow: 0, names: Names::default(), by_identity: FxHashMap::default() }
    }

    pub(super) fn decide(&mut self, case: Case) {
        for candidate in &case.candidates {
            let (rule, facts) = (candidate.rule, candidate.facts(&case.event, case.count));
            if !facts.satisfy(&rule.needs) {
                continue;
            }
            if !rule.unless.is_some_and(|unless| facts.satisfy(&unless)) {
                let likely = rule.likely_if.is_some_and(|condition| facts.satisfy(&condition));
                self.record(&case, candidate, if likely { Certainty::Likely } else { rule.confidence });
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
        let mut hasher = FxHasher::default();
        rule.group.iter().for_each(|&key| event.fields().plain(key).hash(&mut hasher));
        let identity = (candidate.id, event.scope, hasher.finish());

        let is_same = |&&index: &&usize| {
            let known = &self.list[index];
            known.confidence == confidence
                && rule.group.iter().all(|&key| known.first().fields().plain(key) == event.fields().plain(key))
        };
        let index = match self.by_identity.get(&identity).and_then(|indexes| indexes.iter().find(is_same)) {
            Some(&index) => index,
            None if self.list.len() == MOST_FINDINGS => return self.overflow += case.count,
            None => {
                self.by_identity.entry(identity).or_default().push(self.list.len());
                self.list.push(Finding::empty(candidate, confidence));
                self.list.len() - 1
            }
        };
        self.list[index].add(case);
    }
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

    fn add(&mut self, case: &Case) {
        self.count += case.count;
        if case.event.order >= self.last_order {
            (self.last, self.last_order) = (case.last.time, case.event.order);
        }
        if self.examples.len() < MOST_EXAMPLES {
            self.examples.push(case.event.clone());
        }
        for (&key, sample) in self.rule.sampled.iter().zip(&mut self.samples) {
            sample.add(key, &case.event, case.count);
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
            theirs.values.iter().for_each(|(event, count)| ours.add(key, event, *count));
            ours.has_more |= theirs.has_more;
        }
    }

    pub fn first(&self) -> &Event {
        &self.examples[0]
    }

    /// The events that the rule's links found around the first.
    pub fn related(&self) -> impl Iterator<Item = &Arc<Event>> {
        self.candidate.hits.iter().flat_map(|hits| hits.events.iter().take(MOST_EXAMPLES))
    }
}

impl Sample {
    pub fn add(&mut self, key: Key, event: &Arc<Event>, count: u64) {
        // Once there are too many values to list, their counts are not told either.
        if self.has_more {
            return;
        }
        let Some(value) = event.fields().plain(key) else { return };
        if self.values.is_empty() {
            self.first = event.fields().number(key);
        } else if self.first.is_some_and(|first| value == Plain::Number(first)) {
            return self.values[0].1 += count;
        }
        match self.values.iter().position(|(known, _)| known.fields().plain(key) == Some(value)) {
            Some(index) => self.values[index].1 += count,
            None if self.values.len() < MOST_VALUES => self.values.push((event.clone(), count)),
            None => self.has_more = true,
        }
    }
}
