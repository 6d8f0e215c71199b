//! Works out what the stages look things up by: pattern indexes, rule order and the filter's anchors.

use std::cmp::Reverse;

use super::super::model::*;
use super::Builder;

impl Builder {
    pub(super) fn finish(mut self) -> Tables {
        let mut prefixes = Vec::new();
        for (id, component) in (0..).map(ComponentId).zip(&mut self.components) {
            component.index = index(&self.messages, |message| message.component == id);
            prefixes
                .extend(component.prefixes.iter().map(|&prefix| (lead_of(opening_of(prefix.as_bytes())), prefix, id)));
        }
        prefixes.sort_by_key(|&(lead, prefix, _)| (lead, Reverse(prefix.len())));
        for (id, kind) in (0..).map(KindId).zip(&mut self.kinds) {
            attach_rules(id, kind, &self.rules);
        }
        Tables {
            bare: index(&self.messages, |message| message.bare),
            prefixes: prefixes.into_iter().collect(),
            anchors: self.anchors(),
            fields: self.fields.into_iter().collect(),
            spaces: self.spaces.into_iter().collect(),
            calls: self.calls.into_iter().collect(),
            expected: self.expected.into_iter().collect(),
            kinds: self.kinds.into_iter().collect(),
            components: self.components.into_iter().collect(),
            sequences: self.sequences.into_iter().collect(),
            messages: self.messages.into_iter().collect(),
            rules: self.rules.into_iter().collect(),
            topics: self.topics.into_iter().collect(),
            support: self.support.into_iter().collect(),
            layouts: self.layouts.into_iter().collect(),
        }
    }

    /// The declared anchors, and one more for each prefix or bare pattern that holds none of them.
    fn anchors(&self) -> List<Str> {
        let mut anchors: Vec<Str> =
            self.components.iter().flat_map(|component| component.anchors.iter()).copied().collect();
        let prefixes =
            self.components.iter().flat_map(|component| component.prefixes.iter()).map(|&prefix| vec![prefix]);
        let adds_anchor =
            |message: &&Message| message.bare && !self.components[usize::from(message.component.0)].anchors_suffice;
        let patterns = self.messages.iter().filter(adds_anchor).flat_map(|message| message.patterns.iter());
        for literals in prefixes.chain(patterns.map(literals)) {
            if !literals.iter().any(|literal| anchors.iter().any(|anchor| literal.contains(anchor))) {
                let words = literals.iter().flat_map(|literal| literal.split(is_separator_char));
                // With no fixed word to look for, the empty anchor lets every line through.
                anchors.push(words.max_by_key(|word| word.len()).unwrap_or_default());
            }
        }
        anchors.sort_unstable();
        anchors.dedup();
        let is_needed = |anchor: &Str| !anchors.iter().any(|other| other != anchor && anchor.contains(other));
        let mut added: Vec<Str> =
            anchors.iter().copied().filter(|anchor| is_needed(anchor) && !self.anchors.contains(anchor)).collect();
        // Arranging takes too long for a run, so a site's few anchors just follow the built-in ones.
        if !self.is_site {
            super::anchors::arrange(&mut added);
        }
        self.anchors.iter().copied().chain(added).collect()
    }
}

fn is_separator_char(character: char) -> bool {
    u8::try_from(character).is_ok_and(is_separator)
}

fn literals(pattern: &Pattern) -> Vec<Str> {
    pattern.iter().filter_map(|piece| if let Piece::Literal(text) = piece { Some(*text) } else { None }).collect()
}

fn index(messages: &[Message], wanted: impl Fn(&Message) -> bool) -> List<Lead> {
    let mut leads = Vec::new();
    for (id, message) in (0..).map(MessageId).zip(messages).filter(|(_, message)| wanted(message)) {
        leads.extend(message.patterns.iter().map(|&pattern| {
            let opening = if let Piece::Literal(text) = pattern[0] { opening_of(text.as_bytes()) } else { 0 };
            let mask = u64::MAX.checked_shl(opening.trailing_zeros() / 8 * 8).unwrap_or(0);
            let pairs = if opening == 0 {
                literals(&pattern).iter().fold(0, |bits, text| bits | pairs_in(text.as_bytes()))
            } else {
                0
            };
            Lead { lead: lead_of(opening), opening, mask, pairs, message: id, pattern }
        }));
    }
    // Among equal matches the first wins, so a message for certain functions goes before one for any.
    leads.sort_by_key(|entry| (entry.lead, messages[usize::from(entry.message.0)].functions.is_empty()));
    leads.into_iter().collect()
}

fn attach_rules(id: KindId, kind: &mut Kind, rules: &[Rule]) {
    let mut own: Vec<_> = (0..).map(RuleId).zip(rules).filter(|(_, rule)| rule.on.contains(&id)).collect();
    own.sort_by_key(|(_, rule)| (!rule.also, !rule.id.starts_with("site/"), Reverse(rule.priority)));
    kind.rules = own.into_iter().map(|(id, _)| id).collect();

    let links = || rules.iter().flat_map(|rule| rule.links.iter()).filter(|link| link.on.contains(&id));
    kind.recalled_for =
        links().filter(|link| matches!(link.side, Side::Before | Side::Around)).map(|link| link.within).max();
}
