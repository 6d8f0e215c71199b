//! Undoes what terminals, mail programs and word processors do to a line's characters.

use std::borrow::Cow;

pub fn clean(bytes: &[u8]) -> Cow<'_, str> {
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    if is_plain(bytes) { text } else { Cow::Owned(rewrite(&text)) }
}

/// Written without early exits, so that it compiles to vector instructions.
fn is_plain(bytes: &[u8]) -> bool {
    let odd = |byte: u8| (!(b' '..=b'~').contains(&byte) && byte != b'\t') | (byte == b'^') | (byte == b'#');
    let any_odd = bytes.iter().fold(false, |seen, &byte| seen | odd(byte));
    let shifted = bytes.get(2..).unwrap_or_default();
    let any_encoded =
        bytes.iter().zip(shifted).fold(false, |seen, (&first, &third)| seen | ((first == b'=') & (third == b'D')));
    !(any_odd | any_encoded)
}

fn rewrite(text: &str) -> String {
    // `^M` and `^[` are how consoles and pagers spell control codes; `#011` and `#033` are how rsyslog does.
    const SPELLINGS: [(&str, &str); 6] =
        [("^M", ""), ("^[", "\x1b"), ("#033", "\x1b"), ("#011", "\t"), ("#015", ""), ("=3D", "=")];
    let spelt = SPELLINGS.iter().fold(text.to_owned(), |text, (spelling, meant)| text.replace(spelling, meant));
    let uncoloured = anstream::adapter::strip_str(&spelt).to_string();
    uncoloured
        .chars()
        .filter_map(|character| match character {
            '\u{feff}' | '\u{200b}' | '\u{ad}' | '\x0c' | char::REPLACEMENT_CHARACTER => None,
            '\u{a0}' | '\u{202f}' | '\u{2007}' | '\u{2009}' => Some(' '),
            '\u{2212}' | '\u{2010}'..='\u{2014}' => Some('-'),
            '\u{2018}' | '\u{2019}' => Some('\''),
            '\u{201c}' | '\u{201d}' => Some('"'),
            other => Some(other),
        })
        .collect()
}
