//! Writes a report in the form that was asked for, and works out its exit status.

use super::args::{Format, ReportArgs};
use super::{Outcome, Status, complain, output};
use crate::report::redact::{Redactor, Sightings};
use crate::report::wording::input_name;
use crate::report::{self, Input, Report};
use crate::tables::Tables;

/// Writes the report, and gives the exit status that it earns.
pub fn publish(tables: &Tables, report: Report, args: &ReportArgs) -> Outcome {
    publish_knowing(tables, (report, Sightings::default()), args)
}

/// The sightings are names that the scan met and the report may not show.
pub fn publish_knowing(tables: &Tables, mut found: (Report, Sightings), args: &ReportArgs) -> Outcome {
    let redactor = args.redact.then(|| Redactor::apply(tables, &mut found));
    let report = &found.0;
    let text = match args.format {
        Format::Text => report::text::render(report),
        Format::Json => report::to_json(report),
        Format::Markdown => report::markdown::render(report),
        Format::Html => report::html::render(report),
    };
    let status = earned(report, args);
    if args.format != Format::Text && report.inputs.iter().all(Input::was_empty) {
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

/// Names each input that could not be read.
pub fn unread(inputs: &[Input]) -> Status {
    let errors =
        inputs.iter().filter_map(|input| Some(format!("{}: {}", input_name(&input.path), input.error.as_ref()?)));
    errors.map(complain).max().unwrap_or(Status::Done)
}
