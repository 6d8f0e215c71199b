//! The account of a scan: what was read, what was left out, and what bundles say of their hosts.

use std::collections::BTreeMap;

use super::Diagnoser;
use crate::input::Skip;
use crate::line::LONGEST_LINE;
use crate::line::wrap::MOST_CONTINUATIONS;
use crate::parse::Batch;
use crate::report::wording::input_name;
use crate::report::{Input, Omitted, Report, System};

#[derive(Clone, Default)]
pub struct Account {
    pub inputs: Vec<Input>,
    pub(super) systems: Vec<System>,
    /// Each with a count and the first path that it was met at.
    gaps: BTreeMap<Gap, (u64, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    Skipped(Skip),
    LongLines,
    LongWraps,
    /// With the limit in MiB.
    TooMuchToHold(usize),
}

/// The count of one input while it is read.
#[derive(Clone)]
pub(super) struct Tally {
    pub input: Input,
    pub has_records: bool,
    long_lines: u64,
    long_wraps: u64,
    last_line_is_open: bool,
}

impl Tally {
    pub fn new(path: &str) -> Self {
        Tally { input: Input::new(path), has_records: false, long_lines: 0, long_wraps: 0, last_line_is_open: false }
    }

    pub fn add(&mut self, batch: &Batch, long_lines: u64) {
        self.input.bytes += batch.bytes;
        self.input.lines += batch.newlines;
        self.input.empty &= !batch.has_text;
        self.has_records |= !batch.records.is_empty();
        self.long_lines += long_lines;
        self.long_wraps += batch.long_wraps;
        self.last_line_is_open = !batch.ends_in_newline;
    }

    pub fn lines(&self) -> u64 {
        self.input.lines + u64::from(self.last_line_is_open)
    }
}

impl Account {
    pub(super) fn note(&mut self, gap: Gap, count: u64, path: &str) {
        if count > 0 {
            self.gaps.entry(gap).or_insert_with(|| (0, input_name(path).to_owned())).0 += count;
        }
    }

    pub(super) fn list(&mut self, tally: Tally) {
        self.note(Gap::LongLines, tally.long_lines, &tally.input.path);
        self.note(Gap::LongWraps, tally.long_wraps, &tally.input.path);
        self.inputs.push(Input { lines: tally.lines(), ..tally.input });
    }

    /// One entry for all the files of an archive or bundle that hold nothing of ours.
    pub(super) fn list_together(&mut self, path: &str, tallies: Vec<Tally>) {
        let mut sum = Input { files: Some(0), ..Input::new(path) };
        for tally in tallies.iter().filter(|tally| !tally.input.empty) {
            self.note(Gap::LongLines, tally.long_lines, &tally.input.path);
            (sum.bytes, sum.lines) = (sum.bytes + tally.input.bytes, sum.lines + tally.lines());
            (sum.files, sum.empty) = (sum.files.map(|files| files + 1), false);
        }
        self.inputs.extend((!sum.empty).then_some(sum));
    }

    pub fn omitted(&self) -> impl Iterator<Item = Omitted> {
        self.gaps.iter().map(|(&gap, (count, path))| {
            let pick = |one, many| if *count == 1 { one } else { many };
            let reason = match gap {
                Gap::Skipped(skip) => {
                    let remedy = skip.remedy(path).map(|remedy| format!("; {remedy}")).unwrap_or_default();
                    format!(
                        "{} skipped as {}{} {path}{remedy}",
                        pick("file", "files"),
                        skip.what(),
                        pick(":", ", such as")
                    )
                }
                Gap::LongLines => {
                    let limit = LONGEST_LINE / 1024;
                    format!(
                        "{} cut at the length limit of {limit} KiB, {} {path}",
                        pick("line", "lines"),
                        pick("in", "the first in")
                    )
                }
                Gap::LongWraps => format!(
                    "{} cut at the limit of {MOST_CONTINUATIONS} continuation lines, {} {path}",
                    pick("wrapped message", "wrapped messages"),
                    pick("in", "the first in")
                ),
                Gap::TooMuchToHold(limit) => format!(
                    "{} past the limit of {limit} MiB of held messages, so rotated files in {path} may have been read \
                     out of order and copies counted twice; scan its logs one at a time",
                    pick("archive or bundle", "archives or bundles")
                ),
            };
            Omitted { reason, count: *count }
        })
    }

    pub fn into_report(mut self, diagnoser: Diagnoser) -> Report {
        self.systems.retain(|system| diagnoser.wants_host(system.host.as_deref()));
        let mut report = diagnoser.into_report(std::mem::take(&mut self.inputs));
        report.omitted.extend(self.omitted());
        for stated in self.systems {
            match report.systems.iter_mut().find(|known| known.host == stated.host) {
                Some(known) => {
                    known.kernel = stated.kernel.or(known.kernel.take());
                    known.drivers.extend(stated.drivers);
                }
                None => report.systems.push(stated),
            }
        }
        report.sort();
        report
    }
}
