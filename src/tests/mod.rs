//! Tests that need the crate's insides. Those that drive the binary are in `tests/`.

mod entries;
mod floods;
mod reference;
mod shapes;

use proptest::test_runner::{Config, RngSeed};

use crate::report::{self, Report};
use crate::scan;
use crate::tables::BUILT_IN;

/// The same cases in every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2006), failure_persistence: None, ..Config::default() }
}

pub fn report_on(log: &str) -> Report {
    scan::report_on(&BUILT_IN, log.as_bytes())
}

pub fn events_in(log: &str) -> Vec<report::Event> {
    scan::events_in(&BUILT_IN, log.as_bytes()).iter().map(|event| report::event(&BUILT_IN, event)).collect()
}
