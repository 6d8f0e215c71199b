//! Undoes what terminals, mail programs and word processors do to a line's characters.

use std::borrow::Cow;

pub fn clean(bytes: &[u8]) -> Cow<'_, str> {
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    if is_plain(bytes) { text } else { Cow::Owned(rewrite(&text)) }
}

/// Whether the line has nothing to rewrite. It goes by whole blocks, which compile to vector instructions.
fn is_plain(bytes: &[u8]) -> bool {
    const BLOCK: usize = 16;
    // `third` is two bytes on, to see `=3D`.
    let odd = |byte: u8, third: u8| {
        u8::from(byte.wrapping_sub(b' ') > b'~' - b' ') & u8::from(byte != b'\t')
            | u8::from(byte == b'^')
            | u8::from(byte == b'#')
            | u8::from(byte == b'=') & u8::from(third == b'D')
    };
    let Some(last) = bytes.len().checked_sub(BLOCK + 2) else {
        return (0..bytes.len()).all(|at| odd(bytes[at], bytes.get(at + 2).copied().unwrap_or(0)) == 0);
    };
    let mut seen = [0; BLOCK];
    for start in (0..=bytes.len() / BLOCK).map(|block| last.min(block * BLOCK)) {
        let block = &bytes[start..start + BLOCK + 2];
        (0..BLOCK).for_each(|at| seen[at] |= odd(block[at], block[at + 2]));
    }
    seen == [0; BLOCK] && bytes[last + BLOCK..].iter().all(|&byte| odd(byte, 0) == 0)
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
