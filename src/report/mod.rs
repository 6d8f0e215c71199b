//! The report, and one module for each form of it. Every form is written from the model alone.

mod build;
mod chart;
mod fleet;
pub mod html;
pub mod markdown;
pub mod merge;
mod model;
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
    serde_json::to_string_pretty(report).expect("the model has only string keys") + "\n"
}

pub fn schema() -> String {
    format!("{:#}\n", schemars::schema_for!(Report).as_value())
}
