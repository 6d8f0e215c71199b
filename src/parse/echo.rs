//! A flood is a few lines over and over, with other numbers in them. Such a line is read by comparing it with one that
//! has been matched, which gives the same fields for a fraction of the work.

use smallvec::SmallVec;

use super::envelope::thread_of;
use super::number;
use super::recognise::Found;
use crate::byte_set::common_length;
use crate::field::{Field, Span, Value};

/// How many matched lines are kept. The longest failure prints fewer.
const MOST_ECHOES: usize = 16;
const MARK_LENGTH: usize = 8;

/// Hex digits in a matched line for which any others that fit would have matched too.
#[derive(Clone, Copy)]
struct Blank {
    digits: Span,
    bits: u8,
    /// The place of the field that they were read into.
    field: Option<usize>,
}

/// The blanks that a match has passed.
#[derive(Default)]
pub struct Blanks {
    list: Vec<Blank>,
    closed: bool,
}

impl Blanks {
    pub fn clear(&mut self) {
        self.list.clear();
        self.closed = false;
    }

    /// A hole has looked ahead for its end, so the digits after it could matter to it.
    pub fn close(&mut self) {
        self.closed = true;
    }

    pub fn note(&mut self, text: &[u8], digits: Span, bits: u8) {
        if !self.closed && matches!(text[..digits.range().start], [.., b'=' | b' ']) {
            self.list.push(Blank { digits, bits, field: None });
        }
    }
}

#[derive(Default)]
pub struct Echoes {
    known: Vec<Echo>,
    learnt: usize,
}

struct Echo {
    /// A few bytes that tell it from the others, and how far from the start they stand.
    mark: ([u8; MARK_LENGTH], usize),
    text: Vec<u8>,
    found: Found,
    fields: Vec<Field>,
    blanks: Vec<Blank>,
    cpu: Span,
    settled: usize,
}

impl Echoes {
    /// `cpu` and `blanks` are where another line may differ, but the blanks only from `settled` on.
    pub fn learn(&mut self, text: &str, found: Found, fields: &[Field], cpu: Span, settled: usize, blanks: &Blanks) {
        let text = text.as_bytes();
        let stands_alone = |blank: &Blank| {
            text[blank.digits.range()].iter().all(u8::is_ascii_hexdigit)
                && matches!(text[blank.digits.range().end..], [] | [b' ', ..])
        };
        let placed = |blank: Blank| Blank { field: fields.iter().position(|field| field.raw == blank.digits), ..blank };
        let blanks = std::iter::once(Blank { digits: cpu, bits: 64, field: None }).chain(blanks.list.iter().copied());
        let blanks: Vec<Blank> = blanks.filter(stands_alone).map(placed).collect();
        // Lines of one function differ in what stands before their first number.
        let fixed =
            blanks.iter().find(|blank| blank.digits != cpu).map_or(text.len(), |blank| blank.digits.range().start);
        let Some((before, &mark)) = text[found.start..fixed].split_last_chunk() else { return };
        let (mark, text, fields) = ((mark, before.len()), text.to_vec(), fields.to_vec());
        let echo = Echo { mark, text, found, fields, blanks, cpu, settled };
        match self.known.get_mut(self.learnt % MOST_ECHOES) {
            Some(oldest) => *oldest = echo,
            None => self.known.push(echo),
        }
        self.learnt += 1;
    }

    /// What matching would find at `start`, if a known line tells.
    #[inline]
    pub fn recall(&self, text: &str, start: usize, fields: &mut Vec<Field>) -> Option<Found> {
        let text = text.as_bytes();
        let has_mark =
            |&&Echo { mark: (mark, at), .. }: &&Echo| text.get(start + at..start + at + MARK_LENGTH) == Some(&mark);
        self.known.iter().filter(has_mark).find_map(|echo| echo.read(text, start, fields))
    }
}

/// Other digits in a blank.
struct Filling<'a> {
    blank: &'a Blank,
    value: u64,
    length: usize,
}

impl Echo {
    #[inline]
    fn read(&self, text: &[u8], start: usize, fields: &mut Vec<Field>) -> Option<Found> {
        let mut fillings = SmallVec::<[Filling; 8]>::new();
        let (mut known, mut new) = (&self.text[self.found.start..], &text[start..]);
        let mut blanks = self.blanks.iter();
        loop {
            let same = common_length(known, new);
            if same == known.len() && same == new.len() {
                break;
            }
            let parting = self.text.len() - known.len() + same;
            let blank = blanks.find(|blank| parting <= blank.digits.range().end)?;
            let digits = &new[same - parting.checked_sub(blank.digits.range().start)?..];
            let (value, length) = number::digits::<16>(digits)?;
            if !number::fits(value, blank.bits) || (parting < self.settled && blank.digits != self.cpu) {
                return None;
            }
            fillings.push(Filling { blank, value, length });
            (known, new) = (&self.text[blank.digits.range().end..], &digits[length..]);
        }

        let mut found = Found { start, end: text.len() - (self.text.len() - self.found.end), ..self.found };
        fields.clone_from(&self.fields);
        // From the end, so that the spans before each are still those of the known line.
        for &Filling { blank, value, length } in fillings.iter().rev() {
            let end = blank.digits.range().start + length;
            shift(fields, blank.digits.end, end);
            if let Some(field) = blank.field.map(|place| &mut fields[place]) {
                (field.value, field.raw.end) = (Value::Number(value.cast_signed()), end as u32);
            } else if blank.digits == self.cpu {
                found.thread = thread_of(value);
            }
        }
        shift(fields, self.found.start as u32, start);
        Some(found)
    }
}

/// Moves the spans that start at `from` or later, as what stood there now stands at `to`.
#[inline]
fn shift(fields: &mut [Field], from: u32, to: usize) {
    if from as usize != to {
        for raw in fields.iter_mut().map(|field| &mut field.raw).filter(|raw| raw.start >= from && !raw.is_empty()) {
            *raw = Span { start: raw.start - from, end: raw.end - from }.shifted(to);
        }
    }
}
