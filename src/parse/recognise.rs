//! Decides whose line this is and which of their messages it holds.

use super::choose::{Chooser, Match};
use super::echo::Blanks;
use super::envelope::{self, Envelope};
use super::unknown;
use crate::field::{Field, Span};
use crate::line::{Line, Prefix};
use crate::tables::{ComponentId, Message, MessageId, Pattern, Tables, component};

/// How many labels such as `eth0: ` may stand before a message.
const MOST_LABELS: usize = 2;

#[derive(Clone, Copy, Debug)]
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
    chooser: Chooser,
}

impl Recogniser {
    pub fn new(tables: &'static Tables) -> Self {
        Recogniser { tables, chooser: Chooser::new(tables) }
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
                return Some(Found { host: host_in_label(text, prefix), ..found });
            }
        }
        self.recognise_at(text, envelope::search(text, prefix.message)?, prefix, fields)
    }

    /// Whether a line cannot be the rest of a message of ours above it.
    #[inline]
    pub fn stands_alone(&self, line: &Line, scratch: &mut Vec<Field>) -> bool {
        line.prefix.stamp.is_present() || self.has_envelope(line, scratch)
    }

    fn has_envelope(&self, line: &Line, scratch: &mut Vec<Field>) -> bool {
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
        let start = body.unwrap_or(line.prefix.message);
        // pdsh puts a host's name before each line.
        [Some(start), after_label(&line.raw, start)].into_iter().flatten().find_map(|start| {
            patterns.iter().position(|&pattern| {
                fields.clear();
                self.chooser.matcher(message.component, &line.raw, fields).pattern(pattern, start).is_some()
            })
        })
    }

    /// Those of the latest match.
    pub fn blanks(&mut self) -> &mut Blanks {
        &mut self.chooser.blanks
    }

    fn recognise_at(&mut self, text: &str, start: usize, prefix: &Prefix, fields: &mut Vec<Field>) -> Option<Found> {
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
            && let Some(Match { entry, end }) =
                starts.find_map(|start| self.chooser.best(site, text, start, "", fields))
        {
            return Some(found(Some(entry.message), component::SITE, end));
        }
        if let Some(envelope) = &envelope {
            let (index, function) = (self.tables.component(envelope.component).index, envelope.function.of(text));
            let bodies = std::iter::successors(Some(envelope.body), |&body| after_label(text, body));
            for body in bodies.take(1 + MOST_LABELS) {
                let Some(best) = self.chooser.best(index, text, body, function, fields) else { continue };
                let found = found(Some(best.entry.message), envelope.component, best.end);
                if site.is_empty()
                    && body == envelope.body
                    && let Some(settled) = self.chooser.settled_at(best, envelope, text)
                {
                    self.chooser.blanks.confirm(envelope.cpu, settled);
                }
                return Some(found);
            }
        }
        if let Some(Match { entry, end }) = self.chooser.best(self.tables.bare, text, start, "", fields) {
            return Some(found(Some(entry.message), self.tables.message(entry.message).component, end));
        }
        let Envelope { component, body, is_error, .. } = envelope.filter(|envelope| !envelope.is_narration)?;
        let end = unknown::read(self.tables, component, text, body, is_error, fields)?;
        Some(found(None, component, end))
    }
}

/// The label before a message, if it looks like the name that pdsh puts there. `Note: ` and `mlx4_core: ` do not.
fn host_in_label(text: &str, prefix: &Prefix) -> Span {
    let rest = &text[prefix.message..];
    let label = rest.split(':').next().unwrap_or_default();
    let could_be_host = !label.contains(['_', ' ', '\t'])
        && (label.contains(|it: char| it.is_ascii_digit()) || !label.contains(char::is_uppercase));
    let names_host = could_be_host && !prefix.stamp.is_present() && rest[label.len()..].starts_with(": ");
    if names_host { Span::within(text.as_bytes(), label.as_bytes()) } else { Span::default() }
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
