//! The report as one page that needs no network and no script. The template escapes every value.

use std::collections::BTreeMap;

use askama::Template;

use super::chart::{self, Chart};
use super::fleet::{self, Row};
use super::model::*;
use super::wording::{inert, input_name};

/// How many diagnoses beyond each row's first carry their evidence, over the whole page.
const MOST_IN_FULL: usize = 128;
/// How many of a row's diagnoses are listed.
const MOST_LISTED: usize = 256;
/// How many rows are written out, and how many are columns of the grid.
const MOST_ROWS: usize = 200;
const MOST_COLUMNS: usize = 24;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    rows: &'a [Row<'a>],
    rows_left_out: usize,
    /// How many of each row's further diagnoses carry their evidence.
    in_full: usize,
    grid: BTreeMap<&'a str, Vec<u64>>,
    charts: Vec<Chart<'a>>,
}

pub fn render(report: &Report) -> String {
    let all = fleet::rows(report);
    let rows = &all[..all.len().min(MOST_ROWS)];
    let page = Page {
        report,
        rows,
        rows_left_out: all.len() - rows.len(),
        in_full: MOST_IN_FULL / rows.len().max(1),
        grid: grid(report, rows),
        charts: chart::charts(&report.timeline),
    };
    let html = page.render().expect("the template's values cannot fail to print");
    html.lines().filter(|line| !line.trim().is_empty()).map(|line| inert(line.trim_start()) + "\n").collect()
}

/// Each host's count for each row. A host with no diagnosis is there too, since that is news in a fleet.
fn grid<'a>(report: &'a Report, rows: &[Row<'a>]) -> BTreeMap<&'a str, Vec<u64>> {
    let columns = rows.len().min(MOST_COLUMNS);
    let hosts = report.timeline.iter().filter_map(|timeline| timeline.host.as_deref());
    let mut grid: BTreeMap<_, _> = hosts.map(|host| (host, vec![0_u64; columns])).collect();
    for (column, row) in rows[..columns].iter().enumerate() {
        for diagnosis in &row.diagnoses {
            let Some(host) = &diagnosis.host else { continue };
            let count = &mut grid.entry(host).or_insert_with(|| vec![0; columns])[column];
            *count = count.saturating_add(diagnosis.count);
        }
    }
    if grid.len() < 2 || grid.values().flatten().all(|&count| count == 0) { BTreeMap::new() } else { grid }
}

impl Page<'_> {
    /// Green is kept for logs that were read whole, understood, and found sound.
    fn tone(&self) -> String {
        let report = self.report;
        let is_sound = report.events > 0 && report.not_understood.count == 0 && report.caveats().is_empty();
        let worst = report.diagnoses.iter().map(|diagnosis| diagnosis.severity).max();
        worst.map_or(if is_sound { "up" } else { "note" }.to_owned(), |severity| severity.to_string())
    }

    fn has_hosts(&self) -> bool {
        self.report.diagnoses.iter().any(|diagnosis| diagnosis.host.is_some())
    }

    fn has_times(&self) -> bool {
        self.report.diagnoses.iter().any(|diagnosis| diagnosis.first.words().is_some())
    }

    /// The rows that some host has, with their places.
    fn columns(&self) -> Vec<(usize, &Row<'_>)> {
        self.rows.iter().enumerate().take(MOST_COLUMNS).filter(|(_, row)| !row.hosts().is_empty()).collect()
    }

    /// A narrow grid is cut into blocks that stand side by side.
    fn grid_blocks(&self) -> Vec<Vec<(&str, &Vec<u64>)>> {
        let hosts: Vec<_> = self.grid.iter().map(|(&host, counts)| (host, counts)).collect();
        let blocks = (MOST_COLUMNS / (self.columns().len() + 3)).clamp(1, hosts.len().div_ceil(16));
        hosts.chunks(hosts.len().div_ceil(blocks)).map(<[_]>::to_vec).collect()
    }

    /// A cell's count, and how deep its colour is, from 1 to 3, against the others of its column.
    fn cell(&self, counts: &[u64], column: &usize) -> Option<(u64, u64)> {
        let count = counts[*column];
        let most = self.rows[*column].diagnoses.iter().map(|diagnosis| diagnosis.count).max().unwrap_or(1);
        (count > 0).then(|| (count, count.saturating_mul(3).div_ceil(most.max(1)).min(3)))
    }
}

/// Text between backticks is code, in the tables' own sentences.
fn code_spans(text: &str) -> impl Iterator<Item = (bool, &str)> {
    [false, true].into_iter().cycle().zip(text.split('`'))
}
