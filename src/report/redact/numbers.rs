//! GUIDs, WWPNs, keys, and network addresses, in the spellings that lines of text have.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Context, Edit, pattern, range_in, stands_alone, words};

/// Stand-ins count up from these. The GUID and the MAC are locally administered, and the networks are never routed.
const FIRST_GUID: u64 = 0x02aa_aa00_0000_0001;
const FIRST_KEY: u64 = 0x02bb_bb00_0000_0001;
const FIRST_MAC: u64 = 0x02cc_cc00_0001;
const FIRST_IPV4: u64 = Ipv4Addr::new(198, 18, 0, 1).to_bits() as u64;
const FIRST_PREFIX: u64 = 0x2001_0db8_0000_0001;

pub const LINK_LOCAL: u64 = 0xfe80 << 48;
const SITE_LOCAL: u64 = 0xfec0 << 48;

/// Below these, a number is too common to be known by its value alone: with `0x`, and without.
const LEAST_MARKED: u64 = 1 << 16;
const LEAST_BARE: u64 = 1 << 32;

/// How the GUIDs of InfiniBand's makers begin, and IBM's WWPNs.
const MAKERS: [u64; 22] = [
    0x000255, 0x0002c9, 0x0005ad, 0x00066a, 0x0008f1, 0x0010e0, 0x001175, 0x002128, 0x043f72, 0x08c0eb, 0x0c42a1,
    0x1c34da, 0x248a07, 0x500507, 0x506b4b, 0x7cfe90, 0x98039b, 0xb8599f, 0xc05076, 0xe41d2d, 0xec0d9a, 0xf45214,
];

/// Each value that has been met, with its stand-in.
#[derive(Default)]
pub struct Numbers {
    guids: FxHashMap<u64, u64>,
    keys: FxHashMap<u64, u64>,
    macs: FxHashMap<u64, u64>,
    ipv4: FxHashMap<u64, u64>,
    prefixes: FxHashMap<u64, u64>,
}

fn issue(issued: &mut FxHashMap<u64, u64>, first: u64, value: u64) -> u64 {
    let next = first + issued.len() as u64;
    *issued.entry(value).or_insert(next)
}

fn has_maker(value: u64) -> bool {
    MAKERS.contains(&(value >> 40)) && value << 24 != 0
}

/// With or without `0x`.
pub fn hex(text: &str) -> Option<u64> {
    u64::from_str_radix(text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text), 16).ok()
}

impl Numbers {
    /// `None` for the values that mean "none" and "all". A GUID that was printed byte-swapped stays so.
    pub fn guid(&mut self, value: u64) -> Option<u64> {
        let swapped = value.swap_bytes();
        let is_swapped = self.guids.contains_key(&swapped) || (has_maker(swapped) && !has_maker(value));
        match value {
            0 | u64::MAX => None,
            _ if is_swapped => Some(issue(&mut self.guids, FIRST_GUID, swapped).swap_bytes()),
            _ => Some(issue(&mut self.guids, FIRST_GUID, value)),
        }
    }

    /// A key of 0 means that none is set, which a reader needs to know.
    pub fn key(&mut self, value: u64) -> Option<u64> {
        (value != 0).then(|| issue(&mut self.keys, FIRST_KEY, value))
    }

    /// The first half of a GID or an IPv6 address, unless it is one that every network has.
    pub fn prefix(&mut self, value: u64) -> Option<u64> {
        (![0, LINK_LOCAL, SITE_LOCAL].contains(&value)).then(|| issue(&mut self.prefixes, FIRST_PREFIX, value))
    }

    fn mac(&mut self, value: u64) -> Option<u64> {
        // The lowest bit of the first byte marks a group, which identifies no one.
        (value != 0 && value >> 40 & 1 == 0).then(|| issue(&mut self.macs, FIRST_MAC, value))
    }

    /// The stand-in for a value with no label, if it is known from elsewhere or its maker gives it away.
    pub fn recognise(&mut self, value: u64) -> Option<u64> {
        let swapped = value.swap_bytes();
        let is_known = |guid| guid >= LEAST_MARKED && self.guids.contains_key(&guid);
        if is_known(value) || (swapped >= LEAST_BARE && is_known(swapped)) || has_maker(value) {
            return self.guid(value);
        }
        let others = [&self.keys, &self.prefixes, &self.macs];
        others.into_iter().find_map(|issued| issued.get(&value).copied()).filter(|_| value >= LEAST_BARE)
    }

    /// Also learns each value that its label or its shape gives away.
    pub fn edits(&mut self, text: &str, context: Context) -> Vec<Edit> {
        let mut edits = self.labelled(text, context);
        let joined = pattern!(r"[[:xdigit:]]+(?::[[:xdigit:]]*){2,}|[[:xdigit:]]{2}(?:-[[:xdigit:]]{2}){5,}");
        edits.extend(joined.find_iter(text).filter_map(|found| self.joined(text, found.range())));
        let dotted = pattern!(r"[0-9]+(?:\.[0-9]+){3}");
        edits.extend(dotted.find_iter(text).filter_map(|found| self.dotted(text, found.range())));
        edits.extend(words(text).filter_map(|word| Some((range_in(text, word), self.word(word, context)?))));
        edits
    }

    fn labelled(&mut self, text: &str, context: Context) -> Vec<Edit> {
        let pattern = pattern!(
            r#"(?xi-u)
              (?: guids? | ww[pn]?n | (?:port|node)_name | fe[8c]0000000000000 ) [\s>:=.,("']+ (?<guid> (?:0x)? [0-9a-f]{5,16} ) \b
            | \b (?: node | ports? | switch ) [\s>]+ (?<named> 0x [0-9a-f]{6,16} ) \b
            | (?: "[HSR]- | \]\( ) (?<listed> [0-9a-f]{6,16} ) \b
            | (?: \b | _ ) (?: m | sm | sa ) [\ _-]? key (?: [\s>:=.(]+ (?: is\ | was\ | of\ )? (?<key> 0x [0-9a-f]{1,16} )
                | (?: \ *[:=]\ * | \.{2,} | \ ) (?<bare_key> [0-9a-f]{1,16} ) ) \b
            | \b mac (?: [\ _]? addr (?:ess)? )? [\ :=]+ (?<mac> (?:0x)? [0-9a-f]{11,12} ) \b"#
        );
        let edit = |groups: regex::Captures| {
            let (name, found) = pattern.capture_names().flatten().find_map(|name| Some((name, groups.name(name)?)))?;
            let spelling = Some(found.as_str()).filter(|spelling| spelling.contains(char::is_numeric))?;
            let is_count = context != Context::Log || (spelling.len() < 8 && !groups[0].contains([':', '=', '.']));
            let stand_in = match name {
                "bare_key" if is_count => None,
                "key" | "bare_key" => self.key(hex(spelling)?),
                "mac" => self.mac(hex(spelling)?),
                _ => self.guid(hex(spelling)?),
            };
            Some((found.range(), respell(spelling, stand_in?)))
        };
        pattern.captures_iter(text).filter_map(edit).collect()
    }

    /// A run of hex digits.
    fn word(&mut self, word: &str, context: Context) -> Option<String> {
        let digits = word.strip_prefix("0x").unwrap_or(word);
        if digits.len() == 32 {
            let gid = u128::from_str_radix(digits, 16).ok()?;
            let is_gid = (gid >> 64) as u64 == LINK_LOCAL || self.recognise(gid as u64).is_some();
            return Some(format!("{}{:032x}", &word[..word.len() - 32], self.gid(Some(gid).filter(|_| is_gid)?)?));
        }
        let value = hex(word)?;
        let is_whole = digits.len() == 16;
        let is_marked = digits.len() < word.len() || is_whole;
        let is_known = self.guids.contains_key(&value) || self.macs.contains_key(&value);
        let stand_in = match self.keys.get(&value) {
            Some(&key) if context == Context::Prose && is_whole => key,
            _ if is_marked || (value >= LEAST_BARE && (is_known || digits.contains(char::is_alphabetic))) => {
                self.recognise(value)?
            }
            _ => return None,
        };
        Some(respell(word, stand_in))
    }

    /// A multicast address identifies no one.
    fn gid(&mut self, gid: u128) -> Option<u128> {
        let (prefix, guid) = ((gid >> 64) as u64, gid as u64);
        let halves = || [self.prefix(prefix).unwrap_or(prefix), self.guid(guid).unwrap_or(guid)].map(u128::from);
        (prefix != 0 && prefix >> 56 != 0xff).then(halves).map(|[prefix, guid]| prefix << 64 | guid)
    }

    /// Groups between colons or dashes: a MAC, a GUID, an IPoIB hardware address, a GID or an IPv6 address.
    fn joined(&mut self, text: &str, mut range: Range<usize>) -> Option<Edit> {
        // The `D:` of `GID:fe80::1` is a label's end, and a last colon is punctuation.
        if text[..range.start].ends_with(|last: char| last.is_ascii_alphanumeric()) {
            range.start += text[range.clone()].find(':')? + 1;
        }
        range.end -= usize::from(text[range.clone()].ends_with(':') && !text[range.clone()].ends_with("::"));
        let spelling = text.get(range.clone())?;
        let groups: Vec<&str> = spelling.split([':', '-']).collect();
        let width = Some(groups[0].len()).filter(|&width| groups.iter().all(|group| group.len() == width));
        let digits = groups.concat();
        let is_date = spelling.contains('-') && !digits.contains(char::is_alphabetic);
        let redacted = match (width, digits.len()) {
            _ if is_date => return None,
            (Some(2), 12) => format!("{:012x}", self.mac(hex(&digits)?)?),
            (Some(2 | 4), 16) => format!("{:016x}", self.guid(hex(&digits).filter(|&half| half != LINK_LOCAL)?)?),
            (Some(2 | 4), length @ (32 | 40)) => {
                let (queue_pair, gid) = digits.split_at(length - 32);
                format!("{queue_pair}{:032x}", self.gid(u128::from_str_radix(gid, 16).ok()?)?)
            }
            _ => {
                let address = spelling.parse::<Ipv6Addr>().ok().filter(|_| groups[0].len() == 4)?;
                return Some((range, Ipv6Addr::from_bits(self.gid(address.to_bits())?).to_string()));
            }
        };
        let mut redacted = redacted.chars();
        let next = |old: char| if old.is_ascii_hexdigit() { redacted.next().unwrap_or(old) } else { old };
        Some((range, spelling.chars().map(next).collect()))
    }

    fn dotted(&mut self, text: &str, range: Range<usize>) -> Option<Edit> {
        let address: Ipv4Addr = text[range.clone()].parse().ok()?;
        let before = &text[..range.start];
        let is_release = |word: &str| pattern!(r"(?:^|[^0-9.])[0-9]\.[0-9]+\.[0-9]+-$").is_match(word);
        let label = before.trim_end_matches([' ', ':', '=', '-', '(', '.']);
        let label = label.rsplit(|character: char| !character.is_ascii_alphabetic()).next().unwrap_or_default();
        let is_version = match address.octets() {
            [2, 4 | 6, ..] => true,
            // The tail of `4.18.0-147.5.1.6`.
            _ if before.ends_with('-') && before.rsplit(' ').next().is_some_and(is_release) => true,
            [..10, ..] if text[range.end..].starts_with('-') => true,
            [..10, ..] if ["kernel", "linux", "driver"].contains(&&*label.to_ascii_lowercase()) => true,
            _ => ["version", "ver", "firmware", "fw", "release", "rel", "level", "rev"]
                .contains(&&*label.to_ascii_lowercase()),
        };
        let is_nobodys = matches!(address.octets()[0], 0 | 127 | 224..);
        (stands_alone(text, &range) && !is_version && !is_nobodys).then(|| {
            let stand_in = issue(&mut self.ipv4, FIRST_IPV4, address.to_bits().into());
            (range, Ipv4Addr::from_bits(stand_in as u32).to_string())
        })
    }
}

/// With the `0x` and the padding that the original had.
pub fn respell(original: &str, value: u64) -> String {
    let digits = original.trim_start_matches("0x").trim_start_matches("0X").len();
    format!("{}{value:0digits$x}", &original[..original.len() - digits])
}
