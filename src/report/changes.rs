//! What `--follow` prints: how each report differs from what the reader has been told.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::model::{Diagnosis, Time};
use super::text::{self, paragraph};

/// The wait before a higher count is told doubles each time, between these two.
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    New,
    Updated,
    Repeated,
    Withdrawn,
}

#[derive(Serialize)]
pub struct Change {
    /// A later line with the same id takes this one's place.
    id: String,
    change: Kind,
    /// The rule that the id stood for until now, if that was another.
    #[serde(skip_serializing_if = "Option::is_none")]
    replaces: Option<String>,
    #[serde(flatten)]
    diagnosis: Diagnosis,
}

/// The rule, host and group, and a number for diagnoses that share all three.
type Identity = (String, Option<String>, BTreeMap<String, String>, usize);

struct Told {
    id: String,
    diagnosis: Diagnosis,
    at: Instant,
    pause: Duration,
}

#[derive(Default)]
pub struct Changes {
    told: BTreeMap<Identity, Told>,
    /// How often each id has been given out.
    ids: BTreeMap<String, usize>,
    /// When a count that was held back may be told.
    due: Option<Instant>,
}

impl Changes {
    pub fn due(&self) -> Option<Instant> {
        self.due
    }

    /// In the last report, no count is held back.
    pub fn next(&mut self, diagnoses: &[Diagnosis], now: Instant, is_last: bool) -> Vec<Change> {
        let mut before = std::mem::take(&mut self.told);
        let current: Vec<_> = identify(diagnoses)
            .into_iter()
            .map(|(identity, found)| (before.remove(&identity), identity, found))
            .collect();
        let mut gone: Vec<Told> = before.into_values().collect();
        let mut changes = Vec::new();
        self.due = None;
        for (told, identity, diagnosis) in current {
            // Later evidence has given the same failure another diagnosis.
            let forerunner =
                || gone.iter().position(|told| shares_failure(&told.diagnosis, diagnosis)).map(|at| gone.remove(at));
            let told = told.or_else(forerunner);
            let kind = told.as_ref().map_or(Some(Kind::New), |told| difference(&told.diagnosis, diagnosis));
            let mut told = told.unwrap_or_else(|| Told {
                id: self.new_id(diagnosis),
                diagnosis: diagnosis.clone(),
                at: now,
                pause: SHORTEST_PAUSE,
            });
            let due = told.at + told.pause;
            match kind {
                Some(Kind::Repeated) if now < due && !is_last => {
                    self.due = Some(self.due.map_or(due, |other| other.min(due)))
                }
                Some(change) => {
                    let old = std::mem::replace(&mut told.diagnosis, diagnosis.clone());
                    let replaces = Some(old.rule).filter(|rule| *rule != diagnosis.rule);
                    changes.push(Change { id: told.id.clone(), change, replaces, diagnosis: diagnosis.clone() });
                    let is_stream = change == Kind::Repeated && now < due + told.pause;
                    told.pause = if is_stream { LONGEST_PAUSE.min(2 * told.pause) } else { SHORTEST_PAUSE };
                    told.at = now;
                }
                None => {}
            }
            self.told.insert(identity, told);
        }
        let withdrawn = gone.into_iter().map(|Told { id, diagnosis, .. }| Change {
            id,
            change: Kind::Withdrawn,
            replaces: None,
            diagnosis: Diagnosis { count: 0, ..diagnosis },
        });
        withdrawn.chain(changes).collect()
    }

    /// `rule@host,field=value`. An id outlives its rule, so the same may be asked for again.
    fn new_id(&mut self, diagnosis: &Diagnosis) -> String {
        let mut id = diagnosis.rule.clone();
        id.extend(diagnosis.host.iter().map(|host| format!("@{host}")));
        id.extend(diagnosis.group.iter().map(|(field, value)| format!(",{field}={value}")));
        match *self.ids.entry(id.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => id,
            uses => format!("{id}#{uses}"),
        }
    }
}

fn identify(diagnoses: &[Diagnosis]) -> Vec<(Identity, &Diagnosis)> {
    let mut seen = BTreeMap::new();
    let identities = diagnoses.iter().map(|found| {
        let number = *seen.entry((&found.rule, &found.host, &found.group)).and_modify(|twins| *twins += 1).or_insert(0);
        ((found.rule.clone(), found.host.clone(), found.group.clone(), number), found)
    });
    identities.collect()
}

fn shares_failure(old: &Diagnosis, new: &Diagnosis) -> bool {
    let Some(first) = old.evidence.first().and_then(|event| event.lines.first()) else { return false };
    new.evidence.iter().any(|event| event.lines.contains(first))
}

/// Prose quotes counts and samples, so it counts as changed only where the count has not.
fn difference(old: &Diagnosis, new: &Diagnosis) -> Option<Kind> {
    let reworded = (&old.title, &old.explanation, &old.next_steps) != (&new.title, &new.explanation, &new.next_steps);
    match new.count.cmp(&old.count) {
        _ if (&old.rule, old.severity, old.confidence) != (&new.rule, new.severity, new.confidence) => {
            Some(Kind::Updated)
        }
        std::cmp::Ordering::Greater => Some(Kind::Repeated),
        std::cmp::Ordering::Equal if !reworded => None,
        _ => Some(Kind::Updated),
    }
}

impl Change {
    pub fn text(&self) -> String {
        let Diagnosis { rule, host, title, count, last, .. } = &self.diagnosis;
        let subject = format!("{rule}{}", host.as_ref().map(|host| format!(" on {host}")).unwrap_or_default());
        let heading = |label, words: String| paragraph(&words, label, "  ");
        let latest = |time: &Time| time.words().map(|words| format!(", last at {words}")).unwrap_or_default();
        let full = || text::diagnosis(&self.diagnosis);
        let text = match (self.change, &self.replaces) {
            (Kind::New, _) => full(),
            (Kind::Updated, Some(old)) => {
                heading("update: ", format!("with later lines, this replaces {old}")) + &full()
            }
            (Kind::Updated, None) => heading("update: ", format!("later lines tell more of {subject}")) + &full(),
            (Kind::Repeated, _) => heading("again: ", format!("{subject}, {count} times in all{}", latest(last))),
            (Kind::Withdrawn, _) => heading("withdrawn: ", format!("{subject} ({title}); later lines account for it")),
        };
        text + "\n"
    }
}
