//! The JSON report. Stored reports must keep opening, so a key is never renamed and a new one has a default.
//! The doc comments here are the descriptions in `hcadiag schema`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const SCHEMA_VERSION: u32 = 1;

/// What hcadiag found in some logs.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// The version of this format.
    pub schema_version: u32,
    pub tool: Tool,
    pub options: Options,
    pub inputs: Vec<Input>,
    /// How many events were recognised, faults or not.
    #[serde(default)]
    pub events: u64,
    /// How many of them `--since` and `--until` kept because they could not be dated.
    #[serde(default)]
    pub undated: u64,
    pub systems: Vec<System>,
    /// The most severe first, then by host, then in the order of the log.
    pub diagnoses: Vec<Diagnosis>,
    /// One for each host, for each log that names none, and for the fabric.
    #[serde(default)]
    pub timeline: Vec<Timeline>,
    pub not_understood: NotUnderstood,
    /// What a limit or a filter left out.
    pub omitted: Vec<Omitted>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Tool {
    pub name: String,
    pub version: String,
}

/// The options that shaped the report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Options {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assume_host: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mute: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub host: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    /// Identifiers were replaced by stand-ins.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub redacted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Input {
    /// `-` is standard input, and `a.tar!var/log/messages` a member of an archive.
    pub path: String,
    /// The size of the text, after decompression and decoding.
    pub bytes: u64,
    pub lines: u64,
    /// Present where the entry sums this many files of an archive or bundle, in which nothing was recognised.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub files: Option<u64>,
    /// No text was read from it.
    #[serde(default)]
    pub empty: bool,
    /// Why it could not be read to its end.
    pub error: Option<String>,
}

/// The latest levels that a host's logs state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct System {
    pub host: Option<String>,
    pub kernel: Option<String>,
    /// The version of each driver or daemon, by its name.
    pub drivers: BTreeMap<String, String>,
    /// The level of each firmware, by what it runs on.
    pub firmware: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

/// How firmly the log supports the cause that is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Possible,
    Likely,
    Certain,
}

/// One cause on one host, or in the fabric.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Diagnosis {
    /// A lasting id, which `hcadiag explain` describes.
    pub rule: String,
    pub severity: Severity,
    pub confidence: Confidence,
    pub title: String,
    pub explanation: String,
    pub next_steps: Vec<String>,
    /// Null where the log names none, and for the fabric.
    pub host: Option<String>,
    /// The fields that set it apart from the host's other diagnoses of this rule.
    #[serde(default)]
    pub group: BTreeMap<String, String>,
    /// Failures, not lines.
    pub count: u64,
    pub first: Time,
    pub last: Time,
    /// The first few failures, then the events that were related to the first.
    pub evidence: Vec<Event>,
}

/// One thing that happened, with every line that tells of it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    pub lines: Vec<Line>,
    pub time: Time,
    pub host: Option<String>,
    /// The driver or program that wrote it.
    pub component: String,
    /// The sort of event; `unknown` if it was not understood.
    #[serde(default)]
    pub kind: String,
    /// Above 1 where the log says that it was repeated.
    #[serde(default = "once")]
    pub count: u64,
    pub fields: BTreeMap<String, Field>,
}

fn once() -> u64 {
    1
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Line {
    pub path: String,
    pub line: u64,
    /// The log's own text.
    pub raw: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Field {
    /// The log's own text. Absent where the message implies the value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw: Option<String>,
    /// Absent where there is doubt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// The set of codes or the sort of number that the value belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub space: Option<String>,
    /// The one name that a table gives to the value. Absent where there is doubt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meaning: Option<String>,
    /// The names that it could have, where there is doubt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
}

/// Handles, addresses, GUIDs and numbers above 2^53 are hex strings, since JSON readers would round them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Value {
    Number(i64),
    Text(String),
}

/// Each part only as far as the log gives it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Time {
    /// ISO 8601. `--03-04T10:06:52` has no year, and `10:06:52` no date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wall: Option<String>,
    /// Seconds since boot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uptime: Option<f64>,
    /// How many boots of this host the logs have shown up to here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boot: Option<u32>,
}

/// A host's boots, changes of state and failures. A long history keeps its start and its end.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Timeline {
    /// Null where the log names none, and for the fabric.
    pub host: Option<String>,
    /// The input in which it begins. Null for the fabric.
    pub path: Option<String>,
    /// In the order of the log.
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Mark {
    pub time: Time,
    pub kind: MarkKind,
    pub text: String,
    /// The same in all marks that tell of one thing, such as a port. For a diagnosis, its rule.
    pub subject: String,
}

/// `start` is a boot, or the start of a driver or daemon. A severity is a diagnosis. `gap` stands for marks left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MarkKind {
    Start,
    Up,
    Down,
    Note,
    Info,
    Warning,
    Error,
    Gap,
}

/// Lines of a known driver or program that report a failure and match no entry.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct NotUnderstood {
    pub count: u64,
    pub examples: Vec<Event>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Omitted {
    /// What was left out, and why. It reads on from `count`.
    pub reason: String,
    pub count: u64,
}

impl Report {
    pub fn new(options: Options) -> Self {
        Report {
            schema_version: SCHEMA_VERSION,
            tool: Tool { name: env!("CARGO_PKG_NAME").to_owned(), version: env!("CARGO_PKG_VERSION").to_owned() },
            options,
            inputs: Vec::new(),
            events: 0,
            undated: 0,
            systems: Vec::new(),
            diagnoses: Vec::new(),
            timeline: Vec::new(),
            not_understood: NotUnderstood::default(),
            omitted: Vec::new(),
        }
    }

    /// Stable, so that each host's diagnoses keep the order of its log.
    pub fn sort(&mut self) {
        self.diagnoses.sort_by_cached_key(|diagnosis| (Reverse(diagnosis.severity), diagnosis.host.clone()));
        self.systems.sort_by(|left, right| left.host.cmp(&right.host));
        self.timeline.sort_by(|left, right| (&left.host, &left.path).cmp(&(&right.host, &right.path)));
    }
}

impl NotUnderstood {
    pub const MOST_EXAMPLES: usize = 10;
}

impl Input {
    pub fn new(path: &str) -> Self {
        Input { path: path.to_owned(), bytes: 0, lines: 0, files: None, empty: true, error: None }
    }

    /// It was read to its end, and held no text.
    pub fn was_empty(&self) -> bool {
        self.empty && self.error.is_none()
    }
}
