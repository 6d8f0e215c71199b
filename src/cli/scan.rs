//! The commands that read logs: the scan and `events`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use super::args::{EventsArgs, FilterArgs, Format, InputArgs, ReportArgs, ScanArgs};
use super::follow::follow;
use super::progress::{self, Shown};
use super::{Outcome, Status, complain, output};
use crate::explain::suggestion;
use crate::input::{Source, sources};
use crate::report::redact::{Redactor, Sightings};
use crate::report::wording::input_name;
use crate::report::{self, Input, Options, Report};
use crate::scan::{Diagnoser, STANDARD_INPUT, Scan};
use crate::selection::Selection;
use crate::tables::Tables;

const NO_INPUT: &str = "\
no log given. Pipe one in, or name it:
  dmesg | hcadiag
  hcadiag /var/log/messages
  hcadiag explain ffffffffffffffd3
To paste a log, run `hcadiag -` and end with Ctrl-D. `hcadiag --help` has more.";

pub fn scan(tables: &'static Tables, args: ScanArgs) -> Outcome {
    let mut sources = sources(&paths(&args.input.paths)?);
    output::spare_inputs(args.report.output.as_deref(), &mut sources)?;
    let selection = selection(&args.input, args.filter, muted(tables, args.mute)?)?;
    let mut diagnoser = Diagnoser::new(tables, selection);
    if args.follow {
        return follow(tables, sources, args.input.assume_host.as_deref(), diagnoser, &args.report);
    }
    let mut seen = Sightings::default();
    let mut scan = Scan::new(tables, args.input.assume_host, |event| {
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

pub fn events(tables: &'static Tables, args: EventsArgs) -> Outcome {
    let mut sources = sources(&paths(&args.input.paths)?);
    output::spare_inputs(None, &mut sources)?;
    let selection = selection(&args.input, args.filter, Vec::new())?;
    let mut out = BufWriter::new(io::stdout());
    let mut write = |event: &report::Event| {
        if let Err(error) = out.write_all(report::to_json_line(event).as_bytes()) {
            // The input may be endless, so a closed pipe must end the run here.
            std::process::exit(output::written(Err(error)).map_or_else(complain, |()| Status::Done) as i32);
        }
    };
    let mut held = Vec::new();
    let mut scan = Scan::new(tables, args.input.assume_host, |event| match selection.judge(&event).is_wanted() {
        true if args.redact => held.push(report::event(tables, &event)),
        true => write(&report::event(tables, &event)),
        false => {}
    });
    let shown = Shown { bar: !io::stdout().is_terminal(), idle_hint: false };
    progress::while_running(shown, |progress| scan.read_sources(&sources, args.input.threads, progress));
    let account = scan.finish();
    let omitted = account.omitted().collect();
    let mut all = (held, Report { inputs: account.inputs, omitted, ..Report::new(selection.options) });
    if args.redact {
        Redactor::apply(tables, &mut all);
    }
    let (held, account) = all;
    held.iter().for_each(write);
    output::written(out.flush())?;
    for omitted in &account.omitted {
        complain(format!("{} {}", omitted.count, omitted.reason));
    }
    if account.inputs.iter().all(|input| input.empty && input.error.is_none()) {
        complain("the input was empty");
    }
    Ok(unread(&account.inputs))
}

/// Writes the report, and gives the exit status that it earns.
pub fn publish(tables: &Tables, report: Report, args: &ReportArgs) -> Outcome {
    publish_knowing(tables, (report, Sightings::default()), args)
}

fn publish_knowing(tables: &Tables, mut found: (Report, Sightings), args: &ReportArgs) -> Outcome {
    let redactor = args.redact.then(|| Redactor::apply(tables, &mut found));
    let report = &found.0;
    let text = match args.format {
        Format::Text => report::text::render(report),
        Format::Json => report::to_json(report),
        Format::Markdown => report::markdown::render(report),
        Format::Html => report::html::render(report),
    };
    let status = earned(report, args);
    if args.format != Format::Text && report.inputs.iter().all(|input| input.empty && input.error.is_none()) {
        complain(report.verdict());
    }
    output::deliver(&text, args.output.as_deref()).map_err(output::redacted(redactor))?;
    Ok(status)
}

/// The exit status that a report earns. It names each input that could not be read.
pub fn earned(report: &Report, args: &ReportArgs) -> Status {
    let met = args.fail_on.is_some_and(|least| report.diagnoses.iter().any(|diagnosis| diagnosis.severity >= least));
    unread(&report.inputs).max(if met { Status::FailOnMet } else { Status::Done })
}

pub fn paths(given: &[PathBuf]) -> Outcome<Vec<PathBuf>> {
    match (given.is_empty(), io::stdin().is_terminal()) {
        (true, true) => Err(NO_INPUT.to_owned()),
        (true, false) => Ok(vec![STANDARD_INPUT.into()]),
        (false, _) => Ok(given.to_vec()),
    }
}

/// Someone who is pasting into a terminal needs no hint.
fn waits_on_pipe(sources: &[Source]) -> bool {
    sources.iter().any(|source| source.is_stream() && !(source.name == STANDARD_INPUT && io::stdin().is_terminal()))
}

fn selection(input: &InputArgs, filter: FilterArgs, mute: Vec<String>) -> Outcome<Selection> {
    let FilterArgs { host, since, until } = filter;
    Selection::new(Options { assume_host: input.assume_host.clone(), mute, host, since, until, redacted: false })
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

/// Names each input that could not be read.
pub fn unread(inputs: &[Input]) -> Status {
    let errors =
        inputs.iter().filter_map(|input| Some(format!("{}: {}", input_name(&input.path), input.error.as_ref()?)));
    errors.map(complain).max().unwrap_or(Status::Done)
}
