//! `hcadiag events`.

use std::io::{self, BufWriter, IsTerminal, Write};

use super::args::EventsArgs;
use super::progress::{self, Shown};
use super::publish::unread;
use super::{Outcome, Status, complain, output, request};
use crate::report::redact::Redactor;
use crate::report::{self, Input, Report};
use crate::scan::{Order, Scan};
use crate::tables::Tables;

pub fn events(tables: &'static Tables, args: EventsArgs) -> Outcome {
    let sources = request::sources(&args.input.paths, None)?;
    let selection = request::selection(&args.input, args.filter, Vec::new())?;
    let mut out = BufWriter::new(io::stdout());
    let mut write = |event: &report::Event| {
        if let Err(error) = out.write_all(report::to_json_line(event).as_bytes()) {
            // The input may be endless, so a closed pipe must end the run here.
            std::process::exit(output::written(Err(error)).map_or_else(complain, |()| Status::Done) as i32);
        }
    };
    let mut held = Vec::new();
    let mut scan =
        Scan::new(tables, args.input.assume_host, Order::AsLogged, |event| match selection.judge(&event).is_wanted() {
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
    if account.inputs.iter().all(Input::was_empty) {
        complain("the input was empty");
    }
    Ok(unread(&account.inputs))
}
