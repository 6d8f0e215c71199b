//! Every reading of a number whose message is not known.

use crate::describe::{spell_number, status_meaning};
use crate::parse::sign_extend;
use crate::report::text::paragraph;
use crate::tables::{SpaceId, Tables, space};

struct Reading {
    value: i64,
    how: &'static str,
}

/// The key of a `key=value`, and the digits.
fn split(word: &str) -> (&str, &str) {
    word.split_once('=').unwrap_or(("", word))
}

fn readings(text: &str) -> Vec<Reading> {
    let text = text.to_ascii_lowercase().replace('\u{2212}', "-");
    let (negative, unsigned) = text.strip_prefix('-').map_or((false, text.as_str()), |rest| (true, rest));
    let (marked, digits) = unsigned.strip_prefix("0x").map_or((false, unsigned), |rest| (true, rest));
    let signed =
        |value: u64| if negative { value.cast_signed().wrapping_neg() } else { sign_extend(value.cast_signed()) };
    let mut readings = Vec::new();
    if !marked {
        readings.extend(digits.parse().ok().map(|value| Reading { value: signed(value), how: "decimal" }));
    }
    if let Some(value) = u64::from_str_radix(digits, 16).ok().filter(|_| marked || !negative) {
        readings.push(Reading { value: signed(value), how: "hex" });
        // People quote only the last digits of a negative status: `ffd3` for `ffffffffffffffd3`.
        if !negative && digits.len() < 16 && digits.starts_with("ff") {
            let value = (value | (u64::MAX << (4 * digits.len()))).cast_signed();
            readings.push(Reading { value, how: "the end of a negative hex number" });
        }
    }
    readings.dedup_by_key(|reading| reading.value);
    readings
}

pub fn is_number(word: &str) -> bool {
    let digits = split(word).1.trim_start_matches('-');
    !readings(digits).is_empty()
        || (!digits.is_empty() && digits.trim_start_matches("0x").bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// The readings that are codes of `space`.
pub fn values_in(tables: &Tables, word: &str, space: SpaceId) -> Vec<i64> {
    let values = readings(split(word).1).into_iter().map(|reading| reading.value);
    values.filter(|&value| tables.space(space).code(value).is_some()).collect()
}

pub fn explain(tables: &Tables, word: &str) -> Option<String> {
    let (key, digits) = split(word);
    let spaces = (0..).map(SpaceId).zip(tables.spaces.iter());
    let mut spaces: Vec<_> =
        spaces.filter(|(id, space)| space.by_number && (key != "opcode" || *id == space::OPCODE)).collect();
    // What people bring here is most often a status, and least often an errno.
    spaces.sort_by_key(|&(id, _)| (id != space::HCALL_STATUS, id == space::ERRNO));
    let mut text = String::new();
    let mut found = 0;
    for Reading { value, how } in readings(digits) {
        let names: Vec<String> = spaces
            .iter()
            .filter_map(|&(id, space)| {
                let code = space.code(value)?;
                let meaning = (id == space::HCALL_STATUS).then(|| status_meaning(tables, None, value)).flatten();
                let meaning = meaning.as_deref().unwrap_or(code.meaning);
                let line = format!("{} ({} {}): {meaning}", code.name, space.title, spell_number(Some(space), value));
                Some(paragraph(line.trim_end_matches([':', ' ']), "  ", "    "))
            })
            .collect();
        if !names.is_empty() {
            found += names.len();
            text += &paragraph(&format!("{word}, read as {how}:"), "", "");
            text += &names.concat();
        }
    }
    if found > 1 {
        text += "Only the message tells which is meant. Give the whole line: hcadiag explain 'LINE'\n";
    }
    (found > 0).then_some(text)
}
