//! `ADDRCONF(NETDEV_UP): ib0: `. Every interface gets these lines, and only its name shows that it is IPoIB's.

use nom::Parser;
use nom::bytes::complete::{tag, take_till1};
use nom::character::complete::multispace1;
use nom::combinator::{opt, verify};
use nom::sequence::delimited;

use super::{Envelope, Parsed};
use crate::field::{Field, Span};
use crate::tables::{component, key};

pub fn open(text: &str, start: usize, fields: &mut Vec<Field>) -> Option<Envelope> {
    let (body, name) = interface(&text.as_bytes()[start..]).ok()?;
    fields.push(Field::text(key::INTERFACE, Span::within(text.as_bytes(), name)));
    Some(Envelope::new(component::IPOIB, text, body))
}

/// `ib0`, or as udev names it: `ibp3s0`, `ibs1`, `ibo1`. `ibft0` and `ibmveth0` are Ethernet.
fn interface(input: &[u8]) -> Parsed<'_, &[u8]> {
    let event = (opt(tag("IPv6: ")), tag("ADDRCONF("), take_till1(|byte| byte == b')'), tag("):"), multispace1);
    let is_ipoib = |name: &[u8]| matches!(name, [b'i', b'b', b'0'..=b'9' | b'p' | b'P' | b's' | b'o', ..]);
    delimited(event, verify(take_till1(|byte| byte == b':'), is_ipoib), tag(":")).parse(input)
}
