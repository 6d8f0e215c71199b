//! Turns findings and events into the report's model.

use std::collections::BTreeMap;

use chrono::{Datelike, FixedOffset, Timelike};

use super::model::*;
use crate::describe::{Described, spell_number};
use crate::diagnose::{Finding, Findings, Prose};
use crate::field::{self, Plain};
use crate::tables::{Certainty, Level, Show, Tables, key};
use crate::time::{self, Known, SECOND, Wall};

/// JSON readers hold numbers as doubles.
const LARGEST_EXACT: u64 = 1 << 53;

pub fn diagnoses(tables: &'static Tables, findings: &Findings) -> Vec<Diagnosis> {
    let mut ordered: Vec<&Finding> = findings.list.iter().collect();
    ordered.sort_by_key(|finding| (finding.first().scope.0, finding.first().order));
    ordered.into_iter().map(|finding| diagnosis(tables, finding, findings)).collect()
}

fn diagnosis(tables: &'static Tables, finding: &Finding, findings: &Findings) -> Diagnosis {
    let Prose { title, explanation, next_steps, naming } = Prose::new(tables, finding, findings);
    let first = finding.first();
    let mut related: Vec<_> = finding
        .related()
        .chain(&naming)
        .filter(|found| finding.examples.iter().all(|own| own.order != found.order))
        .collect();
    related.sort_by_key(|found| found.order);
    related.dedup_by_key(|found| found.order);
    let grouped = |&key| Some((tables.field(key).name.to_owned(), Described::find(tables, first, key)?.words()));
    Diagnosis {
        rule: finding.rule.id.to_owned(),
        severity: finding.rule.severity.into(),
        confidence: finding.confidence.into(),
        title,
        explanation,
        next_steps,
        host: first.host.as_deref().map(str::to_owned),
        group: finding.rule.group.iter().filter_map(grouped).filter(|(name, _)| !name.starts_with('_')).collect(),
        count: finding.count,
        first: first.time.into(),
        last: finding.last.into(),
        evidence: finding.examples.iter().chain(related).map(|found| event(tables, found)).collect(),
    }
}

pub fn event(tables: &'static Tables, event: &crate::event::Event) -> Event {
    let line = |(index, &(line, _)): (usize, &(u64, field::Span))| Line {
        path: event.path_of_line(index).to_string(),
        line,
        raw: event.line(index).into_owned(),
    };
    Event {
        lines: event.lines.iter().enumerate().map(line).collect(),
        time: event.time.into(),
        host: event.host.as_deref().map(str::to_owned),
        component: tables.component(event.component).name.to_owned(),
        kind: tables.kind(event.kind).name.to_owned(),
        count: event.count,
        fields: fields(tables, event),
    }
}

/// A field whose name starts with `_` is working material, and is not shown.
fn fields(tables: &'static Tables, event: &crate::event::Event) -> BTreeMap<String, Field> {
    let mut shown = BTreeMap::new();
    for own in event.fields.iter() {
        let described = Described::new(tables, event, own);
        let raw = described.raw();
        let (name, field) = match (own.key, tables.field(own.key).name) {
            (key::_CODE, _) => ("code", field(event, &described)),
            (key::_PAIR, _) => {
                let (name, value) = raw.split_once('=').unwrap_or_default();
                let value = value.trim().to_owned();
                (name.trim(), Field { raw: Some(value.clone()), value: Some(Value::Text(value)), ..Field::default() })
            }
            (_, name) if name.starts_with('_') => continue,
            (_, name) => (name, field(event, &described)),
        };
        let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}_{number}")));
        shown.extend(names.find(|name| !shown.contains_key(name)).map(|name| (name, field)));
    }
    shown
}

fn field(event: &crate::event::Event, described: &Described) -> Field {
    let space = described.space();
    let value = match (described.field.value, event.fields().plain_of(described.field)) {
        (field::Value::OneOf(_) | field::Value::Ambiguous(_), _) => None,
        (_, Plain::Text(_)) => Some(Value::Text(described.words())),
        (_, Plain::Number(number)) => Some(match space.map(|space| space.show) {
            Some(Show::Handle | Show::Guid) => Value::Text(spell_number(space, number)),
            _ if number.unsigned_abs() > LARGEST_EXACT => Value::Text(format!("{number:#x}")),
            _ => Value::Number(number),
        }),
    };
    Field {
        raw: Some(described.raw().replace('\n', " ")).filter(|raw| !raw.is_empty()),
        value,
        space: space.map(|space| space.name.to_owned()),
        symbol: described.symbol(),
        meaning: described.meaning(),
        candidates: described.candidates().into_iter().map(str::to_owned).collect(),
    }
}

impl From<time::Time> for Time {
    fn from(time: time::Time) -> Self {
        Time {
            wall: time.wall.and_then(spell_wall),
            uptime: time.uptime.map(|micros| micros as f64 / SECOND as f64),
            boot: Some(time.boot).filter(|&boot| boot > 0),
        }
    }
}

fn spell_wall(wall: Wall) -> Option<String> {
    let (date, time) = (wall.at.date(), wall.at.time());
    let (month, day, hour, minute, second) = (date.month(), date.day(), time.hour(), time.minute(), time.second());
    let stated = match wall.known {
        Known::Everything => format!("{date}T{hour:02}:{minute:02}:{second:02}"),
        Known::AllButYear => format!("--{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}"),
        Known::Minute => format!("--{month:02}-{day:02}T{hour:02}:{minute:02}"),
        Known::TimeOfDay => format!("{hour:02}:{minute:02}:{second:02}"),
        Known::Estimate => return None,
    };
    let micros = wall.at.nanosecond() / 1000;
    let fraction = if micros == 0 { String::new() } else { format!(".{micros:06}") };
    let zone = wall.offset.and_then(FixedOffset::east_opt).map(|zone| zone.to_string()).unwrap_or_default();
    Some(stated + &fraction + &zone)
}

impl From<Level> for Severity {
    fn from(level: Level) -> Self {
        match level {
            Level::Info => Severity::Info,
            Level::Warning => Severity::Warning,
            Level::Error => Severity::Error,
        }
    }
}

impl From<Certainty> for Confidence {
    fn from(certainty: Certainty) -> Self {
        match certainty {
            Certainty::Possible => Confidence::Possible,
            Certainty::Likely => Confidence::Likely,
            Certainty::Certain => Confidence::Certain,
        }
    }
}
