//! Joins the reports of separate hosts into the one that a single scan would have given.

use std::collections::{BTreeMap, BTreeSet};

use super::model::*;

#[derive(Default)]
pub struct Merger {
    merged: Option<Report>,
    /// The name of the report that each host was taken from.
    owners: BTreeMap<String, String>,
}

/// Reads every report in `text`, since parallel workers write theirs one after the other.
pub fn read_reports(text: &str) -> (Vec<Report>, Option<String>) {
    let mut reports = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter::<serde_json::Value>() {
        let report =
            value.map_err(|error| format!("not JSON: {error}")).and_then(|value| {
                match value["schema_version"].as_u64() {
                    Some(version) if version == u64::from(SCHEMA_VERSION) => {
                        serde_json::from_value(value).map_err(|error| format!("a damaged report: {error}"))
                    }
                    Some(version) => Err(format!("a report of format {version}, which needs a later hcadiag")),
                    None => Err("not a report of hcadiag".to_owned()),
                }
            });
        match report {
            Ok(report) => reports.push(report),
            Err(reason) => return (reports, Some(format!("{reason}; reports are written with --format json"))),
        }
    }
    let empty = reports.is_empty().then(|| "it is empty".to_owned());
    (reports, empty)
}

impl Merger {
    /// Takes what it can of `report`. The error says what was left out, and why.
    pub fn add(&mut self, name: &str, mut report: Report) -> Result<(), String> {
        let Some(merged) = &mut self.merged else {
            self.owners.extend(hosts(&report).into_iter().map(|host| (host, name.to_owned())));
            self.merged = Some(report);
            return Ok(());
        };
        if merged.options.redacted || report.options.redacted {
            let advice = "merge the plain reports with --redact";
            return Err(format!(
                "left out, because one stand-in means different things in reports that were redacted separately; {advice}"
            ));
        }
        // Without a host, only the very same evidence shows that a log was read twice.
        let is_known = |diagnosis: &Diagnosis| {
            let lines = |diagnosis: &'_ Diagnosis| diagnosis.evidence.first().map(|event| event.lines.clone());
            merged
                .diagnoses
                .iter()
                .any(|known| known.host.is_none() && known.rule == diagnosis.rule && lines(known) == lines(diagnosis))
        };
        if report.diagnoses.iter().filter(|diagnosis| diagnosis.host.is_none()).any(is_known) {
            let advice = "if they are from different machines, scan with --assume-host";
            return Err(format!(
                "left out, because it overlaps an earlier report: both hold the same log lines; {advice}"
            ));
        }

        let (shared, own): (BTreeSet<String>, _) =
            hosts(&report).into_iter().partition(|host| self.owners.contains_key(host));
        let overlap = shared.first().map(|host| {
            let hosts = super::fleet::fold_hosts(shared.iter().map(String::as_str));
            format!(
                "it overlaps {}, so its diagnoses of {hosts} were left out; scan all of a host's logs in one run",
                self.owners[host]
            )
        });
        if !shared.is_empty() && own.is_empty() {
            return overlap.map_or(Ok(()), Err);
        }
        self.owners.extend(own.into_iter().map(|host| (host, name.to_owned())));
        report.keep_hosts(|host| host.is_none_or(|host| !shared.contains(host)));
        merged.append(report);
        overlap.map_or(Ok(()), Err)
    }

    pub fn finish(self) -> Report {
        let fresh = Report::new(Options::default());
        let mut report = Report { tool: fresh.tool.clone(), ..self.merged.unwrap_or(fresh) };
        report.sort();
        report
    }
}

fn hosts(report: &Report) -> BTreeSet<String> {
    let named = report
        .diagnoses
        .iter()
        .map(|diagnosis| &diagnosis.host)
        .chain(report.systems.iter().map(|system| &system.host));
    named.flatten().cloned().collect()
}

impl Report {
    fn keep_hosts(&mut self, wanted: impl Fn(Option<&str>) -> bool) {
        self.diagnoses.retain(|diagnosis| wanted(diagnosis.host.as_deref()));
        self.systems.retain(|system| wanted(system.host.as_deref()));
        self.timeline.retain(|timeline| wanted(timeline.host.as_deref()));
    }

    fn append(&mut self, other: Report) {
        let Report {
            schema_version: _,
            tool: _,
            options,
            inputs,
            events,
            undated,
            systems,
            diagnoses,
            timeline,
            not_understood,
            omitted,
        } = other;
        // Only what held for every scan holds for the whole.
        if self.options.assume_host != options.assume_host {
            self.options.assume_host = None;
        }
        if self.options != (Options { assume_host: self.options.assume_host.clone(), ..options }) {
            self.options = Options::default();
        }
        self.inputs.extend(inputs);
        self.events = self.events.saturating_add(events);
        self.undated = self.undated.saturating_add(undated);
        self.systems.extend(systems);
        self.diagnoses.extend(diagnoses);
        self.timeline.extend(timeline);
        self.not_understood.count = self.not_understood.count.saturating_add(not_understood.count);
        let room = NotUnderstood::MOST_EXAMPLES.saturating_sub(self.not_understood.examples.len());
        self.not_understood.examples.extend(not_understood.examples.into_iter().take(room));
        for entry in omitted {
            match self.omitted.iter_mut().find(|known| known.reason == entry.reason) {
                Some(known) => known.count = known.count.saturating_add(entry.count),
                None => self.omitted.push(entry),
            }
        }
    }
}
