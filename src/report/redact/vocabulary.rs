//! The words that messages and diagnoses are made of. A host may be named after one, and they must survive that.

use rustc_hash::FxHashSet;

use super::words;
use crate::tables::{Part, Piece, Tables};

/// Words of prefixes, file names and addresses, which no table holds.
const OTHER_WORDS: &str = "\
    jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun kernel kern err warn info debug \
    notice root hostname ibwarn iberror www mail lists git log logs var messages syslog dmesg journal console txt json tar \
    gz tgz xz zst zip bz2 bzip2 lz4 utf8 utf16 ppc64 ppc64le x86 sosreport error default";

/// In lower case.
pub fn vocabulary(tables: &Tables) -> FxHashSet<String> {
    let mut texts = vec![OTHER_WORDS];
    for rule in tables.rules.iter() {
        texts.extend([rule.id, rule.about]);
        let sentences = rule.title.iter().chain(rule.explanation.iter()).chain(rule.next.iter());
        texts.extend(sentences.flat_map(|sentence| sentence.parts.iter()).flat_map(|part| match *part {
            Part::Words(words) => [words, ""],
            Part::Plural(_, one, many) => [one, many],
            Part::Quote(..) => ["", ""],
        }));
    }
    for message in tables.messages.iter() {
        let pieces = message.patterns.iter().chain(message.details.iter()).flat_map(|pattern| pattern.iter());
        texts.extend(pieces.filter_map(|piece| if let Piece::Literal(text) = *piece { Some(text) } else { None }));
    }
    texts.extend(tables.spaces.iter().flat_map(|space| space.codes.iter()).flat_map(|code| [code.name, code.meaning]));
    texts.extend(tables.calls.iter().flat_map(|call| call.statuses.iter()).map(|&(_, meaning)| meaning));
    texts.extend(tables.components.iter().flat_map(|component| component.prefixes.iter().chain([&component.name])));
    texts.extend(tables.fields.iter().map(|field| field.name));
    texts.into_iter().flat_map(words).map(str::to_ascii_lowercase).collect()
}
