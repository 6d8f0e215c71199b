//! Replaces identifiers by stand-ins. `docs/redaction.md` says which.
//!
//! A name can be used before the line that shows it to be one, so everything is gone over twice: first to learn, and
//! then to replace. The model is walked as JSON, so that a key which is added later is redacted unless it is exempted.

mod dumps;
mod names;
mod numbers;
mod paths;
mod sightings;
mod vocabulary;

use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::annotate::Log;
use super::model::{Event, Report};
use crate::field::Span;
use crate::tables::Tables;
use names::{Names, Sort};
use numbers::Numbers;
pub use sightings::Sightings;

/// Keys whose values come from the tables, or are times and versions.
const EXEMPT: [&str; 15] = [
    "candidates",
    "component",
    "confidence",
    "drivers",
    "kernel",
    "kind",
    "mute",
    "rule",
    "severity",
    "since",
    "space",
    "symbol",
    "tool",
    "until",
    "wall",
];

/// What sort of text a string is, which decides how readily a word in it is taken for a name.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Log,
    Prose,
    Path,
    /// The whole string is a name.
    Name(Sort),
}

/// What a field holds, as its name tells.
enum Holds {
    Name(Sort),
    Guid,
    Key,
    Version,
    Other,
}

impl Holds {
    fn of(field: &str) -> Self {
        let field = field.trim_end_matches(|last: char| last.is_ascii_digit() || last == '_');
        match (field, field.rsplit('_').next().unwrap_or(field)) {
            ("partition" | "partition_name", _) => Holds::Name(Sort::Partition),
            (_, "host") => Holds::Name(Sort::Host),
            (_, "node" | "peer") => Holds::Name(Sort::Node),
            (_, "guid" | "wwpn" | "wwnn") => Holds::Guid,
            (_, "version") => Holds::Version,
            _ if field.ends_with("m_key") => Holds::Key,
            _ => Holds::Other,
        }
    }
}

/// What to put in place of a stretch of text.
type Edit = (Range<usize>, String);

/// Something that holds identifiers.
pub trait Redact {
    fn redact(&mut self, redactor: &mut Redactor);
}

pub struct Redactor {
    names: Names,
    numbers: Numbers,
}

impl Redactor {
    /// Redacts `subject`. The result gives the same stand-ins in messages about it.
    pub fn apply(tables: &Tables, subject: &mut (impl Redact + Clone)) -> Self {
        let mut redactor = Redactor { names: Names::new(tables), numbers: Numbers::default() };
        subject.clone().redact(&mut redactor);
        redactor.names.settle();
        subject.redact(&mut redactor);
        redactor
    }

    /// Any part of the report's model.
    fn model<T: Serialize + DeserializeOwned>(&mut self, part: &mut T) {
        let mut value = serde_json::to_value(&*part).expect("the model has only string keys");
        self.walk("", &mut value);
        *part = serde_json::from_value(value).expect("only strings and fields were changed");
    }

    /// An error message, in which any word may be a path or a list of hosts.
    pub fn message(&mut self, text: &str) -> String {
        let context = |word: &str| {
            if word.trim_end_matches('.').contains(['/', '.', '[']) { Context::Path } else { Context::Prose }
        };
        text.split(' ').map(|word| self.text(word, context(word))).collect::<Vec<_>>().join(" ")
    }

    /// Every line keeps its number.
    fn text(&mut self, text: &str, context: Context) -> String {
        let mut edits = self.numbers.edits(text, context);
        if context == Context::Log {
            edits.extend(dumps::edits(text, &mut self.names, &mut self.numbers));
        }
        edits.extend(self.names.edits(text, context));
        if context == Context::Path {
            edits.extend(paths::edits(text, &edits, &mut self.names));
        }
        edited(text, edits)
    }

    fn walk(&mut self, key: &str, value: &mut Value) {
        match (key, value) {
            (key, _) if EXEMPT.contains(&key) => {}
            ("lines", Value::Array(lines)) => self.lines(lines),
            ("fields" | "group", Value::Object(fields)) => {
                fields.iter_mut().for_each(|(name, field)| self.field(name, field));
                self.keys(fields);
            }
            ("firmware", Value::Object(levels)) => self.keys(levels),
            ("error" | "reason", Value::String(text)) => *text = self.message(text),
            ("path", Value::String(text)) => *text = self.text(text, Context::Path),
            ("host" | "assume_host", Value::String(text)) => *text = self.text(text, Context::Name(Sort::Host)),
            (_, Value::String(text)) => *text = self.text(text, Context::Prose),
            (key, Value::Array(items)) => items.iter_mut().for_each(|item| self.walk(key, item)),
            (_, Value::Object(keys)) => keys.iter_mut().for_each(|(key, inner)| self.walk(key, inner)),
            _ => {}
        }
    }

    /// For maps whose keys can be a log's own words.
    fn keys(&mut self, map: &mut Map<String, Value>) {
        *map = std::mem::take(map).into_iter().map(|(key, value)| (self.text(&key, Context::Prose), value)).collect();
    }

    /// An event's lines are redacted as one text, since a dump or a wrapped name runs over several.
    fn lines(&mut self, lines: &mut [Value]) {
        let raw = |line: &Value| line["raw"].as_str().unwrap_or_default().replace('\n', " ");
        let redacted = self.text(&lines.iter().map(raw).collect::<Vec<_>>().join("\n"), Context::Log);
        for (line, raw) in lines.iter_mut().zip(redacted.split('\n')) {
            line["raw"] = raw.into();
            self.walk("path", &mut line["path"]);
        }
    }

    /// A field of an event, or its words in a diagnosis's group.
    fn field(&mut self, name: &str, field: &mut Value) {
        let value = if field.is_string() { &*field } else { &field["value"] };
        let number = value.as_i64().map(i64::cast_unsigned).or_else(|| numbers::hex(value.as_str()?));
        let holds = if field["space"] == "guid" { Holds::Guid } else { Holds::of(name) };
        let (stand_in, context) = match holds {
            Holds::Version => return,
            Holds::Guid => (number.and_then(|number| self.numbers.guid(number)), Context::Log),
            Holds::Key => (number.and_then(|number| self.numbers.key(number)), Context::Log),
            Holds::Name(sort) if value.is_string() => (None, Context::Name(sort)),
            Holds::Name(_) | Holds::Other => (None, Context::Log),
        };
        let mut replace = |value: &mut Value| match (stand_in, value) {
            (Some(number), Value::String(text)) if numbers::hex(text).is_some() => {
                *text = numbers::respell(text, number)
            }
            (Some(number), value) => *value = format!("{number:#018x}").into(),
            (None, Value::String(text)) => *text = self.text(text, context),
            _ => {}
        };
        match field {
            Value::Object(parts) => {
                parts
                    .iter_mut()
                    .filter(|(key, _)| ["raw", "value"].contains(&key.as_str()))
                    .for_each(|(_, part)| replace(part));
                parts.get_mut("meaning").into_iter().for_each(|meaning| self.walk("meaning", meaning));
            }
            words => replace(words),
        }
    }
}

impl Redact for Report {
    fn redact(&mut self, redactor: &mut Redactor) {
        redactor.model(self);
        self.options.redacted = true;
    }
}

impl Redact for Event {
    fn redact(&mut self, redactor: &mut Redactor) {
        redactor.model(self);
    }
}

impl Redact for Log {
    fn redact(&mut self, redactor: &mut Redactor) {
        self.path = redactor.text(&self.path, Context::Path);
        self.text = redactor.text(&self.text, Context::Log);
    }
}

impl<T: Redact> Redact for Vec<T> {
    fn redact(&mut self, redactor: &mut Redactor) {
        self.iter_mut().for_each(|item| item.redact(redactor));
    }
}

impl<A: Redact, B: Redact> Redact for (A, B) {
    fn redact(&mut self, redactor: &mut Redactor) {
        self.0.redact(redactor);
        self.1.redact(redactor);
    }
}

/// Where edits overlap, the first and then the longest wins. A line break inside one is kept.
fn edited(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in edits {
        if range.start >= done {
            result.extend([&text[done..range.start], &replacement]);
            result.extend(text[range.clone()].matches('\n'));
            done = range.end;
        }
    }
    result + &text[done..]
}

/// Whether no letter or digit touches the stretch.
fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let is_part = |character: char| character.is_ascii_alphanumeric();
    !text[..range.start].ends_with(is_part) && !text[range.end..].starts_with(is_part)
}

fn range_in(whole: &str, part: &str) -> Range<usize> {
    Span::within(whole.as_bytes(), part.as_bytes()).range()
}

/// The runs of letters and digits.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// A regular expression that is built when it is first used.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("the pattern is a constant"));
        &*PATTERN
    }};
}
use pattern;
