//! The tables once they are checked and their names resolved.
//!
//! `build.rs` prints these types with `Debug` and compiles the result, so no two enums here may share a variant name.

use std::fmt;
use std::ops::Deref;

pub type Str = &'static str;

/// A slice whose `Debug` output is a Rust expression.
pub struct List<T: 'static>(pub &'static [T]);

impl<T> List<T> {
    pub fn iter(&self) -> std::slice::Iter<'static, T> {
        self.0.iter()
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> Default for List<T> {
    fn default() -> Self {
        List(&[])
    }
}

impl<T> Deref for List<T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        self.0
    }
}

impl<T> FromIterator<T> for List<T> {
    /// Tables are loaded once and live as long as the process.
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        List(items.into_iter().collect::<Vec<_>>().leak())
    }
}

impl<T: fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "List(&{:?})", self.0)
    }
}

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u16);
    )*};
}
ids!(Key, SpaceId, KindId, ComponentId, MessageId, SequenceId, RuleId);

#[derive(Clone, Copy, Debug, Default)]
pub struct Tables {
    pub fields: List<FieldName>,
    pub spaces: List<Space>,
    /// Sorted by opcode.
    pub calls: List<Call>,
    pub kinds: List<Kind>,
    pub components: List<Component>,
    pub sequences: List<Sequence>,
    pub messages: List<Message>,
    pub rules: List<Rule>,
    pub topics: List<Topic>,
    pub support: List<Support>,
    pub layouts: List<Layout>,
    /// The patterns that need no envelope.
    pub bare: List<Lead>,
    /// Each component's prefixes, sorted by their lead and then longest first.
    pub prefixes: List<(u16, Str, ComponentId)>,
    /// Every line that can begin a record holds one of these.
    pub anchors: List<Str>,
}

#[derive(Clone, Copy, Debug)]
pub struct FieldName {
    pub name: Str,
    pub space: Option<SpaceId>,
}

/// A set of numbers that share a meaning: hypervisor statuses, errno, sizes.
#[derive(Clone, Copy, Debug)]
pub struct Space {
    pub name: Str,
    pub title: Str,
    pub source: Str,
    pub show: Show,
    /// Values are 32-bit integers with a sign, however they are spelt.
    pub signed: bool,
    /// The sign is ignored when a value is looked up.
    pub absolute: bool,
    /// The codes are bits, and a value is a set of them.
    pub flags: bool,
    /// `explain` offers this space for a bare number.
    pub by_number: bool,
    pub codes: List<Code>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Show {
    #[default]
    Decimal,
    /// `0x168` in prose and a number in JSON.
    Hexadecimal,
    /// Hexadecimal everywhere, as a string in JSON.
    Handle,
    Guid,
    Bytes,
    /// A word that is its own name, whether or not a table lists it.
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Code {
    pub value: i64,
    pub through: i64,
    pub name: Str,
    pub aliases: List<Str>,
    pub meaning: Str,
}

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub name: Str,
    pub opcode: i64,
    pub purpose: Str,
    pub source: Str,
    pub arguments: List<Str>,
    /// What a status means when this call returns it.
    pub statuses: List<(Str, Str)>,
    /// Statuses that are no failure for this call.
    pub expected: List<Str>,
}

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

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    All(List<Condition>),
    Any(List<Condition>),
    NoneOf(List<Condition>),
    Present(Term),
    Compare(Term, Operator, Operand),
    /// The first link's event stands before the second's in the log.
    Precedes(u8, u8),
}

/// Something that a condition or a sentence names: of the event itself, or of what a link found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    pub link: Option<u8>,
    pub aspect: Aspect,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aspect {
    Named(Key),
    Count,
    Gap,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Has,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub text: Str,
    pub number: Option<i64>,
    /// The range that the text names in each space that has such a name.
    pub readings: List<(SpaceId, i64, i64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Info,
    Warning,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    Possible,
    Likely,
    Certain,
}

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub id: Str,
    pub about: Str,
    pub severity: Level,
    pub confidence: Certainty,
    pub likely_if: Option<Condition>,
    pub on: List<KindId>,
    pub priority: i8,
    /// Fires beside the event's one diagnosis, not in its place.
    pub also: bool,
    pub when: Condition,
    pub links: List<Link>,
    pub needs: Condition,
    /// When this holds, another event's diagnosis already covers this one.
    pub unless: Option<Condition>,
    pub group: List<Key>,
    /// A route. Findings whose routes pass through one failing link become one.
    pub fold: Option<Key>,
    /// The event's fields that the sentences quote, whose values are sampled.
    pub sampled: List<Key>,
    pub title: List<Sentence>,
    pub explanation: List<Sentence>,
    pub next: List<Sentence>,
    pub source: Str,
    pub trigger: Str,
    pub near_miss: Str,
}

/// A look for other events in the same scope.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub on: List<KindId>,
    pub when: Condition,
    pub side: Side,
    pub within: u32,
    /// The window where the log has no times.
    pub events: u32,
    pub same: List<Key>,
    pub differs: Option<Key>,
    /// What it finds gets no diagnosis of its own.
    pub absorb: bool,
    /// The rule's wait ends when this link finds something.
    pub ends: bool,
    /// It stops looking once it has found this many.
    pub enough: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Before,
    After,
    Around,
    State,
}

#[derive(Clone, Copy, Debug)]
pub struct Sentence {
    pub when: Condition,
    pub parts: List<Part>,
}

#[derive(Clone, Copy, Debug)]
pub enum Part {
    Words(Str),
    Quote(Term, View),
    Plural(Term, Str, Str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    /// Every value seen.
    Values,
    First,
    /// Each value with how often it was seen.
    Tally,
    /// The name and the number.
    Coded,
    Meaning,
    /// The name, the number and the meaning, or that there is none.
    Explained,
    Numeric,
    /// The value without the name of its node.
    Unlabelled,
    /// The name of the node with this LID, GUID or route.
    NodeName,
    /// The port at which the last link of a route begins.
    Place,
}

/// Background that `explain` gives for a word.
#[derive(Clone, Copy, Debug)]
pub struct Topic {
    pub names: List<Str>,
    pub text: Str,
    pub source: Str,
}

/// What a support desk will want, with a diagnosis of one of these families.
#[derive(Clone, Copy, Debug)]
pub struct Support {
    pub families: List<Str>,
    pub asks: List<Str>,
}

/// Where the fields lie in one part of a management datagram.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub region: Region,
    /// On the fields that have been read so far.
    pub when: Condition,
    /// The offset of the attribute in the datagram.
    pub data_at: Option<u8>,
    pub slots: List<Slot>,
}

/// What a layout's offsets count from.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Region {
    Umad,
    Header,
    Attribute,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub key: Key,
    pub space: Option<SpaceId>,
    pub first_bit: u32,
    pub bits: u32,
    pub shape: Shape,
    /// Its bit in the component mask of an SA request.
    pub mask_bit: Option<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    #[default]
    #[serde(rename = "number")]
    Unsigned,
    #[serde(rename = "text")]
    Characters,
    #[serde(rename = "gid")]
    Ipv6,
    #[serde(rename = "route")]
    Ports,
    Version,
    Date,
}
