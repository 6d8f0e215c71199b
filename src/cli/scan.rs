//! `hcadiag scan`, the default command.

use std::io::{self, IsTerminal};

use super::args::ScanArgs;
use super::follow::follow;
use super::progress::{self, Shown};
use super::publish::publish_knowing;
use super::{Outcome, request};
use crate::explain::suggestion;
use crate::input::{STANDARD_INPUT, Source};
use crate::report::redact::Sightings;
use crate::scan::{Diagnoser, Order, Scan};
use crate::tables::Tables;

pub fn scan(tables: &'static Tables, args: ScanArgs) -> Outcome {
    let sources = request::sources(&args.input.paths, args.report.output.as_deref())?;
    let selection = request::selection(&args.input, args.filter, muted(tables, args.mute)?)?;
    let mut diagnoser = Diagnoser::new(tables, selection);
    if args.follow {
        return follow(tables, sources, args.input.assume_host.as_deref(), diagnoser, &args.report);
    }
    let mut seen = Sightings::default();
    let mut scan = Scan::new(tables, args.input.assume_host, Order::ByHost, |event| {
        if args.report.redact {
            seen.note(tables, &event);
        }
        diagnoser.push(event);
    });
    let shown = Shown { bar: true, idle_hint: waits_on_pipe(&sources) };
    progress::while_running(shown, |progress| scan.read_sources(&sources, args.input.threads, progress));
    let report = scan.finish().into_report(diagnoser);
    publish_knowing(tables, (report, seen), &args.report)
}

/// Someone who is pasting into a terminal needs no hint.
fn waits_on_pipe(sources: &[Source]) -> bool {
    sources.iter().any(|source| source.is_stream() && !(source.name == STANDARD_INPUT && io::stdin().is_terminal()))
}

fn muted(tables: &Tables, mut ids: Vec<String>) -> Outcome<Vec<String>> {
    if let Some(id) = ids.iter().find(|id| tables.rule_named(id).is_none()) {
        let hint = suggestion(id, tables.rules.iter().map(|rule| rule.id));
        return Err(format!("--mute: there is no rule `{id}` (`hcadiag list rules` names them){hint}"));
    }
    ids.sort();
    ids.dedup();
    Ok(ids)
}
