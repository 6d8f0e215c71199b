//! What the InfiniBand tools and their libraries write: `ibwarn: [PID] function: `, `TOOL: iberror: failed: ` and
//! `FILE.c:LINE; `.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_while1};
use nom::character::complete::{char, digit1, multispace0, u64 as number};
use nom::combinator::{consumed, opt, verify};
use nom::sequence::{delimited, preceded, terminated};

use super::{Envelope, Parsed};
use crate::field::{Field, Span, Value};
use crate::parse::matcher::is_word_byte;
use crate::tables::{component, key};

/// The process id, as its digits and their value, and the function.
type Caller<'a> = ((&'a [u8], u64), &'a [u8]);

pub fn open(text: &str, start: usize, fields: &mut Vec<Field>) -> Option<Envelope> {
    let input = &text.as_bytes()[start..];
    let (rest, word) = first_word(input).ok()?;
    let span = |part| Span::within(text.as_bytes(), part);
    let (body, component, caller) = match word {
        b"ibwarn" => caller(rest).map(|(body, caller)| (body, component::IBWARN, Some(caller))).ok()?,
        b"ibpanic" => caller(rest).map(|(body, caller)| (body, component::IBERROR, Some(caller))).ok()?,
        _ if word.ends_with(b"query_smp.c") || word.ends_with(b"ibnetdisc.c") => {
            let located: Parsed<_> = (digit1, char(';')).parse(rest);
            (located.ok()?.0, component::IBWARN, None)
        }
        _ => {
            let (body, caller) = fatal(rest).ok()?;
            let tool = word.rsplit(|&byte| byte == b'/').next()?;
            fields.push(Field::text(key::TOOL, span(tool)));
            (body, component::IBERROR, caller)
        }
    };
    let envelope = Envelope::new(component, text, body);
    let Some(((digits, pid), function)) = caller else { return Some(envelope) };
    fields.push(Field { key: key::PID, space: None, raw: span(digits), value: Value::Number(pid.cast_signed()) });
    fields.push(Field::text(key::FUNCTION, span(function)));
    Some(Envelope { function: span(function), thread: pid, ..envelope })
}

fn first_word(input: &[u8]) -> Parsed<'_, &[u8]> {
    terminated(take_till1(|byte: u8| byte == b':' || byte.is_ascii_whitespace()), char(':')).parse(input)
}

fn caller(input: &[u8]) -> Parsed<'_, Caller<'_>> {
    let pid = delimited((multispace0, alt((tag("[pid"), tag("["))), multispace0), consumed(number), char(']'));
    let function = delimited(multispace0, take_while1(|byte| is_word_byte(&byte)), char(':'));
    (verify(pid, |&(_, pid): &(&[u8], u64)| pid <= u32::MAX.into()), function).parse(input)
}

/// The caller is there only with `-d`.
fn fatal(input: &[u8]) -> Parsed<'_, Option<Caller<'_>>> {
    let word = |word: &'static str| preceded(multispace0, tag(word));
    delimited(word("iberror:"), opt(caller), word("failed:")).parse(input)
}
