//! `hcadiag annotate`.

use std::collections::BTreeSet;

use super::args::AnnotateArgs;
use super::publish::unread;
use super::{Outcome, complain, output, request};
use crate::input::{Content, Progress};
use crate::report::annotate::{Log, render};
use crate::report::redact::Redactor;
use crate::report::{self, Input, Options};
use crate::scan::{Diagnoser, Order, Scan};
use crate::selection::Selection;
use crate::tables::Tables;

pub fn annotate(tables: &'static Tables, args: AnnotateArgs) -> Outcome {
    let sources = request::sources(&args.paths, args.output.as_deref())?;
    let options = Options { assume_host: args.assume_host.clone(), ..Options::default() };
    let mut diagnoser = Diagnoser::new(tables, Selection::new(options)?);
    let (mut logs, mut events, mut troubles) = (Vec::new(), Vec::new(), Vec::new());
    let mut scan = Scan::new(tables, args.assume_host, Order::AsLogged, |event| {
        events.push(report::event(tables, &event));
        diagnoser.push(event);
    });
    for source in &sources {
        source.visit(&Progress::default(), &mut |path, content| {
            let error = match content {
                Content::Text(reader) => {
                    let mut bytes = Vec::new();
                    let outcome = reader.read_to_end(&mut bytes);
                    // Lines that end in a bare CR would all have the same number.
                    if !bytes.contains(&b'\n') {
                        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
                    }
                    scan.read(path, &bytes[..]);
                    logs.push(Log::new(path, &bytes));
                    outcome.err().map(|error| error.to_string())
                }
                Content::Skipped(skip) => {
                    (source.named && path == source.name).then(|| format!("skipped as {}", skip.what()))
                }
                Content::Failed(error) => Some(error),
            };
            troubles.extend(error.map(|error| Input { error: Some(error), ..Input::new(path) }));
        });
    }
    let mut report = scan.finish().into_report(diagnoser);
    report.inputs.extend(troubles);

    // A folder or an archive holds much else, so of its files only those with an event are written.
    let named = sources.iter().filter(|source| source.named).map(|source| &source.name);
    let wanted: BTreeSet<_> =
        named.chain(events.iter().flat_map(|event| &event.lines).map(|line| &line.path)).collect();
    logs.retain(|log| wanted.contains(&log.path));

    let mut all = (report, (events, logs));
    let redactor = args.redact.then(|| Redactor::apply(tables, &mut all));
    let (report, (events, logs)) = all;
    if events.is_empty() {
        complain(report.verdict());
    }
    let status = unread(&report.inputs);
    output::deliver(&render(&logs, &events, &report), args.output.as_deref()).map_err(output::redacted(redactor))?;
    Ok(status)
}
