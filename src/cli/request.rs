//! Turns the arguments that the commands for logs share into the inputs to read and the events to keep.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::args::{FilterArgs, InputArgs};
use super::{Outcome, output};
use crate::input::{self, STANDARD_INPUT, Source};
use crate::report::Options;
use crate::selection::Selection;

const NO_INPUT: &str = "\
no log given. Pipe one in, or name it:
  dmesg | hcadiag
  hcadiag /var/log/messages
  hcadiag explain ffffffffffffffd3
To paste a log, run `hcadiag -` and end with Ctrl-D. `hcadiag --help` has more.";

/// `output` is the file that the command will write, which must not be among them.
pub fn sources(paths: &[PathBuf], output: Option<&Path>) -> Outcome<Vec<Source>> {
    let mut sources = match paths {
        [] if io::stdin().is_terminal() => return Err(NO_INPUT.to_owned()),
        [] => input::sources(&[STANDARD_INPUT.into()]),
        _ => input::sources(paths),
    };
    output::spare_inputs(output, &mut sources)?;
    Ok(sources)
}

pub fn selection(input: &InputArgs, filter: FilterArgs, mute: Vec<String>) -> Outcome<Selection> {
    let FilterArgs { host, since, until } = filter;
    Selection::new(Options { assume_host: input.assume_host.clone(), mute, host, since, until, redacted: false })
}
