//! The command line. The doc comments here are the help text and the manual page.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::report::Severity;

const EXAMPLES: &str = "\
Examples:
  dmesg | hcadiag
  hcadiag --format json -o report.json /var/log/messages
  hcadiag explain opcode=168 ret=ffffffffffffffd3

Exit status: 0 done, whatever was found; 1 --fail-on was met; 2 a wrong call, or some input could not be read.";

/// Turns IBM eHCA, POWER hypervisor and InfiniBand errors into plain diagnoses
#[derive(Parser)]
#[command(name = "hcadiag", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub scan: ScanArgs,
    /// Add a site's own messages and rules; may be repeated
    #[arg(long, value_name = "FILE", global = true)]
    pub rules: Vec<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Diagnose logs (the default command)
    Scan(ScanArgs),
    /// Print every decoded event, faults or not, as one JSON object a line
    Events(EventsArgs),
    /// Explain a code in any spelling, a name, a rule id or a pasted line
    Explain {
        /// Such as -45, ffffffffffffffd3, opcode=168, H_R_STATE or ehca/mr-no-resources
        #[arg(required = true, allow_hyphen_values = true, value_name = "WORD")]
        words: Vec<String>,
    },
    /// Print a table: hcalls, statuses, rules and more
    List {
        /// Without it, the tables are named
        table: Option<String>,
    },
    /// Print the JSON Schema of the report
    Schema,
}

#[derive(Args)]
pub struct InputArgs {
    /// Logs to read; none or - is standard input
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The host of lines that name none
    #[arg(long, value_name = "NAME")]
    pub assume_host: Option<String>,
}

#[derive(Args)]
pub struct ScanArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// Leave out a rule's diagnoses; may be repeated
    #[arg(long, value_name = "RULE")]
    pub mute: Vec<String>,
    #[command(flatten)]
    pub report: ReportArgs,
}

#[derive(Args)]
pub struct EventsArgs {
    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(Args)]
pub struct ReportArgs {
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Write to this file in place of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Exit with 1 if a diagnosis reaches this severity
    #[arg(long, value_enum, value_name = "SEVERITY")]
    pub fail_on: Option<Severity>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}
