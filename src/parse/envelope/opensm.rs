//! `[THREAD] 0x01 -> prefix: function: ERR 3113: `, and what is left of it in syslog or in a trimmed paste.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_while, take_while_m_n, take_while1};
use nom::character::complete::{char, multispace0, multispace1};
use nom::combinator::{map_opt, opt, peek, recognize, verify};
use nom::sequence::{delimited, preceded, terminated};

use super::{Envelope, Parsed};
use crate::field::{Field, Span};
use crate::line::Prefix;
use crate::tables::{Tables, component, key, space};

/// The tags under which syslog and the journal keep its messages and its standard output.
const PROGRAMS: [&str; 3] = ["OpenSM", "opensm", "opensm-launch"];
/// The lines that follow an error and name no function, for a paste that has lost its headers.
const PATH_LINES: [&str; 2] = ["Received SMP on a", "Directed Path Dump of"];
/// The level bits of errors, information and syslog. Lines at other levels narrate what is going well.
const USUAL_LEVELS: u64 = 0x83;

/// The message of an ERR line starts at `ERR`, so that patterns match the code and the text together.
pub fn open(tables: &Tables, text: &str, start: usize, prefix: &Prefix, fields: &mut Vec<Field>) -> Option<Envelope> {
    let input = &text.as_bytes()[start..];
    let (rest, header) = opt(header).parse(input).ok()?;
    let is_signed = header.is_some() || PROGRAMS.contains(&prefix.program.of(text));
    let (body, function) = labels(rest, is_signed);
    let code = code(body).ok().map(|(after, code)| (after, Span::within(text.as_bytes(), code)));
    let area = code.and_then(|(_, code)| tables.opensm_area(code.of(text)));
    let is_ours = is_signed
        || match code {
            Some(_) if !function.is_empty() => function.contains(&b'_') && area.is_some(),
            Some((after, _)) => after.starts_with(b":") && area.is_some() && start == prefix.margin,
            None => PATH_LINES.iter().any(|line| rest.starts_with(line.as_bytes())),
        };
    if !is_ours {
        return None;
    }
    let span = |part| Span::within(text.as_bytes(), part);
    if let Some((_, code)) = code {
        fields.push(Field { space: Some(space::OPENSM_ERROR), ..Field::text(key::CODE, code) });
        fields.extend(area.map(|area| Field::phrase(key::AREA, &area.meaning)));
    }
    fields.extend((!function.is_empty()).then(|| Field::text(key::FUNCTION, span(function))));
    let (thread, level) = header.unwrap_or_default();
    Some(Envelope {
        function: span(function),
        thread: thread.unwrap_or(0),
        may_continue: !is_signed && function.is_empty() && code.is_some(),
        is_narration: level.is_some_and(|level| level & USUAL_LEVELS == 0),
        ..Envelope::new(component::OPENSM, text, body)
    })
}

fn hex<'a>(least: usize, most: usize) -> impl Parser<&'a [u8], Output = u64, Error = ()> {
    map_opt(take_while_m_n(least, most, |byte: u8| byte.is_ascii_hexdigit()), |digits| {
        u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    })
}

/// The thread and the level. An arrow alone is too common, so there an ERR code or a path must follow.
fn header(input: &[u8]) -> Parsed<'_, (Option<u64>, Option<u64>)> {
    let thread = terminated(delimited(char('['), hex(4, 16), char(']')), multispace0);
    let level = delimited(tag("0x"), hex(2, 2), multispace1);
    let (rest, (thread, level)) = terminated((opt(thread), opt(level)), (tag("->"), multispace0)).parse(input)?;
    let (body, _) = labels(rest, false);
    let is_sure = thread.is_some()
        || code(body).is_ok()
        || PATH_LINES.iter().chain(&["SMP dump:"]).any(|line| body.starts_with(line.as_bytes()))
        || (level.is_some() && rest.first().is_some_and(|first| first.is_ascii_alphabetic() || *first == b'_'));
    if is_sure { Ok((rest, (thread, level))) } else { Err(nom::Err::Error(())) }
}

/// What follows the function's name, and that name. `--log_prefix` puts any text before it.
fn labels(input: &[u8], is_signed: bool) -> (&[u8], &[u8]) {
    let name = || take_while1::<_, _, ()>(|byte: u8| byte.is_ascii_alphanumeric() || byte == b'_');
    let label = || terminated(name(), (char(':'), multispace1));
    let is_function = |name: &[u8]| name.contains(&b'_') && !name[0].is_ascii_uppercase();
    let log_prefix = (take_while(|byte| byte != b':' && byte != b'\n'), char(':'), multispace1);
    let prefixed = preceded(verify(log_prefix, |_| is_signed), verify(label(), is_function));
    alt((verify(label(), is_function), prefixed, terminated(label(), peek(code))))
        .parse(input)
        .unwrap_or((input, &input[..0]))
}

/// Most codes are four hex digits. Some have the letter O for a zero, or three or five digits, and Nue's are `NUE01`.
fn code(input: &[u8]) -> Parsed<'_, &[u8]> {
    let digits = |count| take_while_m_n(count, count, |byte: u8| byte.is_ascii_hexdigit() || byte == b'O');
    let odd = |count| terminated(digits(count), peek(char(':')));
    let word = alt((recognize((tag("NUE"), digits(2))), odd(5), digits(4), odd(3)));
    preceded((tag("ERR"), multispace1), word).parse(input)
}
