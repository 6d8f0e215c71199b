//! The consumer that turns a scan's events into a report.

use std::rc::Rc;

use crate::diagnose::{Engine, MOST_FINDINGS};
use crate::event::Event;
use crate::report::{self, Input, NotUnderstood, Omitted, Report, Systems, Timelines};
use crate::selection::{Selection, Verdict};
use crate::tables::{Tables, kind};

#[derive(Clone)]
pub struct Diagnoser {
    tables: &'static Tables,
    selection: Selection,
    engine: Engine,
    systems: Systems,
    timelines: Timelines,
    not_understood: u64,
    /// The first few of those in the log.
    unknown_events: Vec<Rc<Event>>,
    events: u64,
    undated: u64,
    other_hosts: u64,
    other_times: u64,
    overlong: u64,
}

impl Diagnoser {
    pub fn new(tables: &'static Tables, selection: Selection) -> Self {
        Diagnoser {
            tables,
            engine: Engine::new(tables, selection.options.mute.iter().cloned().collect()),
            selection,
            systems: Systems::default(),
            timelines: Timelines::default(),
            not_understood: 0,
            unknown_events: Vec::new(),
            events: 0,
            undated: 0,
            other_hosts: 0,
            other_times: 0,
            overlong: 0,
        }
    }

    pub fn push(&mut self, event: Rc<Event>) {
        let verdict = self.selection.judge(&event);
        match verdict {
            Verdict::OtherHost => return self.other_hosts += 1,
            Verdict::OtherTime => self.other_times += 1,
            Verdict::Undated => self.undated += 1,
            Verdict::Wanted => {}
        }
        self.systems.note(self.tables, &event);
        if verdict.is_wanted() {
            self.timelines.note(self.tables, &event);
            self.tally(&event);
        }
        // What happened before `--since` can still explain what happened after it.
        self.engine.push(event, verdict.is_wanted());
    }

    fn tally(&mut self, event: &Rc<Event>) {
        self.events += u64::from(event.kind != kind::BOOT);
        self.overlong += u64::from(event.lines.len() >= Event::MOST_LINES);
        if event.kind == kind::UNKNOWN {
            self.not_understood += event.count;
            let place = self.unknown_events.partition_point(|known| known.serial < event.serial);
            self.unknown_events.insert(place, event.clone());
            self.unknown_events.truncate(NotUnderstood::MOST_EXAMPLES);
        }
    }

    pub fn wants_host(&self, host: Option<&str>) -> bool {
        self.selection.wants_host(host)
    }

    pub fn into_report(self, inputs: Vec<Input>) -> Report {
        let findings = self.engine.finish();
        let muted = self.selection.options.mute.iter();
        let omitted = muted.map(|rule| (findings.muted[rule], format!("failures left out by --mute {rule}"))).chain([
            (self.other_hosts, "events of other hosts, or of none, left out by --host".to_owned()),
            (self.other_times, "events left out by --since or --until".to_owned()),
            (self.overlong, format!("dumps cut at the limit of {} lines; the rest was read apart", Event::MOST_LINES)),
            (findings.overflow, format!("failures left out past the limit of {MOST_FINDINGS} distinct diagnoses")),
        ]);
        let mut report = Report {
            inputs,
            events: self.events,
            undated: self.undated,
            systems: self.systems.into_list(),
            diagnoses: report::diagnoses(self.tables, &findings),
            timeline: self.timelines.into_list(self.tables, &findings),
            not_understood: NotUnderstood {
                count: self.not_understood,
                examples: self.unknown_events.iter().map(|event| report::event(self.tables, event)).collect(),
            },
            omitted: omitted.filter(|(count, _)| *count > 0).map(|(count, reason)| Omitted { reason, count }).collect(),
            ..Report::new(self.selection.options.clone())
        };
        report.sort();
        report
    }
}
