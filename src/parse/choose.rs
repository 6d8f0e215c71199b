//! Chooses among the patterns of an index the one that reads a message best.

use std::cell::LazyCell;

use super::echo::Blanks;
use super::envelope::Envelope;
use super::matcher::{Matcher, follow_literal};
use crate::condition::holds;
use crate::field::{Field, Fields};
use crate::tables::{ComponentId, Condition, Lead, List, Piece, Tables, is_separator, lead_of, opening_of, pairs_in};

pub struct Chooser {
    tables: &'static Tables,
    /// Those of the pattern that was tried last.
    pub blanks: Blanks,
}

/// The pattern that has matched, and where the match ends.
#[derive(Clone, Copy)]
pub struct Match {
    pub entry: &'static Lead,
    pub end: usize,
}

impl Chooser {
    pub fn new(tables: &'static Tables) -> Self {
        Chooser { tables, blanks: Blanks::default() }
    }

    /// The pattern that matches the most text. Its fields are added to `fields`.
    pub fn best(
        &mut self,
        index: List<Lead>,
        text: &str,
        start: usize,
        function: &str,
        fields: &mut Vec<Field>,
    ) -> Option<Match> {
        let opening = opening_of(&text.as_bytes()[start..]);
        let lead = Some(lead_of(opening)).filter(|&lead| lead != 0);
        let pairs = LazyCell::new(|| pairs_in(&text.as_bytes()[start..]));
        let could_match =
            |entry: &&Lead| opening & entry.mask == entry.opening && (entry.pairs == 0 || entry.pairs & !*pairs == 0);
        let base = fields.len();
        let mut best: Option<Match> = None;
        for entry in lead.into_iter().chain([0]).flat_map(|lead| with_lead(index, lead)).filter(could_match) {
            let message = self.tables.message(entry.message);
            if !message.is_for(function) {
                continue;
            }
            let kept = fields.len();
            let end = self.matcher(message.component, text, fields).pattern(entry.pattern, start);
            let Some(end) = end.filter(|&end| best.is_none_or(|best| end > best.end)) else {
                fields.truncate(kept);
                continue;
            };
            fields.extend(message.constants.iter().map(Field::from));
            if !holds(&message.when, Fields::new(&fields[kept..], text)) {
                fields.truncate(kept);
                continue;
            }
            fields.drain(base..kept);
            best = Some(Match { entry, end });
            if fills_line(text, end) {
                break;
            }
        }
        best
    }

    pub fn matcher<'a>(&'a mut self, component: ComponentId, text: &'a str, fields: &'a mut Vec<Field>) -> Matcher<'a> {
        self.blanks.clear();
        let (tables, blanks) = (self.tables, &mut self.blanks);
        Matcher { tables, component: tables.component(component), text, fields, blanks }
    }

    /// The offset from which other numbers in the line could not have led to another choice. `None` where no line
    /// may be read as an echo of this one: only the eHCA driver's envelope is known to look at no later number.
    pub fn settled_at(&self, best: Match, envelope: &Envelope, text: &str) -> Option<usize> {
        if envelope.cpu.is_empty() || best.entry.lead == 0 || !fills_line(text, best.end) {
            return None;
        }
        let rivals = with_lead(self.tables.component(envelope.component).index, best.entry.lead)
            .take_while(|&entry| !std::ptr::eq(entry, best.entry))
            .filter(|entry| self.tables.message(entry.message).is_for(envelope.function.of(text)));
        let parting = |rival: &Lead| match rival.pattern[0] {
            Piece::Literal(literal) => follow_literal(literal.as_bytes(), text.as_bytes(), envelope.body).err(),
            _ => None,
        };
        let tests_values =
            !matches!(self.tables.message(best.entry.message).when, Condition::All(List([])) | Condition::Present(_));
        let partings = rivals.map(|rival| parting(rival).map_or(usize::MAX, |at| at + 1));
        Some(if tests_values { usize::MAX } else { partings.fold(envelope.body, usize::max) })
    }
}

fn with_lead(index: List<Lead>, lead: u16) -> impl Iterator<Item = &'static Lead> {
    let first = if lead == 0 { 0 } else { index.partition_point(|entry| entry.lead < lead) };
    index.0[first..].iter().take_while(move |entry| entry.lead == lead)
}

/// Whether a match that ends at `end` leaves nothing unread.
pub fn fills_line(text: &str, end: usize) -> bool {
    text.bytes().skip(end).all(is_separator)
}
