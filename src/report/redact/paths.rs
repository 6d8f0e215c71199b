//! Words of a path that may name a host. A host whose log holds nothing of ours is known by nothing else.

use super::names::{Names, qualified};
use super::{Edit, pattern, range_in, words};

/// Edits for what `known` has left of the path.
pub fn edits(path: &str, known: &[Edit], names: &mut Names) -> Vec<Edit> {
    if names.is_learning() {
        if names.paths.last().is_none_or(|last| last != path) {
            names.paths.push(path.to_owned());
        }
        return Vec::new();
    }
    let is_taken = |at: usize| known.iter().any(|(range, _)| range.contains(&at));
    let blank = |(at, character): (usize, char)| {
        if is_taken(at) { "/".repeat(character.len_utf8()) } else { character.to_string() }
    };
    let rest: String = path.char_indices().map(blank).collect();

    // It stands where another path has a known host.
    let starts = words(&rest).map(|word| range_in(&rest, word).start);
    let siblings = starts.filter(|&start| start > 0 && names.host_folders.contains(&path[..start]));
    let mut suspects: Vec<&str> = siblings.filter_map(|start| rest[start..].split(['/', '!', '.']).next()).collect();
    let bundled = pattern!(r"(?:sosreport-|scc_|nts_)([^/!]+?)[-_]\d{4}").captures_iter(&rest);
    suspects.extend(bundled.filter_map(|groups| groups.get(1)).map(|host| host.as_str()));
    suspects.extend(qualified(&rest));
    suspects.extend(pattern!(r"[\w-]+\[[\d,-]+\]").find_iter(&rest).map(|hosts| hosts.as_str()));
    let is_numbered = |word: &&str| word.starts_with(char::is_alphabetic) && word.contains(char::is_numeric);
    suspects.extend(words(&rest).filter(is_numbered));
    suspects.into_iter().filter_map(|word| Some((range_in(&rest, word), names.suspect(word)?))).collect()
}
