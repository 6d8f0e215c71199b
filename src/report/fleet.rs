//! Folds the same diagnosis on many hosts into one row.

use std::collections::{BTreeMap, BTreeSet};

use super::model::{Diagnosis, Report, System, Time};
use super::wording::counted;

const LONGEST_HOST_LIST: usize = 50;
/// Fields whose values differ from machine to machine when the trouble is the same.
const LOCAL_NAMES: [&str; 4] = ["device", "ib_device", "interface", "local_guid"];

/// The diagnoses of one kind. There is at least one.
pub struct Row<'a> {
    pub diagnoses: Vec<&'a Diagnosis>,
}

/// In the report's order.
pub fn rows(report: &Report) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> = Vec::new();
    let mut places = BTreeMap::new();
    for diagnosis in &report.diagnoses {
        let place = *places.entry((&diagnosis.rule, subject(diagnosis))).or_insert(rows.len());
        if place == rows.len() {
            rows.push(Row { diagnoses: Vec::new() });
        }
        rows[place].diagnoses.push(diagnosis);
    }
    rows
}

fn subject(diagnosis: &Diagnosis) -> Vec<(&str, &str)> {
    let shared = diagnosis.group.iter().filter(|(name, _)| !LOCAL_NAMES.contains(&name.as_str()));
    shared.map(|(name, value)| (name.as_str(), value.as_str())).collect()
}

impl<'a> Row<'a> {
    pub fn lead(&self) -> &'a Diagnosis {
        self.diagnoses[0]
    }

    /// The rule, and what sets this row apart from its others.
    pub fn label(&self) -> String {
        let spell = |(name, value): (&str, &str)| {
            if value.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
                format!("{name} {value}")
            } else {
                value.to_owned()
            }
        };
        let subject: Vec<String> = subject(self.lead()).into_iter().map(spell).collect();
        if subject.is_empty() {
            self.lead().rule.clone()
        } else {
            format!("{} ({})", self.lead().rule, subject.join(", "))
        }
    }

    pub fn count(&self) -> u64 {
        self.diagnoses.iter().fold(0, |sum, diagnosis| sum.saturating_add(diagnosis.count))
    }

    pub fn hosts(&self) -> BTreeSet<&'a str> {
        self.diagnoses.iter().filter_map(|diagnosis| diagnosis.host.as_deref()).collect()
    }

    /// The hosts by name where that is short, and else their number.
    pub fn hosts_in_brief(&self) -> String {
        let folded = fold_hosts(self.hosts());
        let named =
            if folded.len() > LONGEST_HOST_LIST { counted(self.hosts().len() as u64, "host", "hosts") } else { folded };
        let some_unnamed = !named.is_empty() && self.diagnoses.iter().any(|diagnosis| diagnosis.host.is_none());
        if some_unnamed { format!("{named} and unnamed") } else { named }
    }

    /// `3 more times on node[02-04]`, for diagnoses that are not written out.
    pub fn as_further(&self) -> String {
        let hosts = if self.hosts().is_empty() { String::new() } else { format!(" on {}", fold_hosts(self.hosts())) };
        counted(self.count(), "more time", "more times") + &hosts
    }

    /// The earliest and the latest time. Uptimes of different machines do not compare, so several need wall times.
    pub fn span(&self) -> Option<(&'a Time, &'a Time)> {
        if let [only] = self.diagnoses[..] {
            return Some((&only.first, &only.last));
        }
        // Where a log without years runs over a year's turn, the dates before its start belong to the next year.
        let turned = self.diagnoses.iter().filter(|diagnosis| diagnosis.last.wall < diagnosis.first.wall);
        let start = turned.filter_map(|diagnosis| diagnosis.first.wall.as_deref()?.get(..4)).min();
        let order = |time: &&'a Time| (time.wall.as_deref() < start, &time.wall);
        let times = || {
            self.diagnoses
                .iter()
                .flat_map(|diagnosis| [&diagnosis.first, &diagnosis.last])
                .filter(|time| time.wall.is_some())
        };
        times().min_by_key(order).zip(times().max_by_key(order))
    }
}

/// Each distinct set of levels, with the hosts that have it.
pub fn systems(report: &Report) -> Vec<(String, &System)> {
    let mut alike: BTreeMap<_, Vec<&System>> = BTreeMap::new();
    for system in &report.systems {
        alike.entry((&system.kernel, &system.drivers, &system.firmware)).or_default().push(system);
    }
    let hosts = |systems: &[&System]| fold_hosts(systems.iter().filter_map(|system| system.host.as_deref()));
    alike.values().map(|systems| (hosts(systems), systems[0])).collect()
}

/// `node[01-03,07],login`, as ClusterShell and pdsh read it.
pub fn fold_hosts<'a>(hosts: impl IntoIterator<Item = &'a str>) -> String {
    let mut families: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
    for host in hosts {
        let (stem, digits, suffix) = split_at_number(host);
        families.entry((stem, suffix)).or_default().push(digits);
    }
    let mut folded = Vec::new();
    for ((stem, suffix), mut numbers) in families {
        numbers.sort_by_key(|digits| (digits.len(), *digits));
        if numbers[0].is_empty() {
            folded.push(format!("{stem}{suffix}"));
            numbers.remove(0);
        }
        let ranges = numbers.chunk_by(|low, high| follows(low, high)).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run.concat(),
        });
        match numbers[..] {
            [] => {}
            [only] => folded.push(format!("{stem}{only}{suffix}")),
            _ => folded.push(format!("{stem}[{}]{suffix}", ranges.collect::<Vec<_>>().join(","))),
        }
    }
    folded.join(",")
}

/// Around the last number before the domain. A name that is already folded stays whole.
fn split_at_number(host: &str) -> (&str, &str, &str) {
    let name = host.split('.').next().filter(|name| !name.contains('[')).unwrap_or_default();
    let Some(end) = name.rfind(|character: char| character.is_ascii_digit()).map(|last| last + 1) else {
        return (host, "", "");
    };
    let start = name[..end].trim_end_matches(|character: char| character.is_ascii_digit()).len();
    (&host[..start], &host[start..end], &host[end..])
}

fn follows(low: &str, high: &str) -> bool {
    low.parse::<u32>().is_ok_and(|number| format!("{:01$}", u64::from(number) + 1, low.len()) == high)
}

#[cfg(test)]
mod tests {
    use super::fold_hosts;

    #[test]
    fn folds_runs_and_keeps_padding() {
        assert_eq!(fold_hosts(["node02", "node01", "node03", "node07", "login"]), "login,node[01-03,07]");
        assert_eq!(fold_hosts(["n9", "n10", "n", "n1.a.org", "n2.a.org"]), "n,n[9-10],n[1-2].a.org");
        assert_eq!(fold_hosts(["n[1-4]", "r1n1", "r1n2", "r2n1"]), "n[1-4],r1n[1-2],r2n1");
    }
}
