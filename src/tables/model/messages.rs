//! Who writes which messages, and how their lines become events.

use super::*;

/// A sort of event.
#[derive(Clone, Copy, Debug, Default)]
pub struct Kind {
    pub name: Str,
    /// The latest event for each value of these fields is the state of that thing.
    pub state: Option<List<Key>>,
    /// An event of this kind ends the state of those kinds.
    pub resets: List<KindId>,
    pub derivations: List<Derivation>,
    /// What a host's timeline says of such an event: the first of these that applies.
    pub timeline: List<(Trend, Sentence)>,
    /// The rules for this kind, in the order in which they are tried.
    pub rules: List<RuleId>,
    /// How many seconds some rule looks back for this kind.
    pub recalled_for: Option<u32>,
}

/// What an event means for the thing that it tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Trend {
    Start,
    Up,
    Down,
    Note,
}

/// A driver or program that writes to logs.
#[derive(Clone, Copy, Debug)]
pub struct Component {
    pub name: Str,
    pub prefixes: List<Str>,
    pub anchors: List<Str>,
    /// Its patterns add no anchors: a line without one stands next to a line that has one.
    pub anchors_suffice: bool,
    /// Most of its lines are debug traces, where a negative number is no sign of failure.
    pub traces: bool,
    pub bare: bool,
    /// Its lines speak of the fabric, not of the host that wrote them.
    pub fabric: bool,
    /// Its times are not the log's, so they tell nothing of boots.
    pub own_clock: bool,
    /// How `{pairs}` reads each `key=value`.
    pub pairs: List<(Str, Hole)>,
    /// Fields that hold for its later events too, until the next boot.
    pub remember: List<Key>,
    /// The spaces that a number in one of its unknown messages may belong to.
    pub candidates: List<SpaceId>,
    pub index: List<Lead>,
}

/// An entry of a pattern index, which is sorted by `lead`.
#[derive(Clone, Copy, Debug)]
pub struct Lead {
    pub lead: u16,
    /// The `opening_of` its first literal, and which of those bytes it has.
    pub opening: u64,
    pub mask: u64,
    /// For a pattern that starts with a hole, the `pairs_in` its literals. A text that lacks one cannot match.
    pub pairs: u128,
    pub message: MessageId,
    pub pattern: Pattern,
}

/// Characters that kernels add, drop and swap when they reword a message.
pub fn is_separator(byte: u8) -> bool {
    FOLDED[usize::from(byte)] == 0
}

/// Each byte in lower case, or 0 for a separator.
pub static FOLDED: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0_u8;
    while byte < u8::MAX {
        byte += 1;
        if !matches!(byte, b' ' | b'\t' | b'\n' | b'.' | b',' | b':' | b';' | b'=' | b'!' | b'\'' | b'(' | b')') {
            table[byte as usize] = byte.to_ascii_lowercase();
        }
    }
    table
};

/// The first eight significant characters of a text, padded with zeros.
pub fn opening_of(text: &[u8]) -> u64 {
    let significant = text.iter().map(|&byte| FOLDED[usize::from(byte)]).filter(|&byte| byte != 0);
    significant.zip((0..8).rev()).fold(0, |opening, (byte, place)| opening | u64::from(byte) << (8 * place))
}

/// One bit for each two significant characters that follow each other in a text.
pub fn pairs_in(text: &[u8]) -> u128 {
    let (mut halves, mut first) = ([0_u64; 2], 0);
    for second in text.iter().map(|&byte| usize::from(FOLDED[usize::from(byte)])).filter(|&byte| byte != 0) {
        let bit = (first * 29 + second) % 128;
        halves[bit / 64] |= u64::from(first != 0) << (bit % 64);
        first = second;
    }
    u128::from(halves[1]) << 64 | u128::from(halves[0])
}

/// The first two characters of an opening, or 0 if it has fewer.
pub fn lead_of(opening: u64) -> u16 {
    Some((opening >> 48) as u16).filter(|lead| lead & 0xff != 0).unwrap_or(0)
}

/// The lines that one failure prints, one after the other.
#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    pub name: Str,
    /// Lines that differ in one of these belong to different failures.
    pub agree: List<Key>,
    /// Fields that the event keeps from every line, not only from the first.
    pub each: List<Key>,
    pub within: u32,
    /// The printing task can move to another CPU between two lines.
    pub migrates: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub sequence: SequenceId,
    pub number: u8,
    /// Always begins an event.
    pub opens: bool,
    /// May follow a line of the same number.
    pub again: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Message {
    pub component: ComponentId,
    pub kind: KindId,
    pub patterns: List<Pattern>,
    /// Patterns for the lines under this one, which add their fields to it.
    pub details: List<Pattern>,
    /// The line is ours only if the next one is a detail.
    pub needs_detail: bool,
    /// Empty for any function.
    pub functions: List<Str>,
    pub bare: bool,
    pub when: Condition,
    pub constants: List<Constant>,
    pub step: Option<Step>,
    pub example: Str,
    pub source: Str,
}

pub type Pattern = List<Piece>;

#[derive(Clone, Copy, Debug)]
pub enum Piece {
    Literal(Str),
    Capture(Hole),
    Pairs,
    LineEnd,
}

#[derive(Clone, Copy, Debug)]
pub struct Hole {
    pub key: Option<Key>,
    pub form: Form,
    pub bits: u8,
    pub space: Option<SpaceId>,
}

/// How a hole is spelt in the log.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Dec,
    Hex,
    /// Decimal, unless `0x` or a run of `f` shows that it is not.
    Num,
    /// Hex in some releases and decimal in others, with no mark.
    Either,
    Word,
    Text,
    Rest,
    Route,
    Gid,
}

#[derive(Clone, Copy, Debug)]
pub struct Constant {
    pub key: Key,
    pub space: Option<SpaceId>,
    pub value: Fixed,
}

#[derive(Clone, Copy, Debug)]
pub enum Fixed {
    Integer(i64),
    Phrase(Str),
    /// The message does not tell which of these it is.
    Undecided(List<Str>),
}

/// Fields that are worked out from others once an event is complete.
#[derive(Clone, Copy, Debug)]
pub struct Derivation {
    pub gate: Option<Gate>,
    pub when: Condition,
    pub takes: List<Take>,
    pub constants: List<Constant>,
}

#[derive(Clone, Copy, Debug)]
pub struct Take {
    pub key: Key,
    pub space: Option<SpaceId>,
    pub from: Key,
    pub shift: u8,
    pub mask: u64,
    pub add: i64,
}
