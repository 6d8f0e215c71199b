//! Time as a log gives it: often with no year or zone, sometimes only since boot.

use chrono::{Datelike, NaiveDateTime, Timelike};

/// Durations and uptimes are in microseconds.
pub const SECOND: i64 = 1_000_000;
const DAY: i64 = 86_400 * SECOND;

/// Stands in for a missing year. It is a leap year, so that 29 February can be held.
pub const NO_YEAR: i32 = 2000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wall {
    pub at: NaiveDateTime,
    /// Seconds east of UTC.
    pub offset: Option<i32>,
    pub known: Known,
}

/// How much of a wall time the log states.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Known {
    Everything,
    AllButYear,
    /// No year and no seconds, as in `dmesg -e`.
    Minute,
    TimeOfDay,
    /// Added up from the deltas of `dmesg -e`. Good for order and rough distance, and never shown.
    Estimate,
}

/// What one line's prefix says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stamp {
    pub wall: Option<Wall>,
    pub uptime: Option<i64>,
    /// Time since the line before.
    pub delta: Option<i64>,
}

impl Stamp {
    pub fn is_present(&self) -> bool {
        self.wall.is_some() || self.uptime.is_some() || self.delta.is_some()
    }
}

/// A stamp placed in its host's history.
#[derive(Clone, Copy, Debug, Default)]
pub struct Time {
    pub wall: Option<Wall>,
    pub uptime: Option<i64>,
    /// How many boots the log has shown so far.
    pub boot: u32,
    /// How often the year has turned so far.
    pub turns: i32,
}

/// A time as a plain count, which gives most distances by a subtraction.
#[derive(Clone, Copy)]
pub struct Tick {
    /// Names the boot or the day that `micros` counts from. 0 is none.
    origin: u64,
    micros: i64,
}

impl Tick {
    /// `None` where only `Time::until` can tell.
    #[inline]
    pub fn until(self, later: Tick) -> Option<i64> {
        (self.origin == later.origin && self.origin != 0).then(|| later.micros - self.micros)
    }
}

impl Time {
    #[inline]
    pub fn tick(&self) -> Tick {
        match (self.uptime, self.wall) {
            (Some(micros), _) => Tick { origin: u64::from(self.boot) << 1 | 1, micros },
            (None, Some(wall @ Wall { offset: None, known: Known::Everything | Known::AllButYear, .. })) => {
                let day = (wall.at.year().cast_unsigned() << 9 | wall.at.ordinal()) << 1;
                Tick {
                    origin: u64::from(self.turns.cast_unsigned()) << 32 | u64::from(day),
                    micros: wall.micros_of_day(),
                }
            }
            _ => Tick { origin: 0, micros: 0 },
        }
    }

    /// Microseconds from `self` to `later`, if the two have a clock in common.
    pub fn until(&self, later: &Time) -> Option<i64> {
        match (self.uptime, later.uptime) {
            (Some(from), Some(to)) if self.boot == later.boot => Some(to - from),
            _ => Some(self.wall.as_ref()?.until(later.wall.as_ref()?, later.turns - self.turns)),
        }
    }

    /// How far a distance from this time can be off because the stamp is coarse.
    pub fn slack(&self) -> i64 {
        if self.wall.is_some_and(|wall| matches!(wall.known, Known::Minute | Known::Estimate)) {
            60 * SECOND
        } else {
            0
        }
    }
}

impl Wall {
    #[inline]
    pub fn until(&self, later: &Wall, turns: i32) -> i64 {
        let zones = self.offset.zip(later.offset).map_or(0, |(from, to)| i64::from(from - to) * SECOND);
        let clock = later.micros_of_day() - self.micros_of_day() + zones;
        let same_day = self.at.date() == later.at.date() && turns == 0 && self.known != Known::TimeOfDay;
        if same_day { clock } else { i64::from(self.days_until(later, turns, clock)) * DAY + clock }
    }

    fn days_until(&self, later: &Wall, turns: i32, clock: i64) -> i32 {
        match (self.known, later.known) {
            (Known::Everything, Known::Everything) => later.at.num_days_from_ce() - self.at.num_days_from_ce(),
            // With no date, a large step back is midnight.
            (Known::TimeOfDay, _) | (_, Known::TimeOfDay) => i32::from(clock < -DAY / 2),
            _ => {
                let leap = [self, later].iter().any(|wall| (wall.at.month(), wall.at.day()) == (2, 29));
                later.day_of_year(leap) - self.day_of_year(leap) + 365 * turns
            }
        }
    }

    fn micros_of_day(&self) -> i64 {
        i64::from(self.at.time().num_seconds_from_midnight()) * SECOND + i64::from(self.at.nanosecond() / 1000)
    }

    fn day_of_year(&self, leap: bool) -> i32 {
        let day = self.at.ordinal().cast_signed();
        if self.at.month() > 2 { day - i32::from(self.at.date().leap_year()) + i32::from(leap) } else { day }
    }
}

/// A duration as prose gives it: `0.4 s`, `55 s`, `12 min`, `3 h 20 min`, `4 days`.
pub fn spell_duration(micros: i64) -> String {
    let seconds = (micros.abs() + SECOND / 2) / SECOND;
    let minutes = (seconds + 30) / 60;
    match seconds {
        _ if micros.abs() < SECOND / 20 => "under a second".to_owned(),
        _ if micros.abs() < SECOND * 19 / 20 => format!("{:.1} s", micros.abs() as f64 / SECOND as f64),
        0..120 => format!("{seconds} s"),
        120..600 if seconds % 60 != 0 => format!("{} min {} s", seconds / 60, seconds % 60),
        120..7200 => format!("{minutes} min"),
        7200..172_800 if minutes % 60 == 0 => format!("{} h", minutes / 60),
        7200..172_800 => format!("{} h {} min", minutes / 60, minutes % 60),
        _ => format!("{} days", seconds / 86_400),
    }
}
