//! Lays the copies of one host's log over each other: dmesg, `dmesg -T`, the journal and syslog.
//!
//! The fullest copy is the timeline. Each event of another copy is paired with one of the same text there, by time
//! where it can be. What finds no partner is put in beside its paired neighbours, and so into their boot.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use chrono::{Datelike, TimeDelta, Timelike};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::event::Event;
use crate::line::Prefix;
use crate::tables::kind;
use crate::time::{Known, SECOND, Time, Wall};

/// What two events of the same text must share to be paired.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bond {
    Uptime(i64),
    /// The month, the day and the second.
    Clock(u32, u32, u32),
    /// The timeline's event has no one uptime that could contradict the copy's.
    Loose,
    Any,
    /// The text is that of the last line, for a failure whose start the ring buffer has lost.
    Ending,
}

pub fn merge(mut copies: Vec<Vec<Event>>) -> Vec<Event> {
    copies.sort_by_cached_key(|copy| {
        let clocks = copy.iter().map(|event| (event.time.wall.is_some(), event.time.uptime.is_some())).max();
        Reverse((copy.iter().map(|event| event.count).sum::<u64>(), clocks))
    });
    let mut timeline = copies.into_iter().reduce(overlay).unwrap_or_default();
    timeline.chunk_by_mut(|left, right| left.epoch == right.epoch).for_each(estimate_walls);
    timeline
}

fn overlay(mut timeline: Vec<Event>, mut copy: Vec<Event>) -> Vec<Event> {
    let partners = pair(&mut timeline, &mut copy);
    let fresh_epochs = timeline.iter().map(|event| event.epoch + 1).max().unwrap_or(0)..;
    let paired: Vec<(Event, Option<usize>)> = copy.into_iter().zip(partners).collect();
    // Each with the index of the timeline's event that it goes before.
    let mut extras = Vec::new();
    for (stretch, fresh_epoch) in paired.chunk_by(|left, right| left.0.epoch == right.0.epoch).zip(fresh_epochs) {
        // Every boot has the same banner, so it shows the way only where nothing else does, and not for a crash dump.
        let is_sure = stretch.iter().any(|(event, partner)| partner.is_some() && event.kind != kind::BOOT);
        let guides = |(event, partner): &(Event, Option<usize>)| {
            partner.filter(|_| event.kind != kind::BOOT || !(is_sure || event.path.contains("crash")))
        };
        let Some(mut guide) = stretch.iter().find_map(guides) else {
            let unpaired = stretch.iter().filter(|(event, _)| event.count > 0);
            let place = place_apart(&timeline, &stretch[0].0);
            extras.extend(unpaired.map(|(event, _)| (place, Event { epoch: fresh_epoch, ..event.clone() })));
            continue;
        };
        let mut place = guide;
        for entry in stretch.iter() {
            if let Some(partner) = guides(entry) {
                (guide, place) = (partner, partner + 1);
            }
            if entry.0.count > 0 {
                let event = beside(entry.0.clone(), &timeline[guide]);
                place = settle(&timeline, place, &event);
                extras.push((place, event));
            }
        }
    }
    let own = timeline.into_iter().enumerate().map(|(index, event)| (2 * index + 1, event));
    let mut all: Vec<_> = extras.into_iter().map(|(place, event)| (2 * place, event)).chain(own).collect();
    all.sort_by_key(|&(place, _)| place);
    all.into_iter().map(|(_, event)| event).collect()
}

/// Finds each event's partner, and lowers its count by as much as the timeline has already.
fn pair(timeline: &mut [Event], copy: &mut [Event]) -> Vec<Option<usize>> {
    let mut waiting = FxHashMap::<(u64, Bond), Vec<usize>>::default();
    for (index, event) in timeline.iter().enumerate() {
        let loose = exact_uptime(event).is_none().then_some(Bond::Loose);
        let text = text_of(event, 0);
        let bonds = [event.time.uptime.map(Bond::Uptime), clock(event), loose, Some(Bond::Any)];
        let ending = (event.lines.len() > 1).then(|| (text_of(event, event.lines.len() - 1), Bond::Ending));
        for key in bonds.into_iter().flatten().map(|bond| (text, bond)).chain(ending) {
            waiting.entry(key).or_default().push(index);
        }
    }
    let mut unclaimed: Vec<u64> = timeline.iter().map(|event| event.count).collect();
    let mut partners = vec![None; copy.len()];
    let keys = |(index, event): (usize, &Event)| {
        let text = text_of(event, 0);
        let fallback = if exact_uptime(event).is_some() { Bond::Loose } else { Bond::Any };
        let ending = (index == 0).then(|| (text_of(event, event.lines.len().saturating_sub(1)), Bond::Ending));
        let [uptime, clock, fallback] =
            [event.time.uptime.map(Bond::Uptime), clock(event), Some(fallback)].map(|bond| Some((text, bond?)));
        [uptime, clock, fallback, ending]
    };
    let keys: Vec<_> = copy.iter().enumerate().map(keys).collect();
    for round in 0..4 {
        // From the end, since every copy runs up to the moment when the bundle was made.
        for ((event, keys), found) in copy.iter_mut().zip(&keys).zip(&mut partners).rev() {
            let Some(candidates) = keys[round].and_then(|key| waiting.get_mut(&key)) else { continue };
            while let Some(&partner) = candidates.last().filter(|_| event.count > 0) {
                let shared = event.count.min(unclaimed[partner]);
                (event.count, unclaimed[partner]) = (event.count - shared, unclaimed[partner] - shared);
                if shared > 0 && found.is_none() {
                    *found = Some(partner);
                    enrich(&mut timeline[partner], event);
                }
                candidates.pop_if(|_| unclaimed[partner] == 0);
            }
        }
    }
    partners
}

fn text_of(event: &Event, line: usize) -> u64 {
    let raw = event.line(line);
    FxBuildHasher.hash_one(raw[Prefix::peel(&raw).message..].trim_end_matches([' ', ']']))
}

fn exact_uptime(event: &Event) -> Option<i64> {
    event.time.uptime.filter(|_| event.count == 1)
}

fn clock(event: &Event) -> Option<Bond> {
    event.time.wall.map(|wall| Bond::Clock(wall.at.month(), wall.at.day(), wall.at.num_seconds_from_midnight()))
}

/// Gives an event the lines and the clocks that only its copy has.
fn enrich(event: &mut Event, copy: &Event) {
    if copy.lines.len() > event.lines.len() {
        *event = Event { epoch: event.epoch, time: event.time, count: event.count, last: event.last, ..copy.clone() };
    }
    if event.count == 1 {
        event.time.wall = event.time.wall.or(copy.time.wall);
        event.time.uptime = event.time.uptime.or(copy.time.uptime);
        event.last = event.time;
    }
}

/// Moves an event into the boot of another.
fn beside(event: Event, guide: &Event) -> Event {
    let moved = |time: Time| Time { boot: guide.time.boot, turns: guide.time.turns, ..time };
    Event { epoch: guide.epoch, time: moved(event.time), last: moved(event.last), ..event }
}

/// From `place`, passes the events of the same boot that are known to be on the wrong side of `event`.
fn settle(timeline: &[Event], place: usize, event: &Event) -> usize {
    let gap = |other: &Event| event.time.until(&other.time).filter(|_| other.epoch == event.epoch);
    let earlier = timeline[place..].iter().take_while(|other| gap(other).is_some_and(|gap| gap < 0)).count();
    // Syslog drops the fraction of a second, so only a clear distance moves an event up.
    let later = timeline[..place].iter().rev().take_while(|other| gap(other).is_some_and(|gap| gap > SECOND));
    if earlier > 0 { place + earlier } else { place - later.count() }
}

/// Where a boot goes that the timeline knows nothing of: before the first boot that began later.
fn place_apart(timeline: &[Event], first: &Event) -> usize {
    let begins = |index: usize| index == 0 || timeline[index - 1].epoch != timeline[index].epoch;
    let is_later =
        |other: &Event| first.time.wall.zip(other.time.wall).is_some_and(|(from, to)| from.until(&to, 0) > 0);
    (0..timeline.len()).find(|&index| begins(index) && is_later(&timeline[index])).unwrap_or(timeline.len())
}

/// Lets an event that has only an uptime be compared with one that has only a wall time.
fn estimate_walls(boot: &mut [Event]) {
    let both = |event: &Event| event.time.wall.zip(event.time.uptime);
    let Some(mut known) = boot.iter().find_map(both) else { return };
    for event in boot {
        known = both(event).unwrap_or(known);
        for time in [&mut event.time, &mut event.last] {
            let at =
                time.uptime.and_then(|uptime| known.0.at.checked_add_signed(TimeDelta::microseconds(uptime - known.1)));
            time.wall = time.wall.or(at.map(|at| Wall { at, known: Known::Estimate, ..known.0 }));
        }
    }
}
