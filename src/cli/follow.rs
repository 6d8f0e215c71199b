//! `--follow`: prints diagnoses while the log is being written.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{mem, process, thread};

use super::args::{Format, ReportArgs};
use super::publish::{earned, publish};
use super::{Outcome, complain, output};
use crate::input::{STANDARD_INPUT, Source, live_text};
use crate::report::changes::{Change, Changes};
use crate::report::{self, Report, text};
use crate::scan::{Diagnoser, Live};
use crate::tables::Tables;

/// The lines of one failure come together, so a report waits for a lull of this length.
const LULL: Duration = Duration::from_millis(150);
/// In a flood it waits no longer than this.
const LONGEST_WAIT: Duration = Duration::from_millis(800);
/// The shell's status for a command that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

enum Arrival {
    Bytes(Vec<u8>),
    /// The end of the input, with its error, or Ctrl-C.
    End(Option<String>),
}

pub fn follow(
    tables: &'static Tables,
    sources: Vec<Source>,
    assumed_host: Option<&str>,
    diagnoser: Diagnoser,
    args: &ReportArgs,
) -> Outcome {
    if !matches!(args.format, Format::Text | Format::Json) && args.output.is_none() {
        return Err("--follow prints text or JSON; add -o FILE to get this format when it ends".to_owned());
    }
    let Some([source]) = <[Source; 1]>::try_from(sources).ok().filter(|[source]| source.named) else {
        return Err("--follow reads one stream, as in `tail -qF FILE... | hcadiag --follow`".to_owned());
    };
    if source.size.is_some() {
        complain("--follow stops at the end of a file; to wait for more, use `tail -n +1 -F FILE | hcadiag --follow`");
    }
    let mut live = Live::new(tables, &source.name, assumed_host, diagnoser);
    let arrivals = listen(source).map_err(|error| format!("cannot follow: {error}"))?;
    let mut printer = Printer { as_json: args.format == Format::Json, changes: Changes::default(), unknown_shown: 0 };
    // When the first and the latest of the bytes came that no report has seen.
    let mut unseen: Option<(Instant, Instant)> = None;
    let error = loop {
        let due = unseen.map(|(first, latest)| (first + LONGEST_WAIT).min(latest + LULL)).or(printer.changes.due());
        let wait = due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
        if wait.is_zero() {
            unseen = None;
            let report = live.so_far();
            if !printer.print(&report, false)? {
                return Ok(earned(&report, args));
            }
            continue;
        }
        match arrivals.recv_timeout(wait) {
            Ok(Arrival::Bytes(bytes)) => {
                live.push(&bytes);
                let now = Instant::now();
                unseen = Some((unseen.map_or(now, |(first, _)| first), now));
            }
            Ok(Arrival::End(error)) => break error,
            Err(RecvTimeoutError::Disconnected) => break None,
            Err(RecvTimeoutError::Timeout) => {}
        }
    };
    let report = live.finish(error);
    printer.conclude(&report)?;
    if args.output.is_some() { publish(tables, report, args) } else { Ok(earned(&report, args)) }
}

fn listen(source: Source) -> io::Result<Receiver<Arrival>> {
    let (sender, arrivals) = mpsc::sync_channel(16);
    let (on_signal, mut asked_before) = (sender.clone(), false);
    let stop = move || {
        if mem::replace(&mut asked_before, true) {
            process::exit(INTERRUPTED);
        }
        // On a thread of its own, so that a second Ctrl-C is heard while the queue is full.
        let on_signal = on_signal.clone();
        thread::spawn(move || on_signal.send(Arrival::End(None)));
    };
    ctrlc::set_handler(stop).map_err(io::Error::other)?;
    let read = move || sender.send(Arrival::End(forward(&source, &sender).err().map(|error| error.to_string())));
    thread::Builder::new().spawn(read).map(|_| arrivals)
}

fn forward(source: &Source, sender: &SyncSender<Arrival>) -> io::Result<()> {
    let mut text = if source.name == STANDARD_INPUT {
        live_text(io::stdin().lock())
    } else {
        live_text(File::open(&source.path)?)
    }?;
    let mut buffer = vec![0; 64 * 1024];
    loop {
        match text.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(read) => sender.send(Arrival::Bytes(buffer[..read].to_vec())).map_err(io::Error::other)?,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

struct Printer {
    as_json: bool,
    changes: Changes,
    unknown_shown: usize,
}

impl Printer {
    /// Tells whether anyone still reads the output.
    fn print(&mut self, report: &Report, is_last: bool) -> Outcome<bool> {
        for event in report.not_understood.examples.iter().skip(self.unknown_shown) {
            if let Some(line) = event.lines.first() {
                complain(format!("not understood: {}: {}", line.place(), line.raw));
            }
            self.unknown_shown += 1;
        }
        let changes = self.changes.next(&report.diagnoses, Instant::now(), is_last);
        let spell = |change: &Change| if self.as_json { report::to_json_line(change) } else { change.text() };
        let written = anstream::stdout().lock().write_all(changes.iter().map(spell).collect::<String>().as_bytes());
        let is_read = written.is_ok();
        output::written(written).map(|()| is_read)
    }

    fn conclude(mut self, report: &Report) -> Outcome<()> {
        self.print(report, true)?;
        if self.as_json {
            // Standard output holds nothing but diagnoses.
            let _ = anstream::stderr().write_all(text::recap(report).as_bytes());
            return Ok(());
        }
        output::print(&text::recap(report))
    }
}
