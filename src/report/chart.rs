//! Lays timelines out along an axis: by the clock where the logs have one, else by uptime, else in order.

use chrono::{NaiveDate, NaiveTime};

use super::model::{Mark, MarkKind, Time, Timeline};
use super::wording::input_name;
use crate::time::{NO_YEAR, SECOND, spell_duration};

const DAY: f64 = 86_400.0;
const YEAR: f64 = 366.0 * DAY;

/// Timelines that share an axis.
pub struct Chart<'a> {
    pub from: String,
    pub to: String,
    /// How long the axis is, or that it has no scale.
    pub scale: String,
    pub lanes: Vec<Lane<'a>>,
}

pub struct Lane<'a> {
    pub name: &'a str,
    pub stops: Vec<Stop<'a>>,
}

/// Places and widths are percentages of the axis.
pub struct Stop<'a> {
    pub mark: &'a Mark,
    pub place: f64,
    /// How far the outage that begins here lasts.
    pub outage: Option<f64>,
    /// The time since the mark before.
    pub pause: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Axis {
    Dated,
    Yearless,
    /// Uptime or time of day, which says nothing of another host's.
    Own,
    Order,
}

struct Placed<'a> {
    timeline: &'a Timeline,
    axis: Axis,
    seconds: Vec<f64>,
}

pub fn charts(timelines: &[Timeline]) -> Vec<Chart<'_>> {
    let mut groups: Vec<Vec<Placed>> = Vec::new();
    for placed in timelines.iter().filter(|timeline| !timeline.marks.is_empty()).map(place) {
        let is_shared = matches!(placed.axis, Axis::Dated | Axis::Yearless);
        match groups.iter_mut().find(|group| is_shared && group[0].axis == placed.axis) {
            Some(group) => group.push(placed),
            None => groups.push(vec![placed]),
        }
    }
    groups.into_iter().map(chart).collect()
}

fn place(timeline: &Timeline) -> Placed<'_> {
    let times = || timeline.marks.iter().map(|mark| &mark.time);
    let on = |axis| times().map(|time| clock(time).filter(|&(own, _)| own == axis).map(|(_, at)| at)).collect();
    // Boots are laid end to end, since the time between them is not known.
    let uptimes = times().scan((None, 0.0, 0.0), |(boot, base, latest), time| {
        if std::mem::replace(boot, time.boot) != time.boot {
            *base = *latest;
        }
        *latest = *base + time.uptime.unwrap_or(0.0);
        Some(time.uptime.map(|_| *latest))
    });
    let readings: [(Axis, Option<Vec<f64>>); 4] = [
        (Axis::Dated, on(Axis::Dated)),
        (Axis::Yearless, on(Axis::Yearless)),
        (Axis::Own, uptimes.collect()),
        (Axis::Own, on(Axis::Own).filter(|seconds: &Vec<f64>| seconds.is_sorted())),
    ];
    let in_order = || (Axis::Order, (0..timeline.marks.len()).map(|index| index as f64).collect());
    let (axis, seconds) =
        readings.into_iter().find_map(|(axis, seconds)| Some((axis, seconds?))).unwrap_or_else(in_order);
    Placed { timeline, axis, seconds }
}

/// Seconds on the wall clock, as the log shows it.
fn clock(time: &Time) -> Option<(Axis, f64)> {
    let wall = time.wall.as_deref()?;
    let (date, clock) = wall.split_once('T').unwrap_or(("", wall));
    let (clock, _) = NaiveTime::parse_and_remainder(clock, "%H:%M:%S%.f")
        .or_else(|_| NaiveTime::parse_and_remainder(clock, "%H:%M"))
        .ok()?;
    let (axis, date) = match date.strip_prefix('-') {
        _ if date.is_empty() => (Axis::Own, NaiveDate::default()),
        Some(rest) => (Axis::Yearless, format!("{NO_YEAR}{rest}").parse().ok()?),
        None => (Axis::Dated, date.parse().ok()?),
    };
    Some((axis, date.and_time(clock).and_utc().timestamp_micros() as f64 / SECOND as f64))
}

/// Dates without a year lie on a circle, which is cut at its longest silence.
fn unroll(group: &mut [Placed]) {
    let mut all: Vec<f64> = group.iter().flat_map(|placed| placed.seconds.iter().copied()).collect();
    all.sort_by(f64::total_cmp);
    all.push(all[0] + YEAR);
    let silence = all.windows(2).max_by(|left, right| (left[1] - left[0]).total_cmp(&(right[1] - right[0])));
    let cut = silence.map_or(all[0], |pair| pair[1]);
    group.iter_mut().flat_map(|placed| &mut placed.seconds).filter(|at| **at < cut).for_each(|at| *at += YEAR);
}

fn chart(mut group: Vec<Placed>) -> Chart {
    if group[0].axis == Axis::Yearless {
        unroll(&mut group);
    }
    let all = || group.iter().flat_map(|placed| placed.seconds.iter().copied().zip(&placed.timeline.marks));
    let ends = all()
        .min_by(|left, right| left.0.total_cmp(&right.0))
        .zip(all().max_by(|left, right| left.0.total_cmp(&right.0)));
    let ((start, first), (end, last)) = ends.expect("a chart has a timeline, and that has a mark");
    let percent = |at: f64| if end > start { (at - start) / (end - start) * 100.0 } else { 50.0 };
    let scale = match group[0].axis {
        Axis::Order => "in the order of the log".to_owned(),
        Axis::Own if first.time.boot != last.time.boot => "boots laid end to end".to_owned(),
        _ if end > start => duration(end - start),
        _ => String::new(),
    };
    let [from, to] = [first, last].map(|mark| mark.time.words().unwrap_or_default());
    Chart { from, to, scale, lanes: group.iter().map(|placed| lane(placed, percent)).collect() }
}

fn lane<'a>(placed: &Placed<'a>, percent: impl Fn(f64) -> f64) -> Lane<'a> {
    let Placed { timeline, axis, seconds } = placed;
    let marks = &timeline.marks;
    let stop = |(index, mark): (usize, &'a Mark)| {
        let ends_outage =
            |later: &Mark| later.subject == mark.subject || matches!(later.kind, MarkKind::Start | MarkKind::Gap);
        let until = (index + 1..marks.len()).find(|&later| ends_outage(&marks[later])).unwrap_or(marks.len() - 1);
        let is_timed = |&before: &usize| match axis {
            Axis::Order => false,
            Axis::Own => marks[before].time.boot == mark.time.boot,
            Axis::Dated | Axis::Yearless => true,
        };
        let pause = index.checked_sub(1).filter(is_timed).map(|before| seconds[index] - seconds[before]);
        Stop {
            mark,
            place: percent(seconds[index]),
            outage: (mark.kind == MarkKind::Down).then(|| (percent(seconds[until]) - percent(seconds[index])).max(0.0)),
            pause: pause.filter(|&pause| pause >= 0.1).map(duration),
        }
    };
    let name = timeline.host.as_deref().or(timeline.path.as_deref().map(input_name)).unwrap_or("the fabric");
    Lane { name, stops: marks.iter().enumerate().map(stop).collect() }
}

fn duration(seconds: f64) -> String {
    spell_duration((seconds.min(1000.0 * YEAR) * SECOND as f64) as i64)
}

#[cfg(test)]
mod tests {
    use crate::scan::report_on;
    use crate::tables::BUILT_IN;

    #[test]
    fn hosts_share_an_axis_over_the_turn_of_the_year() {
        let line =
            |(stamp, state)| format!("{stamp} kernel: PU0000 EHCA_INFO:dispatch_port_event port 1 is {state}.\n");
        let lines =
            [("Dec 31 23:00:00 n1", "active"), ("Jan  1 00:00:00 n2", "active"), ("Jan  1 03:00:00 n1", "active")];
        let report = report_on(&BUILT_IN, lines.map(line).concat().as_bytes());
        let [chart] = &super::charts(&report.timeline)[..] else { panic!("one chart") };
        assert_eq!((&*chart.from, &*chart.scale, &*chart.to), ("Dec 31 23:00:00", "4 h", "Jan 1 03:00:00"));
        assert_eq!(chart.lanes[1].stops[0].place, 25.0);
    }
}
