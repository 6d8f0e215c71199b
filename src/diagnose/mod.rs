//! The rules engine: events become findings, one for each rule, scope and group.
//!
//! An event opens a case. What the rules look for in the past is looked up at once, and the case then waits for as
//! long as they look ahead. When it closes, the first rule whose needs are met claims it.

mod case;
mod finding;
mod fold;
mod memory;
mod names;
mod prose;
mod sample;
mod window;

use std::rc::Rc;

use rustc_hash::FxHashSet;

pub use finding::{Finding, Findings, MOST_FINDINGS};
pub use prose::Prose;

use crate::event::Event;
use crate::tables::Tables;
use case::Case;
use memory::Memory;
use window::Moment;

/// With this many cases waiting in one scope, one that repeats the last is counted into it.
const CROWDED: usize = 64;
/// With this many, an old one is decided on what is known so far.
const MOST_WAITING: usize = 512;

#[derive(Clone)]
pub struct Engine {
    tables: &'static Tables,
    scopes: Vec<Scope>,
    findings: Findings,
}

#[derive(Clone, Default)]
struct Scope {
    epoch: u32,
    memory: Memory,
    waiting: Vec<Case>,
}

impl Engine {
    pub fn new(tables: &'static Tables, muted: FxHashSet<String>) -> Self {
        Engine { tables, scopes: Vec::new(), findings: Findings::new(muted) }
    }

    /// An event that is not `wanted` gets no diagnosis, but can still explain another.
    pub fn push(&mut self, event: Rc<Event>, wanted: bool) {
        let index = event.scope.0 as usize;
        if self.scopes.len() <= index {
            self.scopes.resize_with(index + 1, Scope::default);
        }
        if self.tables.component(event.component).fabric {
            self.findings.names.note(&event);
        }
        let (tables, scope) = (self.tables, &mut self.scopes[index]);
        if scope.epoch != event.epoch {
            let ended = std::mem::replace(scope, Scope { epoch: event.epoch, ..Scope::default() });
            ended.waiting.into_iter().for_each(|case| self.findings.decide(&case));
        }
        let (now, last, mut absorbed) = (Moment::new(event.time, event.order), Moment::last_of(&event), false);
        scope.waiting.retain_mut(|case| {
            let outcome = case.observe(&event, &now);
            match outcome {
                Some(taken) => absorbed |= taken,
                None => self.findings.decide(case),
            }
            outcome.is_some()
        });
        if wanted && !absorbed {
            let mut case = Case::new(&event, last);
            case.find_candidates(tables, &now, &scope.memory);
            if case.looks_ahead() { scope.admit(case, &mut self.findings) } else { self.findings.decide(&case) }
        }
        scope.memory.remember(tables, event, &now, last);
    }

    pub fn finish(mut self) -> Findings {
        for case in self.scopes.into_iter().flat_map(|scope| scope.waiting) {
            self.findings.decide(&case);
        }
        fold::fold(&mut self.findings.list);
        self.findings
    }
}

impl Scope {
    fn admit(&mut self, case: Case, findings: &mut Findings) {
        if self.waiting.len() >= CROWDED
            && self.waiting.iter_mut().rev().take(CROWDED).any(|known| known.take_over(&case))
        {
            return;
        }
        self.waiting.push(case);
        if self.waiting.len() > MOST_WAITING {
            // The very oldest are most likely outages that the others follow from, so they stay.
            findings.decide(&self.waiting.remove(CROWDED));
        }
    }
}
