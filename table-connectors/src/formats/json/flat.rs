//! Finds the values of an object on one line that has no escapes and nothing nested, by its quotes.

use std::ops::Range;

use super::keys::{KeyUse, Keys};
use crate::codec::plain;
use crate::framing::marks::{Alphabet, Marked};

pub const ALPHABET: Alphabet = Alphabet { separator: b'"', breaks: [b'\\'; 2] };

/// Sets where the value of each column is that the object has. `None` if it is no such object, or
/// if its keys need a closer look.
pub fn locate(
    line: Marked<'_>,
    keys: &mut Keys,
    values: &mut [Option<Range<usize>>],
) -> Option<()> {
    values.fill(None);
    let (text, mut starts) = (line.text.as_bytes(), line.starts);
    let part = |start: u32, next: u32| text.get(start as usize..next as usize - 1);
    (part(*starts.split_off_first()?, *starts.first()?)? == b"{").then_some(())?;
    let mut foreign = 0;
    for member in 0.. {
        let &[key, colon, next] = starts.first_chunk()?;
        let role = keys.role(member, part(key, colon)?);
        let (value, after) = match part(colon, next)? {
            b":" | b": " => {
                let &[_, _, _, after, end] = starts.first_chunk()?;
                starts = &starts[4..];
                (next as usize - 1..after as usize, part(after, end)?)
            }
            [b':', b' ', rest @ ..] | [b':', rest @ ..] => {
                let (start, length) = (next as usize - 1 - rest.len(), literal_length(rest)?);
                starts = &starts[2..];
                (start..start + length, &rest[length..])
            }
            _ => return None,
        };
        // A `match` would be an indirect jump for each member.
        if let KeyUse::Column(column) = role {
            values[column] = Some(value);
        } else if role != KeyUse::Unread {
            foreign += usize::from(role == KeyUse::Foreign);
            if let KeyUse::Alike(column) = role
                && values[column].replace(value).is_some()
            {
                return None;
            }
        }
        match after {
            b"," | b", " => {}
            b"}" if starts.len() == 1 => return (foreign <= member).then_some(()),
            _ => return None,
        }
    }
    None
}

/// The length of the number without an exponent, or of the word, that the bytes start with.
#[inline(always)]
fn literal_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [digits @ .., b','] if digits.first() != Some(&b'0') && plain::is_short_number(digits) => {
            Some(digits.len())
        }
        _ => other_literal_length(bytes),
    }
}

fn other_literal_length(bytes: &[u8]) -> Option<usize> {
    let after_digits = |start: usize| {
        let count = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(start + count)
    };
    let sign = usize::from(bytes.first() == Some(&b'-'));
    let Some(end) = after_digits(sign) else {
        return ["null", "true", "false"]
            .iter()
            .find(|word| bytes.starts_with(word.as_bytes()))
            .map(|word| word.len());
    };
    match bytes.get(end) {
        _ if bytes[sign] == b'0' && end > sign + 1 => None,
        Some(b'.') => after_digits(end + 1),
        _ => Some(end),
    }
}
