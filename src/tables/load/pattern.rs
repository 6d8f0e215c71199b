//! The pattern language: text with holes such as `{status:num}`.

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_till};
use nom::combinator::{all_consuming, value};
use nom::multi::many0;
use nom::sequence::delimited;
use nom::{IResult, Parser};

use super::super::model::*;
use super::{Builder, Checked, flaw, leak, unknown};

const FORMS: [(&str, Form); 9] = [
    ("dec", Form::Dec),
    ("hex", Form::Hex),
    ("num", Form::Num),
    ("either", Form::Either),
    ("word", Form::Word),
    ("text", Form::Text),
    ("rest", Form::Rest),
    ("route", Form::Route),
    ("gid", Form::Gid),
];

#[derive(Clone, Copy)]
pub enum Segment<'a> {
    Plain(&'a str),
    Braced(&'a str),
}

/// Splits a pattern or a sentence at its braces. `{{` and `}}` stand for the braces themselves.
pub(super) fn segments(text: &str) -> Checked<Vec<Segment<'_>>> {
    let segment = alt((
        value(Segment::Plain("{"), tag("{{")),
        value(Segment::Plain("}"), tag("}}")),
        delimited(tag("{"), take_till(|next| next == '{' || next == '}'), tag("}")).map(Segment::Braced),
        is_not("{}").map(Segment::Plain),
    ));
    let parsed: IResult<_, _> = all_consuming(many0(segment)).parse(text);
    parsed
        .map(|(_, segments)| segments)
        .or_else(|_| flaw(text, "a brace is not paired; write {{ or }} for a brace itself"))
}

impl Builder {
    pub(super) fn pattern(&mut self, text: &str) -> Checked<Pattern> {
        let mut pieces = Vec::new();
        for segment in segments(text)? {
            pieces.push(match segment {
                Segment::Plain(literal) => Piece::Literal(leak(literal)),
                Segment::Braced("pairs") => Piece::Pairs,
                Segment::Braced("end") => Piece::LineEnd,
                Segment::Braced(hole) => Piece::Capture(self.hole(hole)?),
            });
        }
        if pieces.is_empty() {
            return flaw("pattern", "the pattern is empty");
        }
        Ok(pieces.into_iter().collect())
    }

    /// `NAME:FORM` or `NAME:FORM:SPACE`. The name may be empty, and a form may end in its width in bits.
    pub(super) fn hole(&mut self, text: &str) -> Checked<Hole> {
        let mut parts = text.splitn(3, ':');
        let (name, Some(spelling)) = (parts.next().unwrap_or_default(), parts.next()) else {
            return flaw(
                text,
                format!("the hole `{{{text}}}` has no form; allowed here: {{NAME:FORM}}, such as {{port:dec}}"),
            );
        };
        let form_name = spelling.trim_end_matches(|last: char| last.is_ascii_digit());
        let form = FORMS.iter().find(|(name, _)| *name == form_name).map(|&(_, form)| form);
        let bits = if form_name == spelling { Some(64) } else { spelling[form_name.len()..].parse().ok() };
        let (Some(form), Some(bits @ 1..=64)) = (form, bits) else {
            return unknown("form", spelling, FORMS.iter().map(|&(name, _)| name));
        };
        if name.is_empty() {
            return Ok(Hole { key: None, form, bits, space: None });
        }
        let key = self.intern_field(name)?;
        Ok(Hole { key: Some(key), form, bits, space: self.space_for(key, parts.next())? })
    }
}
