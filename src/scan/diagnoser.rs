//! The consumer that turns a scan's events into a report.

use std::sync::Arc;

use crate::diagnose::{Engine, MOST_FINDINGS};
use crate::event::Event;
use crate::report::{self, Input, NotUnderstood, Omitted, Options, Report, Systems};
use crate::tables::{Tables, kind};

/// How many lines that were not understood are shown.
const MOST_UNKNOWN_EXAMPLES: usize = 10;

/// What the user asked to have left out, and how lines without a host are read.
#[derive(Clone, Default)]
pub struct Selection {
    pub options: Options,
}

#[derive(Clone)]
pub struct Diagnoser {
    tables: &'static Tables,
    selection: Selection,
    engine: Engine,
    systems: Systems,
    not_understood: NotUnderstood,
    events: u64,
}

impl Diagnoser {
    pub fn new(tables: &'static Tables, selection: Selection) -> Self {
        let engine = Engine::new(tables, selection.options.mute.iter().cloned().collect());
        Diagnoser {
            tables,
            selection,
            engine,
            systems: Systems::default(),
            not_understood: NotUnderstood::default(),
            events: 0,
        }
    }

    pub fn push(&mut self, event: Event) {
        self.systems.note(self.tables, &event);
        self.events += u64::from(event.kind != kind::BOOT);
        if event.kind == kind::UNKNOWN {
            self.not_understood.count += event.count;
            if self.not_understood.examples.len() < MOST_UNKNOWN_EXAMPLES {
                self.not_understood.examples.push(report::event(self.tables, &event));
            }
        }
        self.engine.push(Arc::new(event), true);
    }

    pub fn into_report(self, inputs: Vec<Input>) -> Report {
        let findings = self.engine.finish();
        let muted =
            self.selection.options.mute.iter().map(|rule| Omitted {
                reason: format!("failures left out by --mute {rule}"),
                count: findings.muted[rule],
            });
        let overflow = Omitted {
            reason: format!("failures left out past the limit of {MOST_FINDINGS} distinct diagnoses"),
            count: findings.overflow,
        };
        let mut report = Report {
            inputs,
            events: self.events,
            systems: self.systems.into_list(),
            diagnoses: report::diagnoses(self.tables, &findings),
            not_understood: self.not_understood,
            omitted: muted.chain([overflow]).filter(|omitted| omitted.count > 0).collect(),
            ..Report::new(self.selection.options.clone())
        };
        report.sort();
        report
    }
}
