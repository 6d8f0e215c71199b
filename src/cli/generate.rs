//! `hcadiag generate`: the manual page and shell completions, made from the command line's own definition.

use std::io;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::args::{Cli, Generated};
use super::{Outcome, Status, output};

pub fn generate(what: Generated) -> Outcome {
    let mut text = Vec::new();
    let mut completions = |shell| clap_complete::generate(shell, &mut Cli::command(), "hcadiag", &mut text);
    match what {
        Generated::Bash => completions(Shell::Bash),
        Generated::Zsh => completions(Shell::Zsh),
        Generated::Fish => completions(Shell::Fish),
        Generated::Man => manual(&mut text).map_err(|error| error.to_string())?,
    }
    output::print(&String::from_utf8_lossy(&text)).map(|()| Status::Done)
}

/// One page for everything: each command is a section, in place of a page of its own.
fn manual(out: &mut Vec<u8>) -> io::Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let page = Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    // `scan` is the default command, whose options have just been listed.
    for inner in command.get_subcommands().filter(|inner| inner.get_name() != "scan") {
        let (mut section, page) = (Vec::new(), Man::new(inner.clone()));
        page.render_synopsis_section(&mut section)?;
        page.render_description_section(&mut section)?;
        page.render_options_section(&mut section)?;
        out.extend(format!(".SH \"HCADIAG {}\"\n", inner.get_name().to_uppercase()).bytes());
        let body = String::from_utf8_lossy(&section);
        out.extend(
            body.lines()
                .map(|line| if line.starts_with(".SH") { ".PP" } else { line })
                .flat_map(|line| line.bytes().chain([b'\n'])),
        );
    }
    page.render_extra_section(out)
}
