//! The timeline, and the reports in Markdown and HTML.

mod common;

use common::*;
use serde_json::Value;

fn marks(timeline: &Value) -> Vec<(&str, &str)> {
    let marks = timeline["marks"].as_array().unwrap().iter();
    marks.map(|mark| (mark["kind"].as_str().unwrap(), mark["text"].as_str().unwrap())).collect()
}

#[test]
fn a_timeline_has_a_hosts_changes_and_failures_in_order() {
    let report = report(sample("ehca/composed-cluster.log"));
    assert_eq!(report["timeline"][0]["host"], "lpar01");
    let kinds: Vec<&str> = marks(&report["timeline"][0]).into_iter().map(|(kind, _)| kind).collect();
    assert_eq!(kinds, ["start", "up", "down", "error", "error", "up", "warning"]);
    assert_eq!(
        marks(&report["timeline"][1])[3],
        ("warning", "the last of 18: the work queue of queue pair 44 was full")
    );
}

#[test]
fn a_timeline_shows_a_boot_that_has_no_banner() {
    let port = "PU0000 EHCA_INFO:dispatch_port_event port 1 is active.";
    let report = report(format!("[900.000000] {port}\n[20.000000] {port}\n"));
    assert_eq!(marks(&report["timeline"][0])[1], ("start", "first message after a reboot"));
}

#[test]
fn a_long_timeline_keeps_its_ends_and_counts_the_rest() {
    let line = |second| format!("[{second}.000000] PU0000 EHCA_INFO:dispatch_port_event port 1 is active.\n");
    let report = report((1..=1000).map(line).collect::<String>());
    let timeline = &report["timeline"][0];
    assert_eq!(marks(timeline).len(), 33);
    assert_eq!(marks(timeline)[8], ("gap", "968 further changes are not shown"));
    assert_eq!(timeline["marks"][32]["time"]["uptime"], 1000.0);
}
