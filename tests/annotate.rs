//! `hcadiag annotate`.

mod common;

use common::*;

fn without_notes(annotated: &str) -> String {
    annotated.split_inclusive('\n').filter(|line| !line.starts_with("  => ")).collect()
}

#[test]
fn a_mail_gets_its_answers_under_its_lines() {
    insta::assert_snapshot!(stdout(&["annotate"], sample("ehca/composed-mail.txt")));
}

#[test]
fn taking_the_notes_out_gives_the_log_back() {
    for name in ["ehca/composed-cluster.log", "fabric/healthy-tools.log", "pseries/hpt-resize-syslog.log"] {
        assert_eq!(without_notes(&stdout(&["annotate"], sample(name))), sample(name), "{name}");
    }
}

#[test]
fn line_endings_and_colours_move_no_note() {
    let log = sample("ehca/composed-cluster.log");
    assert_eq!(stdout(&["annotate"], log.replace('\n', "\r")), stdout(&["annotate"], log.as_str()));
    let saved = log.replace("kernel:", "\x1b[1;33mkernel:\x1b[0m").replace('\n', "\r\n");
    assert_eq!(stdout(&["annotate"], saved.trim_end()), stdout(&["annotate"], log));
}

#[test]
fn advice_is_given_once() {
    let annotated = stdout(&["annotate"], sample("ehca/composed-cluster.log"));
    assert_eq!(annotated.matches("=> warning: the work queue").count(), 2);
    assert_eq!(annotated.matches("=> next: polling completions").count(), 1);
}

#[test]
fn control_codes_are_spelt_out_and_unknown_lines_are_marked() {
    let annotated = stdout(&["annotate"], "\x1b]0;x\x07\x1b[2J\nPU0001 EHCA_ERR:ehca_new it broke ret=-44\n");
    assert!(annotated.starts_with("\\u{1b}]0;x\\u{7}\\u{1b}[2J\nPU0001"), "{annotated}");
    assert!(annotated.contains("=> not understood") && annotated.contains("H_NOT_ENOUGH_RESOURCES"), "{annotated}");
}

#[test]
fn a_folder_gives_its_logs_and_a_missing_file_costs_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a", sample("ehca/composed-mail.txt")), ("b", sample("ehca/composed-cluster.log"))] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    std::fs::write(folder.path().join("c"), "nothing of ours\n").unwrap();
    let run = hcadiag().arg("annotate").arg(folder.path()).arg("missing").assert().code(2);
    let annotated = String::from_utf8_lossy(&run.get_output().stdout);
    assert_eq!(annotated.matches("==> ").count(), 2);
    assert!(annotated.contains("ehca/mr-no-resources") && !annotated.contains("nothing of ours"));
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("missing"));
}

#[test]
fn a_log_with_no_event_is_said_to_have_none() {
    let run = hcadiag().arg("annotate").write_stdin("hello\n").assert().success().stdout("hello\n");
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("No eHCA"));
}
