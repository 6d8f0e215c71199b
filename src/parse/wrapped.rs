//! Decides which of the lines below a message are its wrapped rest: those that a pattern has a use for.

use super::choose::fills_line;
use super::recognise::Found;
use super::{ChunkParser, Reading, Rewritten};
use crate::line::Prefix;
use crate::line::wrap::{Joined, MOST_CONTINUATIONS, ends_with_last_words};
use crate::tables::{is_separator, key};

/// How lines may have been wrapped.
#[derive(Clone, Copy, PartialEq)]
enum Cut {
    BetweenWords,
    Anywhere,
}

impl ChunkParser<'_> {
    /// A line with a time of its own continues nothing, unless the line above broke off inside its prefix.
    pub(super) fn count_continuations(&mut self, head_is_ours: bool) -> usize {
        let only_prefix = self.lines[0].text().is_empty();
        let mut count = 0;
        while count < MOST_CONTINUATIONS && self.look_at(count + 1).is_some() {
            let next = &self.lines[count + 1];
            let ends = if count == 0 && !head_is_ours {
                next.prefix.stamp.is_present() && !(only_prefix && next.prefix.host.is_empty())
            } else {
                self.recogniser.stands_alone(next, &mut self.trial)
            };
            if ends {
                break;
            }
            count += 1;
        }
        count
    }

    /// The best of `alone` and the readings of the line in hand joined to up to `count` more.
    #[inline(never)]
    pub(super) fn read_wrapped(&mut self, alone: Option<Reading>, count: usize) -> Option<Reading> {
        let lines = &self.lines[..=count];
        let leaves_text = alone.as_ref().is_some_and(|alone| !fills_line(&lines[0].raw, alone.found.end));
        let joins = [(Some(Joined::between_words(lines)), Cut::BetweenWords), (Joined::at_width(lines), Cut::Anywhere)];
        let mut best = alone;
        for (joined, cut) in joins {
            let Some(joined) = joined else { continue };
            let prefix = Prefix::peel(&joined.text);
            let Some(found) = self.recogniser.recognise(&joined.text, &prefix, &mut self.trial) else { continue };
            let starts_here = joined.lines_up_to(found.start + 1) == 1
                || (prefix.stamp.is_present() && found.start == prefix.message);
            if starts_here && self.gains(&joined, cut, &found, best.as_ref(), leaves_text) {
                std::mem::swap(&mut self.fields, &mut self.trial);
                let lines = joined.lines_up_to(found.end)
                    + usize::from(cut == Cut::BetweenWords && self.finish_name(&joined, &found, count));
                best =
                    Some(Reading { found, rewritten: Some(Box::new(Rewritten { text: joined.text, prefix })), lines });
            }
        }
        best
    }

    /// Whether `found`, whose fields are in `trial`, is better than `best`.
    fn gains(&self, joined: &Joined, cut: Cut, found: &Found, best: Option<&Reading>, leaves_text: bool) -> bool {
        let read_before = best.map_or((0, 0), |best| (best.lines, self.fields.len()));
        let reads_more = (joined.lines_up_to(found.end), self.trial.len()) > read_before;
        match (found.message, best.and_then(|best| best.found.message)) {
            (Some(_), None) => true,
            (None, before) => before.is_none() && cut == Cut::BetweenWords && reads_more,
            _ if cut == Cut::BetweenWords => reads_more,
            // The first line alone passed for a general message, which left the rest of it unread.
            (Some(message), Some(before)) if message != before && leaves_text => reads_more,
            // Otherwise gluing two lines is believed only if the message fills the second, as open text always would.
            (Some(message), _) => {
                let fills_last = joined.rest_of_line(found.end).bytes().all(is_separator);
                reads_more && fills_last && !self.tables.message(message).is_open_ended()
            }
        }
    }

    /// A name that ends the message stops at a line's end, though the wrap may have fallen inside it. Tells whether the
    /// next line has become part of the name.
    fn finish_name(&mut self, joined: &Joined, found: &Found, count: usize) -> bool {
        let next = joined.lines_up_to(found.end);
        let Some(name) = self.fields.iter_mut().find(|field| field.key == key::NODE) else { return false };
        let goes_on = name.raw.range().end == found.end && next <= count && ends_with_last_words(&self.lines[..=next]);
        if goes_on {
            name.raw.end = joined.end_of(next) as u32;
        }
        goes_on
    }
}
