//! The escapes of JSON's strings.

use std::fmt::Write;

use super::document::Json;
use crate::kernel::fill;

/// The characters that have an escape of one letter.
const ESCAPES: [(char, char); 8] = [
    ('"', '"'),
    ('\\', '\\'),
    ('\u{8}', 'b'),
    ('\u{c}', 'f'),
    ('\n', 'n'),
    ('\r', 'r'),
    ('\t', 't'),
    ('/', '/'),
];

fn letter_of(c: char) -> Option<char> {
    ESCAPES.iter().find(|(plain, _)| *plain == c).map(|(_, letter)| *letter)
}

/// `JSON_QUOTE`, which also escapes `/` and all that is not ASCII.
pub fn quote<'a>(buffer: &'a mut String, text: &str) -> &'a str {
    fill(buffer, |out| {
        out.push('"');
        for c in text.chars() {
            match letter_of(c) {
                Some(letter) => out.extend(['\\', letter]),
                None if c.is_ascii() => out.push(c),
                None => {
                    let mut units = [0; 2];
                    c.encode_utf16(&mut units)
                        .iter()
                        .try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
                }
            }
        }
        out.write_char('"')
    })
}

/// Text that is no JSON string stays as it is.
pub fn unquote<'a>(buffer: &'a mut String, text: &'a str) -> &'a str {
    let inside = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match inside.filter(|_| Json::parse(text).is_some()) {
        Some(inside) => unescaped(buffer, inside).unwrap_or(text),
        None => text,
    }
}

/// `None` if an escape is not valid.
pub(super) fn unescaped<'a>(buffer: &'a mut String, escaped: &'a str) -> Option<&'a str> {
    if !escaped.contains('\\') {
        return Some(escaped);
    }
    buffer.clear();
    unescape(escaped, buffer).map(|()| buffer.as_str())
}

/// Half of a surrogate pair becomes `?`, as in Java.
pub(super) fn unescape(mut rest: &str, out: &mut String) -> Option<()> {
    while let Some(backslash) = rest.find('\\') {
        out.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        if let Some((plain, _)) = ESCAPES.iter().find(|(_, letter)| rest[1..].starts_with(*letter))
        {
            out.push(*plain);
            rest = &rest[2..];
        } else {
            let units = [take_unit(&mut rest)?]
                .into_iter()
                .chain(std::iter::from_fn(|| take_unit(&mut rest)));
            out.extend(char::decode_utf16(units).map(|c| c.unwrap_or('?')));
        }
    }
    out.push_str(rest);
    Some(())
}

/// Reads a `\u00e9`.
fn take_unit(rest: &mut &str) -> Option<u16> {
    let (digits, after) = rest.strip_prefix("\\u")?.split_at_checked(4)?;
    let unit = u16::from_str_radix(digits, 16).ok()?;
    *rest = after;
    Some(unit)
}

/// A string with the fewest escapes. Its hexadecimal digits are capitals, unlike `serde_json`'s.
pub(super) fn write_string(mut rest: &str, out: &mut String) -> std::fmt::Result {
    out.push('"');
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..b' ')) {
        out.push_str(&rest[..at]);
        let byte = rest.as_bytes()[at];
        match letter_of(byte.into()) {
            Some(letter) => out.extend(['\\', letter]),
            None => write!(out, "\\u{byte:04X}")?,
        }
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
    out.write_char('"')
}
