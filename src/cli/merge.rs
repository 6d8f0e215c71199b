//! `hcadiag merge`.

use super::args::MergeArgs;
use super::publish::publish;
use super::{Outcome, read_text, request};
use crate::report::Input;
use crate::report::merge::{Merger, read_reports};
use crate::report::wording::input_name;
use crate::tables::Tables;

pub fn merge(tables: &Tables, args: MergeArgs) -> Outcome {
    request::sources(&args.reports, args.report.output.as_deref())?;
    let mut merger = Merger::default();
    let mut troubles = Vec::new();
    for path in &args.reports {
        let name = path.to_string_lossy();
        let (reports, damage) =
            read_text(path).map_or_else(|error| (Vec::new(), Some(error.to_string())), |text| read_reports(&text));
        let refusals = reports.into_iter().filter_map(|report| merger.add(input_name(&name), report).err());
        troubles.extend(refusals.chain(damage).map(|reason| Input { error: Some(reason), ..Input::new(&name) }));
    }
    let mut report = merger.finish();
    report.inputs.extend(troubles);
    publish(tables, report, &args.report)
}
