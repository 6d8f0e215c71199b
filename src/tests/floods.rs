//! The shortcuts for floods change no result.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use regex::Regex;

use super::shapes::{PLAIN, PREFIXES};
use super::{events_in, report_on, seeded};
use crate::input::Chunk;
use crate::parse::{Stored, parse};
use crate::report::{self, to_json_line};
use crate::scan::{self, Diagnoser, Order, Scan};
use crate::selection::Selection;
use crate::tables::{BUILT_IN, Tables, load};

/// A site's message turns echoes off, and this one matches nothing.
static WITHOUT_ECHOES: LazyLock<Tables> = LazyLock::new(|| {
    let file =
        "[[message]]\ncomponent = 'site'\nkind = 'site/none'\npattern = 'never logged'\nexample = 'never logged'";
    load::extend(&BUILT_IN, &[("site.toml".to_owned(), file.to_owned())]).unwrap()
});
static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[= U]([0-9a-f]+)\b").unwrap());

/// Each of the eHCA driver's messages, and failures of several lines.
fn failures() -> Vec<String> {
    let examples = BUILT_IN.messages.iter().map(|message| message.example);
    let triggers = BUILT_IN.rules.iter().map(|rule| rule.trigger);
    let known = examples.chain(triggers).filter(|text| text.contains("PU00")).map(|text| text.trim().to_owned());
    known.collect()
}

/// Any three or fewer lines in a row of the plain log, so that one failure can be the beginning of another.
fn stretches() -> Vec<String> {
    let lines: Vec<_> = PLAIN.lines().collect();
    (1..=3).flat_map(|length| lines.windows(length)).map(|lines| lines.join("\n")).collect()
}

/// A number that is changed wherever it stands, or in one place only.
type Change = (Index, String, bool);

fn changes() -> impl Strategy<Value = Vec<Change>> {
    let digits = "[0-9]{1,2}|[0-9a-f]{1,8}|[0-9a-f]{15,17}|f{8}|0x1|-4|3D|[g =]?";
    prop::collection::vec((any::<Index>(), digits, any::<bool>()), 0..3)
}

fn changed(failure: &str, changes: &[Change]) -> String {
    changes.iter().fold(failure.to_owned(), |mut text, (place, digits, everywhere)| {
        let places: Vec<_> = NUMBER.captures_iter(&text).filter_map(|groups| Some(groups.get(1)?.range())).collect();
        let Some(chosen) = (!places.is_empty()).then(|| place.get(&places)) else { return text };
        let is_meant =
            |other: &&_| *other == chosen || (*everywhere && text[Clone::clone(*other)] == text[chosen.clone()]);
        let meant: Vec<_> = places.iter().rev().filter(is_meant).cloned().collect();
        meant.into_iter().for_each(|place| text.replace_range(place, digits));
        text
    })
}

/// Each line gets other microseconds in its uptime.
fn behind(prefix: &str, text: &str) -> String {
    let lines = text.lines().enumerate();
    lines
        .map(|(index, line)| format!("{}{line}\n", prefix.replace("512.250000", &format!("512.25{index:04}"))))
        .collect()
}

/// Every event with its lines as they were logged and its fields, and the report.
fn everything(tables: &'static Tables, log: &str) -> Vec<String> {
    let events = scan::events_in(tables, log.as_bytes());
    let events = events.iter().map(|event| to_json_line(&report::event(tables, event)));
    events.chain([to_json_line(&scan::report_on(tables, log.as_bytes()))]).collect()
}

fn echoes_in(tables: &'static Tables, log: &str) -> usize {
    let batch = parse(tables, &Chunk { bytes: log.as_bytes(), own: 0..log.len(), offset: 0, is_whole: true }, None);
    batch.records.iter().filter(|record| matches!(batch.stored(&record.contents), Stored::Echo(_))).count()
}

fn registration(cpu: u32, size: u64) -> String {
    format!(
        "PU{cpu:04x} EHCA_ERR:ehca_plpar_hcall9 INPUT -- opcode=160 r4=1 r5=5 r6=4f2a000 r7={size:x} r8=0 r9=c0 r10=0 r11=0 r12=0\n\
         PU{cpu:04x} EHCA_ERR:ehca_plpar_hcall9 OUTPUT -- ret=-44 r4=0 r5=0 r6=0 r7=0 r8=0 r9=0 r10=0 r11=0 r12=0\n"
    )
}

#[test]
fn a_flood_is_read_as_echoes_that_keep_their_own_lines_and_numbers() {
    let flood: String = (0..20).map(|index| registration(index, 4096 << index)).collect();
    for prefix in
        ["", "[  512.250000] ", "Jun 11 09:41:34 lpar7 kernel: ", "Jun 11 09:41:34 n1 kernel: [  512.250000] "]
    {
        let log = behind(prefix, &flood);
        assert!(echoes_in(&BUILT_IN, &log) >= 14, "{prefix}");
        assert_eq!(echoes_in(&WITHOUT_ECHOES, &log), 0);
        let from_windows = log.replace('\n', "\r\n");
        assert_eq!(echoes_in(&BUILT_IN, &from_windows), echoes_in(&BUILT_IN, &log));

        let events = events_in(&log);
        let lines: Vec<_> = events.iter().flat_map(|event| &event.lines).map(|line| (line.line, &*line.raw)).collect();
        assert_eq!(lines, (1..).zip(log.lines()).collect::<Vec<_>>());
        let length = &events[17].fields["length"];
        assert_eq!((length.raw.as_deref(), length.meaning.as_deref()), (Some("20000000"), Some("512 MiB")));
    }
}

#[test]
fn a_failure_that_is_longer_than_its_model_is_learnt_anew() {
    let longer = registration(1, 4096) + "PU0001 EHCA_ERR:ehca_reg_mr hipz_alloc_mr failed, h_ret=-44 hca_hndl=1\n";
    let log = registration(1, 4096).repeat(8) + &longer.repeat(20);
    let batch = parse(&BUILT_IN, &Chunk { bytes: log.as_bytes(), own: 0..log.len(), offset: 0, is_whole: true }, None);
    assert!(batch.records.iter().rev().take(15).all(|record| record.messages() == 3));
    assert_eq!(events_in(&log).iter().filter(|event| event.lines.len() == 3).count(), 20);
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn an_echo_is_read_as_the_long_way_would(
        failures in prop::collection::vec(prop_oneof![select(failures()), select(stretches())], 1..3),
        prefixes in prop::collection::vec(select(PREFIXES), 2),
        flood in prop::collection::vec((any::<Index>(), changes(), 0..8), 4..12),
        ending in select(&["\n", "\n", "\n", " \n", "\r\n"][..]),
    ) {
        let unchanged = behind(prefixes[0].0, &failures[0]).repeat(5);
        let varied = flood.iter().map(|(which, changes, roll)| {
            behind(prefixes[usize::from(*roll == 0)].0, &changed(&failures[which.index(failures.len())], changes))
        });
        let log = (unchanged + &varied.collect::<String>()).replace('\n', ending);
        prop_assert_eq!(everything(&BUILT_IN, &log), everything(&WITHOUT_ECHOES, &log));
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn taking_events_host_by_host_changes_no_report(
        flood in prop::collection::vec((select(failures()), select(&["", "n1", "n2", "n3"][..]), any::<bool>()), 1..60),
    ) {
        let lines = flood.iter().enumerate().map(|(second, (failure, host, is_known))| {
            let unknown = format!("PU0001 EHCA_ERR:ehca_novel something odd, number {second}");
            behind(&format!("Jun 11 09:41:{second:02} {host} kernel: "), if *is_known { failure } else { &unknown })
        });
        let log: String = lines.collect();
        let mut diagnoser = Diagnoser::new(&BUILT_IN, Selection::default());
        let mut scan = Scan::new(&BUILT_IN, None, Order::AsLogged, |event| diagnoser.push(event));
        scan.read("-", log.as_bytes());
        prop_assert_eq!(to_json_line(&scan.finish().into_report(diagnoser)), to_json_line(&report_on(&log)));
    }
}
