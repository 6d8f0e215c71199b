//! Decides whose line this is and which of their messages it holds.

use std::cell::LazyCell;

use super::echo::{Blanks, Echoes};
use super::envelope::{self, Envelope};
use super::matcher::{Matcher, follow_literal};
use super::unknown;
use crate::condition::holds;
use crate::field::{Field, Fields, Span};
use crate::line::{Line, Prefix};
use crate::tables::{
    ComponentId, Condition, Lead, List, Message, MessageId, Pattern, Piece, Tables, component, is_separator, lead_of,
    opening_of, pairs_in,
};

/// How many labels such as `eth0: ` may stand before a message.
const MOST_LABELS: usize = 2;

#[derive(Clone, Copy)]
pub struct Found {
    pub component: ComponentId,
    pub message: Option<MessageId>,
    /// The extent of the envelope and the message.
    pub start: usize,
    pub end: usize,
    pub thread: u64,
    pub uptime: Option<i64>,
    /// A label before the message that names a host, as pdsh writes it.
    pub host: Span,
}

pub struct Recogniser {
    tables: &'static Tables,
    echoes: Echoes,
    /// Those of the pattern that was tried last.
    blanks: Blanks,
}

/// The pattern that has matched, and where the match ends.
#[derive(Clone, Copy)]
struct Match {
    entry: &'static Lead,
    end: usize,
}

impl Recogniser {
    pub fn new(tables: &'static Tables) -> Self {
        Recogniser { tables, echoes: Echoes::default(), blanks: Blanks::default() }
    }

    /// Fills `fields`, whose spans point into `text`.
    pub fn recognise(&mut self, text: &str, prefix: &Prefix, fields: &mut Vec<Field>) -> Option<Found> {
        let mut start = prefix.message;
        if let Some(found) = self.recognise_at(text, start, prefix, fields) {
            return Some(found);
        }
        for _ in 0..MOST_LABELS {
            let Some(after) = after_label(text, start) else { break };
            start = after;
            if let Some(found) = self.recognise_at(text, start, prefix, fields) {
                let label = text[prefix.message..start].split(':').next().unwrap_or_default();
                // `Note: ` and `mlx4_core: ` are no hosts.
                let could_be_host = !label.contains('_')
                    && (label.contains(|it: char| it.is_ascii_digit()) || !label.contains(char::is_uppercase));
                let names_host = could_be_host
                    && !prefix.stamp.is_present()
                    && text[prefix.message + label.len()..].starts_with(": ");
                let host = if names_host { Span::within(text.as_bytes(), label.as_bytes()) } else { Span::default() };
                return Some(Found { host, ..found });
            }
        }
        self.recognise_at(text, envelope::search(text, prefix.message)?, prefix, fields)
    }

    pub fn has_envelope(&self, line: &Line, scratch: &mut Vec<Field>) -> bool {
        envelope::open(self.tables, &line.raw, line.prefix.message, &line.prefix, scratch)
            .is_some_and(|envelope| !envelope.may_continue)
    }

    /// Which of `patterns` a detail line of `message` matches.
    pub fn detail(
        &mut self,
        message: &Message,
        patterns: &[Pattern],
        line: &Line,
        fields: &mut Vec<Field>,
    ) -> Option<usize> {
        let envelope = envelope::open(self.tables, &line.raw, line.prefix.message, &line.prefix, fields);
        let body = envelope.filter(|envelope| envelope.component == message.component).map(|envelope| envelope.body);
        let component = message.component;
        let start = body.unwrap_or(line.prefix.message);
        // pdsh puts a host's name before each line.
        [Some(start), after_label(&line.raw, start)].into_iter().flatten().find_map(|start| {
            patterns.iter().position(|&pattern| {
                fields.clear();
                self.matcher(component, &line.raw, fields).pattern(pattern, start).is_some()
            })
        })
    }

    #[inline]
    fn recognise_at(&mut self, text: &str, start: usize, prefix: &Prefix, fields: &mut Vec<Field>) -> Option<Found> {
        self.echoes.recall(text, start, fields).or_else(|| self.match_at(text, start, prefix, fields))
    }

    fn match_at(&mut self, text: &str, start: usize, prefix: &Prefix, fields: &mut Vec<Field>) -> Option<Found> {
        let envelope = envelope::open(self.tables, text, start, prefix, fields);
        let found = |message: Option<MessageId>, component, end| Found {
            component,
            message,
            start,
            end,
            thread: envelope.as_ref().map_or(0, |envelope| envelope.thread),
            uptime: envelope.as_ref().and_then(|envelope| envelope.uptime),
            host: Span::default(),
        };
        // A site's message goes first, so that no later release's can take its place.
        let site = self.tables.component(component::SITE).index;
        let mut starts = [Some(start), envelope.as_ref().map(|envelope| envelope.body)].into_iter().flatten();
        if !site.is_empty()
            && let Some(Match { entry, end }) = starts.find_map(|start| self.best(site, text, start, "", fields))
        {
            return Some(found(Some(entry.message), component::SITE, end));
        }
        if let Some(envelope) = &envelope {
            let (index, function) = (self.tables.component(envelope.component).index, envelope.function.of(text));
            for body in
                std::iter::successors(Some(envelope.body), |&body| after_label(text, body)).take(1 + MOST_LABELS)
            {
                let Some(best) = self.best(index, text, body, function, fields) else { continue };
                let found = found(Some(best.entry.message), envelope.component, best.end);
                if site.is_empty()
                    && body == envelope.body
                    && let Some(settled) = self.settled_at(best, envelope, text)
                {
                    self.echoes.learn(text, found, fields, envelope.cpu, settled, &self.blanks);
                }
                return Some(found);
            }
        }
        if let Some(Match { entry, end }) = self.best(self.tables.bare, text, start, "", fields) {
            return Some(found(Some(entry.message), self.tables.message(entry.message).component, end));
        }
        let Envelope { component, body, is_error, .. } = envelope.filter(|envelope| !envelope.is_narration)?;
        let end = unknown::read(self.tables, component, text, body, is_error, fields)?;
        Some(found(None, component, end))
    }

    /// The pattern that matches the most text. Its fields are added to `fields`.
    fn best(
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

    fn matcher<'a>(&'a mut self, component: ComponentId, text: &'a str, fields: &'a mut Vec<Field>) -> Matcher<'a> {
        self.blanks.clear();
        let (tables, blanks) = (self.tables, &mut self.blanks);
        Matcher { tables, component: tables.component(component), text, fields, blanks }
    }

    /// From where on other numbers in the eHCA driver's line could not have made another pattern the best.
    fn settled_at(&self, best: Match, envelope: &Envelope, text: &str) -> Option<usize> {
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

/// Where the text goes on after a word that ends in a colon, or after a line number.
fn after_label(text: &str, start: usize) -> Option<usize> {
    let rest = &text.as_bytes()[start..];
    let length = rest.iter().position(|&byte| byte == b':' || byte.is_ascii_whitespace())?;
    let (label, after) = rest.split_at(length);
    let is_numbered = || {
        label.iter().all(u8::is_ascii_digit)
            && !label.starts_with(b"0")
            && after.trim_ascii_start().first().is_some_and(u8::is_ascii_alphabetic)
    };
    let after = after.strip_prefix(b":").or_else(|| is_numbered().then_some(after))?.trim_ascii_start();
    (length > 0 && !after.is_empty()).then_some(text.len() - after.len())
}
