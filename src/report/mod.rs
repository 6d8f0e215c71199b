//! The report, and one module for each form of it. Every form is written from the model alone.

pub mod annotate;
mod build;
pub mod changes;
mod chart;
mod fleet;
pub mod html;
mod layout;
pub mod markdown;
pub mod merge;
mod model;
pub mod redact;
mod systems;
pub mod text;
mod ticket;
mod timeline;
pub mod wording;

pub use build::{diagnoses, event};
pub use model::*;
pub use systems::Systems;
pub use timeline::Timelines;

pub fn to_json(report: &Report) -> String {
    inert_json(serde_json::to_string_pretty(report))
}

/// An event, or anything else of the model, on one line.
pub fn to_json_line(value: &impl serde::Serialize) -> String {
    inert_json(serde_json::to_string(value))
}

/// JSON must escape only the controls below a blank, and a terminal obeys others too.
fn inert_json(json: serde_json::Result<String>) -> String {
    let json = json.expect("the model has only string keys") + "\n";
    if json.is_ascii() && !json.contains('\x7f') {
        return json;
    }
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '\x7f'.. if character.is_control() || wording::reorders(character) => {
                safe += &format!("\\u{:04x}", u32::from(character));
            }
            _ => safe.push(character),
        }
    }
    safe
}

pub fn schema() -> String {
    format!("{:#}\n", schemars::schema_for!(Report).as_value())
}
