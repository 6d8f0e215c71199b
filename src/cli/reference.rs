//! The commands that read no log: `explain` and `list`.

use super::output::print;
use super::{Outcome, Status, complain};
use crate::explain::{self, list, suggestion};
use crate::input::STANDARD_INPUT;
use crate::report::{self, annotate::Log, redact::Redactor, text::table};
use crate::scan::events_in;
use crate::tables::Tables;

pub fn explain(tables: &'static Tables, mut words: Vec<String>, redact: bool) -> Outcome {
    if redact {
        // The line's events tell which of its words are names.
        let log = Log::new(STANDARD_INPUT, words.join(" ").as_bytes());
        let events = events_in(tables, log.text.as_bytes());
        let mut all = (log, events.iter().map(|event| report::event(tables, event)).collect::<Vec<_>>());
        Redactor::apply(tables, &mut all);
        words = vec![all.0.text];
    }
    let (answers, failures): (Vec<_>, Vec<_>) = explain::explain(tables, &words).into_iter().partition(Result::is_ok);
    if answers.is_empty() && failures.is_empty() {
        return Err("there is nothing to explain; try: hcadiag explain H_R_STATE".to_owned());
    }
    print(&answers.into_iter().flatten().collect::<Vec<_>>().join("\n"))?;
    Ok(failures.into_iter().filter_map(Result::err).map(complain).max().unwrap_or(Status::Done))
}

pub fn list(tables: &Tables, name: Option<&str>) -> Outcome {
    let contents = list::contents(tables);
    let text = match name {
        None => {
            table(&["table", "holds"], contents.iter().map(|&(name, title)| vec![name.into(), title.into()]).collect())
        }
        Some(name) => {
            let listing = list::listing(tables, name).ok_or_else(|| {
                let hint = suggestion(name, contents.iter().map(|&(name, _)| name));
                format!("there is no table `{name}` (`hcadiag list` names them){hint}")
            })?;
            table(listing.header, listing.rows)
        }
    };
    print(&text).map(|()| Status::Done)
}
