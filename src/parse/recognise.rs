//! Decides whose line this is and which of their messages it holds.

use std::cell::LazyCell;

use super::envelope::{self, Envelope};
use super::matcher::Matcher;
use super::unknown;
use crate::condition::holds;
use crate::field::{Field, Fields, Span};
use crate::line::{Line, Prefix};
use crate::tables::{
    ComponentId, Lead, List, Message, MessageId, Pattern, Tables, component, is_separator, lead_of, opening_of,
    pairs_in,
};

/// How many labels such as `eth0: ` may stand before a message.
const MOST_LABELS: usize = 2;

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
    pub tables: &'static Tables,
}

impl Recogniser {
    /// Fills `fields`, whose spans point into `text`.
    pub fn recognise(&self, text: &str, prefix: &Prefix, fields: &mut Vec<Field>) -> Option<Found> {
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
        &self,
        message: &Message,
        patterns: &[Pattern],
        line: &Line,
        fields: &mut Vec<Field>,
    ) -> Option<usize> {
        let envelope = envelope::open(self.tables, &line.raw, line.prefix.message, &line.prefix, fields);
        let body = envelope.filter(|envelope| envelope.component == message.component).map(|envelope| envelope.body);
        let component = self.tables.component(message.component);
        let start = body.unwrap_or(line.prefix.message);
        // pdsh puts a host's name before each line.
        [Some(start), after_label(&line.raw, start)].into_iter().flatten().find_map(|start| {
            patterns.iter().position(|&pattern| {
                fields.clear();
                Matcher { tables: self.tables, component, text: &line.raw, fields }.pattern(pattern, start).is_some()
            })
        })
    }

    fn recognise_at(&self, text: &str, start: usize, prefix: &Prefix, fields: &mut Vec<Field>) -> Option<Found> {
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
            && let Some((message, end)) = starts.find_map(|start| self.best(site, text, start, "", fields))
        {
            return Some(found(Some(message), component::SITE, end));
        }
        if let Some(envelope) = &envelope {
            let index = self.tables.component(envelope.component).index;
            let mut bodies =
                std::iter::successors(Some(envelope.body), |&body| after_label(text, body)).take(1 + MOST_LABELS);
            let function = envelope.function.of(text);
            if let Some((message, end)) = bodies.find_map(|body| self.best(index, text, body, function, fields)) {
                return Some(found(Some(message), envelope.component, end));
            }
        }
        if let Some((message, end)) = self.best(self.tables.bare, text, start, "", fields) {
            return Some(found(Some(message), self.tables.message(message).component, end));
        }
        let Envelope { component, body, is_error, .. } = envelope.filter(|envelope| !envelope.is_narration)?;
        let end = unknown::read(self.tables, component, text, body, is_error, fields)?;
        Some(found(None, component, end))
    }

    /// The message that matches the most text. Its fields are added to `fields`.
    fn best(
        &self,
        index: List<Lead>,
        text: &str,
        start: usize,
        function: &str,
        fields: &mut Vec<Field>,
    ) -> Option<(MessageId, usize)> {
        let with_lead = |lead: u16| {
            let first = if lead == 0 { 0 } else { index.partition_point(|entry| entry.lead < lead) };
            index.0[first..].iter().take_while(move |entry| entry.lead == lead)
        };
        let opening = opening_of(&text.as_bytes()[start..]);
        let lead = Some(lead_of(opening)).filter(|&lead| lead != 0);
        let pairs = LazyCell::new(|| pairs_in(&text.as_bytes()[start..]));
        let could_match =
            |entry: &&Lead| opening & entry.mask == entry.opening && (entry.pairs == 0 || entry.pairs & !*pairs == 0);
        let base = fields.len();
        let mut best: Option<(MessageId, usize)> = None;
        for entry in lead.into_iter().chain([0]).flat_map(with_lead).filter(could_match) {
            let message = self.tables.message(entry.message);
            if !message.functions.is_empty() && !message.functions.contains(&function) {
                continue;
            }
            let kept = fields.len();
            let component = self.tables.component(message.component);
            let end = Matcher { tables: self.tables, component, text, fields }.pattern(entry.pattern, start);
            let Some(end) = end.filter(|&end| best.is_none_or(|(_, best)| end > best)) else {
                fields.truncate(kept);
                continue;
            };
            fields.extend(message.constants.iter().map(Field::from));
            if !holds(&message.when, Fields::new(&fields[kept..], text)) {
                fields.truncate(kept);
                continue;
            }
            if kept > base {
                fields.drain(base..kept);
            }
            best = Some((entry.message, end));
            if text.bytes().skip(end).all(is_separator) {
                break;
            }
        }
        best
    }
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
