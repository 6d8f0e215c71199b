//! Reads a sosreport or supportconfig as the story of one machine, which several of its files tell.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::copies;
use super::facts::Facts;
use super::intake::Held;
use crate::assemble::{Assembler, Order, Place};
use crate::event::Event;
use crate::input::names::{history, host_in_name};
use crate::report::System;
use crate::tables::Tables;

pub struct Bundle {
    /// The events of each host and of the fabric, each event once.
    pub timelines: Vec<Vec<Event>>,
    pub system: Option<System>,
}

/// `files` has the rotations of each log together, oldest first.
pub fn read(tables: &'static Tables, root: &str, files: &[Held], assumed_host: Option<&str>) -> Bundle {
    let mut facts = Facts::default();
    files.iter().filter_map(|file| file.facts.as_deref()).for_each(|found| facts.add(found.clone()));
    let stated = [facts.host.as_deref(), facts.configured_host.as_deref()].into_iter().flatten();
    let host = stated.chain(hosts_in_lines(files)).find(|host| !host.starts_with("localhost"));
    let host = host.or(host_in_name(root)).or(assumed_host);
    let place = Place { history: root.into(), host: host.map(Rc::from), owns_aliases: true, ..Place::default() };

    // `proc/version` reads like a boot, and is none.
    let logs: Vec<&Held> =
        files.iter().filter(|file| file.tally.has_records && !file.path().ends_with("proc/version")).collect();
    let mut by_scope = BTreeMap::<_, Vec<Vec<Event>>>::new();
    for rotations in logs.chunk_by(|left, right| history(left.path()) == history(right.path())) {
        for copy in assemble(tables, &place, rotations) {
            let mut parts = BTreeMap::<_, Vec<Event>>::new();
            for event in copy {
                parts.entry((tables.component(event.component).fabric, event.host.clone())).or_default().push(event);
            }
            parts.into_iter().for_each(|(scope, events)| by_scope.entry(scope).or_default().push(events));
        }
    }
    let has_levels = facts.kernel.is_some() || !facts.drivers.is_empty();
    let host = host.map(str::to_owned);
    Bundle {
        timelines: by_scope.into_values().map(copies::merge).collect(),
        system: has_levels.then(|| System { host, kernel: facts.kernel, drivers: facts.drivers, ..System::default() }),
    }
}

fn hosts_in_lines(files: &[Held]) -> impl Iterator<Item = &str> {
    let batches = files.iter().flat_map(|file| file.sections.iter().flatten());
    let hosts =
        batches.flat_map(|batch| batch.records.iter().map(|record| record.host.of(batch.text_of(&record.contents))));
    hosts.filter(|host| !host.is_empty())
}

/// The events of one log, or of each section. Each gets an assembler of its own, which sees no other's times.
fn assemble(tables: &'static Tables, place: &Place, rotations: &[&Held]) -> Vec<Vec<Event>> {
    let (mut copies, mut events) = (Vec::new(), Vec::new());
    let mut assembler = Assembler::new(tables, Order::AsLogged);
    for file in rotations {
        let mut lines_above = 0;
        for (index, section) in file.sections.iter().enumerate() {
            if index > 0 {
                std::mem::replace(&mut assembler, Assembler::new(tables, Order::AsLogged))
                    .flush(&mut |event| events.push(Rc::unwrap_or_clone(event)));
                copies.push(std::mem::take(&mut events));
            }
            assembler.begin_input(Place { path: file.path().into(), ..place.clone() });
            assembler.skip_lines(lines_above);
            for batch in section {
                assembler.push(batch, &mut |event| events.push(Rc::unwrap_or_clone(event)));
            }
            lines_above += section.iter().map(|batch| batch.newlines).sum::<u64>();
        }
    }
    assembler.flush(&mut |event| events.push(Rc::unwrap_or_clone(event)));
    copies.push(events);
    copies
}
