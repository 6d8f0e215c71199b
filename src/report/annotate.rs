//! A log as it was, with what each event means under its last line.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::fill;
use super::model::*;
use super::wording::{inert, input_name};

/// Narrow enough for mail, which would break a longer line.
const WIDTH: usize = 76;
const MARGIN: &str = "  => ";

#[derive(Clone)]
pub struct Log {
    pub path: String,
    pub text: String,
}

impl Log {
    /// Colour codes are dropped, since they are no part of what a reader saw.
    pub fn new(path: &str, bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let mut parts = text.split("\x1b[");
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let uncoloured =
                part.trim_start_matches(|next: char| next.is_ascii_digit() || next == ';').strip_prefix('m');
            text.extend(uncoloured.map_or(["\x1b[", part], |rest| ["", rest]));
        }
        Log { path: path.to_owned(), text }
    }
}

pub fn render(logs: &[Log], events: &[Event], report: &Report) -> String {
    let mut diagnoses: BTreeMap<_, Vec<&Diagnosis>> = BTreeMap::new();
    for diagnosis in &report.diagnoses {
        diagnoses.entry(diagnosis.evidence.first().and_then(end)).or_default().push(diagnosis);
    }
    let mut endings: BTreeMap<_, Vec<&Event>> = BTreeMap::new();
    events.iter().for_each(|event| endings.entry(end(event)).or_default().push(event));

    let (mut text, mut explained) = (String::new(), BTreeSet::new());
    for log in logs {
        if logs.len() > 1 {
            text += &format!("{}==> {} <==\n", if text.is_empty() { "" } else { "\n" }, inert(input_name(&log.path)));
        }
        for (number, line) in (1..).zip(log.text.lines()) {
            text += &line.trim_end_matches('\r').split('\t').map(inert).collect::<Vec<_>>().join("\t");
            text.push('\n');
            let place = Some((log.path.as_str(), number));
            let found = diagnoses.get(&place).into_iter().flatten();
            let verdicts: Vec<String> = found.flat_map(|diagnosis| verdict(diagnosis, &mut explained)).collect();
            for event in endings.get(&place).into_iter().flatten() {
                text.extend(meanings(event, &verdicts, &mut explained).iter().map(|words| note(words)));
            }
            text.extend(verdicts.iter().map(|words| note(words)));
        }
    }
    text
}

fn end(event: &Event) -> Option<(&str, u64)> {
    Some((&event.lines.first()?.path, event.lines.last()?.line))
}

/// A code's meaning is given where the log first has it. After that its name is enough.
fn meanings(event: &Event, verdicts: &[String], explained: &mut BTreeSet<String>) -> Vec<String> {
    let mut notes = Vec::new();
    if event.kind == "unknown" {
        notes.push(format!("not understood: this {} message is in no table, or is cut short", event.component));
    }
    let mut brief = Vec::new();
    for (name, field) in event.fields_by_interest() {
        let value = field.value.as_ref().map(Value::to_string);
        // Hex that prose gives in decimal, and what the message only implies.
        let is_news = match (&field.raw, &field.value) {
            (Some(raw), Some(Value::Number(number))) => raw.parse() != Ok(*number),
            (raw, value) => raw.is_none() && matches!(value, Some(Value::Text(_))) && name != "device",
        };
        match (&field.symbol, &field.meaning) {
            (Some(_), Some(_)) if verdicts.iter().any(|words| words.contains(&field.to_string())) => {
                explained.insert(field.to_string());
            }
            (Some(_), Some(_)) if explained.insert(field.to_string()) => notes.push(format!("{name} {field}")),
            (Some(_), _) => brief.push(format!("{name} {}", Field { meaning: None, ..field.clone() })),
            _ if field.is_decoded() => brief.push(format!("{name} {}", field.decoding())),
            _ => brief.extend(value.filter(|_| is_news).map(|value| format!("{name} {value}"))),
        }
    }
    notes.extend((!brief.is_empty()).then(|| brief.join("; ")));
    notes
}

/// What an earlier diagnosis has said word for word is not said again.
fn verdict(diagnosis: &Diagnosis, explained: &mut BTreeSet<String>) -> Vec<String> {
    let Diagnosis { severity, title, rule, confidence, count, .. } = diagnosis;
    let times = if *count > 1 { format!(", {count} times from here on") } else { String::new() };
    let steps = diagnosis.next_steps.iter().map(|step| format!("next: {step}"));
    let advice = std::iter::once(diagnosis.explanation.clone()).chain(steps);
    let fresh = advice.filter(|words| !words.is_empty() && explained.insert(words.clone()));
    std::iter::once(format!("{severity}: {title} ({rule}, {confidence}{times})")).chain(fresh).collect()
}

/// Every line has the margin, so that taking those lines out gives the log back.
fn note(words: &str) -> String {
    fill(words, WIDTH, MARGIN, &format!("{MARGIN}  "))
}
