//! Which events the user asked for, by host and by time.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime};

use crate::event::Event;
use crate::report::Options;
use crate::time::{Known, NO_YEAR, Wall};

const CLOCKS: [&str; 2] = ["%H:%M:%S%.f", "%H:%M"];

#[derive(Clone, Default)]
pub struct Selection {
    pub options: Options,
    hosts: Vec<String>,
    since: Option<Wall>,
    until: Option<Wall>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Wanted,
    /// Wanted, for lack of a date to judge it by.
    Undated,
    OtherHost,
    OtherTime,
}

impl Verdict {
    pub fn is_wanted(self) -> bool {
        matches!(self, Verdict::Wanted | Verdict::Undated)
    }
}

impl Selection {
    pub fn new(options: Options) -> Result<Self, String> {
        let bound = |flag: &str, text: &Option<String>, default_clock| {
            let unreadable = |text| {
                format!(
                    "{flag}: cannot read `{text}`; write it as 2025-06-11, '2025-06-11 09:41', 2025-06-11T09:41:00+02:00 or 'Jun 11 09:41'"
                )
            };
            text.as_ref().map(|text| read_time(text.trim(), default_clock).ok_or_else(|| unreadable(text))).transpose()
        };
        let end_of_day = NaiveTime::from_hms_micro_opt(23, 59, 59, 999_999).unwrap_or_default();
        let (since, until) =
            (bound("--since", &options.since, NaiveTime::MIN)?, bound("--until", &options.until, end_of_day)?);
        if since.zip(until).is_some_and(|(since, until)| since.known == Known::Everything && since.until(&until, 0) < 0)
        {
            return Err("--since is later than --until".to_owned());
        }
        let hosts = options.host.iter().flat_map(|list| split_hosts(list)).map(str::to_lowercase).collect();
        Ok(Selection { options, hosts, since, until })
    }

    pub fn judge(&self, event: &Event) -> Verdict {
        if !self.wants_host(event.host.as_deref()) {
            return Verdict::OtherHost;
        }
        if self.since.is_none() && self.until.is_none() {
            return Verdict::Wanted;
        }
        // `None` where the two cannot be compared.
        let distance = |bound: Option<Wall>, wall: Option<Wall>| match (bound, wall) {
            (None, _) => Some(0),
            (Some(bound), Some(wall)) if is_comparable(&bound, &wall) => Some(bound.until(&wall, 0)),
            _ => None,
        };
        let early = distance(self.since, event.last.wall).map(|distance| distance < 0);
        let late = distance(self.until, event.time.wall).map(|distance| distance > 0);
        // Bounds without a year can run over its turn: from December to January.
        let wraps = self.since.zip(self.until).is_some_and(|(since, until)| since.until(&until, 0) < 0);
        match (early, late) {
            (Some(early), Some(late)) if wraps && early != late => Verdict::Wanted,
            (Some(true), _) | (_, Some(true)) => Verdict::OtherTime,
            (Some(false), Some(false)) => Verdict::Wanted,
            _ => Verdict::Undated,
        }
    }

    /// A short name stands for its qualified forms too.
    pub fn wants_host(&self, host: Option<&str>) -> bool {
        let Some(host) = host.filter(|_| !self.hosts.is_empty()).map(str::to_lowercase) else {
            return self.hosts.is_empty();
        };
        let short = host.split('.').next().unwrap_or_default();
        self.hosts.iter().any(|wanted| *wanted == host || names(wanted, &host) || names(wanted, short))
    }
}

/// A log without years cannot be held against a bound that has one: no year is made up.
fn is_comparable(bound: &Wall, wall: &Wall) -> bool {
    match wall.known {
        Known::Everything => true,
        Known::AllButYear | Known::Minute => bound.known == Known::AllButYear,
        Known::TimeOfDay | Known::Estimate => false,
    }
}

fn read_time(text: &str, default_clock: NaiveTime) -> Option<Wall> {
    if let Ok(zoned) = DateTime::parse_from_str(text, "%+") {
        return Some(Wall {
            at: zoned.naive_local(),
            offset: Some(zoned.offset().local_minus_utc()),
            known: Known::Everything,
        });
    }
    let yearless = format!("{NO_YEAR} {}", text.trim_start_matches("--"));
    let forms = [
        (text, "%Y-%m-%d", Known::Everything),
        (&yearless, "%Y %b %d", Known::AllButYear),
        (&yearless, "%Y %m-%d", Known::AllButYear),
    ];
    forms.into_iter().find_map(|(text, format, known)| {
        let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok().filter(|(date, _)| date.year() >= 1000)?;
        let clock = match rest.trim_start_matches(['T', ' ']) {
            "" => default_clock,
            clock => CLOCKS.iter().find_map(|format| NaiveTime::parse_from_str(clock, format).ok())?,
        };
        Some(Wall { at: NaiveDateTime::new(date, clock), offset: None, known })
    })
}

/// At the commas outside brackets.
fn split_hosts(list: &str) -> impl Iterator<Item = &str> {
    let mut inside = false;
    list.split(move |character| {
        inside = (inside || character == '[') && character != ']';
        character == ',' && !inside
    })
}

/// Whether `wanted`, a name or a folded set such as `node[01-04,07]`, names `host`.
fn names(wanted: &str, host: &str) -> bool {
    let Some((stem, (ranges, suffix))) =
        wanted.split_once('[').and_then(|(stem, rest)| Some((stem, rest.split_once(']')?)))
    else {
        return wanted == host;
    };
    let digits = host.strip_prefix(stem).and_then(|rest| rest.strip_suffix(suffix)).unwrap_or_default();
    let value = |digits: &str| digits.parse::<u64>().ok();
    ranges.split(',').any(|range| {
        let (low, high) = range.split_once('-').unwrap_or((range, range));
        value(digits).is_some() && (value(low)..=value(high)).contains(&value(digits)) && digits.len() >= low.len()
    })
}
