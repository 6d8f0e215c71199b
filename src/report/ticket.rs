//! What the forms that are sent to someone else add to the diagnoses: levels, decoded fields and what support will want.

use std::fmt;

use super::fleet::Row;
use super::model::*;
use super::wording::{counted, input_name};
use crate::tables::{BUILT_IN, Support};

/// The fields that a reader looks for first.
const LEADING_FIELDS: [&str; 3] = ["call", "status", "errno"];

impl Report {
    /// Fitted to the families of the warnings and errors. Text between backticks is a command or a path.
    pub fn support(&self) -> Vec<&'static str> {
        let faults = || self.diagnoses.iter().filter(|diagnosis| diagnosis.severity > Severity::Info);
        let families = || faults().filter_map(|diagnosis| Some(diagnosis.rule.split_once('/')?.0));
        let applies = |entry: &&Support| families().any(|family| entry.families.contains(&family));
        BUILT_IN.support.iter().filter(applies).flat_map(|entry| entry.asks.iter().copied()).collect()
    }

    /// `Written by hcadiag 0.1.0 from mail.txt.`
    pub fn provenance(&self) -> String {
        let source = match &self.inputs[..] {
            [only] => input_name(&only.path).to_owned(),
            inputs => counted(inputs.len() as u64, "input", "inputs"),
        };
        let redacted = if self.options.redacted { " Names, addresses and keys are stand-ins." } else { "" };
        format!("Written by {} {} from {source}.{redacted}", self.tool.name, self.tool.version)
    }
}

impl Row<'_> {
    /// One host's title can quote its own numbers, so it stands for the row only if all agree.
    pub fn heading(&self) -> String {
        let lead = self.lead();
        match BUILT_IN.rule_named(&lead.rule) {
            _ if self.diagnoses.iter().all(|other| other.title == lead.title) => lead.title.clone(),
            Some(rule) => self.label().replacen(rule.id, rule.about, 1),
            None => self.label(),
        }
    }
}

impl System {
    /// `eHCA 29, mlx4_0 firmware 2.9.1000`
    pub fn levels(&self) -> String {
        let drivers = self.drivers.iter().map(|(name, version)| format!("{name} {version}"));
        let firmware = self.firmware.iter().map(|(name, level)| format!("{name} firmware {level}"));
        drivers.chain(firmware).collect::<Vec<_>>().join(", ")
    }
}

impl NotUnderstood {
    pub fn words(&self) -> String {
        let shown = self.examples.len();
        let shown = if self.count > shown as u64 { format!(" Here are the first {shown}.") } else { String::new() };
        let count = counted(self.count, "line is", "lines are");
        format!("{count} from a known driver or tool, but in no table or cut short.{shown}")
    }
}

impl Event {
    /// The call and its outcome, then the other decoded fields, then the plain ones.
    pub fn fields_by_interest(&self) -> Vec<(&String, &Field)> {
        let mut fields: Vec<_> = self.fields.iter().collect();
        let place = |name: &str| LEADING_FIELDS.iter().position(|&leading| leading == name).unwrap_or(usize::MAX);
        fields.sort_by_key(|(name, field)| (place(name), !field.is_decoded()));
        fields
    }

    /// The fields that say more than the lines do.
    pub fn decoded(&self) -> Vec<(&String, &Field)> {
        self.fields_by_interest().into_iter().filter(|(_, field)| field.is_decoded()).collect()
    }

    /// Whether it is another case of the same thing, and not something related to it.
    pub fn is_like(&self, other: &Event) -> bool {
        let value = |event: &Event, name: &str| event.fields.get(name).map(|field| field.value.clone());
        self.kind == other.kind && ["call", "state"].iter().all(|name| value(self, name) == value(other, name))
    }
}

impl Field {
    /// What to put beside the logged text. Flags and sizes need no second spelling of their number.
    pub fn decoding(&self) -> String {
        match (&self.raw, &self.symbol, &self.meaning) {
            (Some(_), None, Some(meaning)) if self.candidates.is_empty() => meaning.clone(),
            _ => self.to_string(),
        }
    }

    pub fn is_decoded(&self) -> bool {
        let is_named = self.symbol.is_some() && self.symbol != self.raw;
        is_named || self.meaning.is_some() || !self.candidates.is_empty()
    }
}

impl fmt::Display for MarkKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[cfg(test)]
mod tests {
    use crate::tables::BUILT_IN;

    #[test]
    fn every_family_says_what_support_asks_for() {
        for family in BUILT_IN.rules.iter().filter_map(|rule| rule.id.split('/').next()) {
            assert!(BUILT_IN.support.iter().any(|entry| entry.families.contains(&family)), "{family}");
        }
    }
}
