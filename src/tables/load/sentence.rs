//! The language of a rule's prose: text that quotes fields, as in `{call:code} returned {status}`.

use super::super::model::*;
use super::pattern::{Segment, segments};
use super::{Builder, Checked, file, flaw, leak, unknown};

const VIEWS: [(&str, View); 10] = [
    ("", View::Values),
    ("first", View::First),
    ("tally", View::Tally),
    ("code", View::Coded),
    ("meaning", View::Meaning),
    ("explained", View::Explained),
    ("number", View::Numeric),
    ("plain", View::Unlabelled),
    ("name", View::NodeName),
    ("place", View::Place),
];

impl Builder {
    /// `@name` stands for the sentences of that phrase.
    pub(super) fn sentences(&self, entries: &[file::Sentence], links: &[&str]) -> Checked<List<Sentence>> {
        let mut sentences = Vec::new();
        for entry in entries {
            let (when, text) = match entry {
                file::Sentence::Always(text) => (None, text),
                file::Sentence::Conditional { when, say } => (Some(when.as_str()), say),
            };
            let when = self.condition(when, links)?;
            if let Some(name) = text.strip_prefix('@') {
                let Some(phrase) = self.phrases.get(name) else {
                    return unknown("phrase", name, self.phrases.keys().map(String::as_str));
                };
                sentences.extend(self.sentences(phrase, links)?.iter().map(|inner| Sentence {
                    when: Condition::All([when, inner.when].into_iter().collect()),
                    parts: inner.parts,
                }));
            } else {
                let parts = segments(text)?.into_iter().map(|segment| self.part(segment, links));
                let parts = parts.collect::<Checked<_>>().or_else(|inner| flaw(text, inner.reason))?;
                sentences.push(Sentence { when, parts });
            }
        }
        Ok(sentences.into_iter().collect())
    }

    fn part(&self, segment: Segment, links: &[&str]) -> Checked<Part> {
        let text = match segment {
            Segment::Plain(words) => return Ok(Part::Words(leak(words))),
            Segment::Braced(text) => text,
        };
        if let Some((term, choices)) = text.split_once('?') {
            let Some((one, many)) = choices.split_once('|') else {
                return flaw(text, format!("`{{{text}}}` has one choice; allowed here: {{FIELD?singular|plural}}"));
            };
            return Ok(Part::Plural(self.term(term, links)?, leak(one), leak(many)));
        }
        let (term, view) = text.split_once(':').unwrap_or((text, ""));
        match VIEWS.iter().find(|(name, _)| *name == view) {
            Some(&(_, view)) => Ok(Part::Quote(self.term(term, links)?, view)),
            None => unknown("view", view, VIEWS[1..].iter().map(|&(name, _)| name)),
        }
    }
}
