//! How the text of an echo differs from its model's. Few events are ever shown, so only those are spelt out.

use std::borrow::Cow;

use super::Echoed;
use crate::field::Span;

/// Another number in one of the model's gaps.
#[derive(Clone, Copy, Debug)]
pub struct Filling {
    pub(super) value: u64,
    start: u16,
    end: u16,
    digits: u8,
    pub(super) usage: Use,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Use {
    Cpu,
    /// The value of the field at this place.
    Field(u8),
    /// The same, where the model's derivations depend on that value.
    Premise(u8),
    Unread,
}

/// Empty for an event that is no echo.
#[derive(Clone, Debug, Default)]
pub struct Differences {
    fillings: Vec<Filling>,
    /// One for all of the first `lines`, or else one for each.
    headers: String,
    header_length: usize,
    lines: usize,
}

impl Filling {
    #[inline]
    pub(super) fn new(gap: Span, value: u64, digits: usize, usage: Use) -> Self {
        Filling { value, start: gap.start as u16, end: gap.end as u16, digits: digits as u8, usage }
    }
}

impl Differences {
    pub fn clear(&mut self) {
        self.fillings.clear();
        self.headers.clear();
    }

    /// They must be clear.
    #[inline]
    pub(super) fn set(&mut self, echo: &Echoed) {
        self.fillings.extend_from_slice(echo.fillings);
        self.headers.push_str(echo.headers);
        (self.header_length, self.lines) = (echo.header_length, echo.lines());
    }

    /// What the log has where the model's `text` has `span`.
    pub fn spell<'a>(&self, text: &'a str, span: Span) -> Cow<'a, str> {
        let (mut spelt, mut from) = (Cow::default(), span.range().start);
        for filling in self.fillings.iter().filter(|filling| span.range().contains(&filling.start.into())) {
            let (before, digits) = (&text[from..filling.start.into()], filling.digits.into());
            spelt += Cow::Owned(format!("{before}{:0digits$x}", filling.value));
            from = filling.end.into();
        }
        spelt + &text[from..span.range().end]
    }

    pub fn header_of(&self, line: usize) -> &str {
        let start = (line * self.header_length).checked_rem(self.headers.len()).filter(|_| line < self.lines);
        start.map_or("", |start| &self.headers[start..start + self.header_length])
    }
}
