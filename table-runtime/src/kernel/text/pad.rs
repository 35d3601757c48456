//! `LPAD`, `RPAD` and `OVERLAY`, which count UTF-16 units as Flink's do. An emoji has two, and one
//! that is cut in half leaves a `?`.

use super::{Fault, push_repeated};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

#[inline]
pub(in crate::kernel) fn utf16_length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// The whole characters before and after a cut, and the `?` of one that it goes through.
pub(super) fn cut_after(text: &str, mut units: usize) -> [&str; 3] {
    for (at, character) in text.char_indices() {
        match units.checked_sub(character.len_utf16()) {
            Some(left) => units = left,
            None if units == 0 => return [&text[..at], "", &text[at..]],
            None => return [&text[..at], "?", &text[at + character.len_utf8()..]],
        }
    }
    [text, "", ""]
}

/// NULL for a negative length or an empty filler.
#[inline]
pub fn pad<'a>(
    buffer: &'a mut String,
    side: Side,
    text: &str,
    length: i64,
    filler: &str,
) -> Result<Option<&'a str>, Fault> {
    let (Ok(length), false) = (usize::try_from(length), filler.is_empty()) else { return Ok(None) };
    let (missing, filler_length) =
        (length.saturating_sub(utf16_length(text)), utf16_length(filler));
    let ([kept, half, _], [rest, half_of_rest, _]) =
        (cut_after(text, length), cut_after(filler, missing % filler_length));
    buffer.clear();
    if side == Side::Right {
        buffer.extend([kept, half]);
    }
    push_repeated(buffer, filler, missing / filler_length)?;
    buffer.extend([rest, half_of_rest]);
    if side == Side::Left {
        buffer.extend([kept, half]);
    }
    Ok(Some(buffer))
}

/// For a result of a `NOT NULL` type.
#[inline]
pub fn pad_not_null<'a>(
    buffer: &'a mut String,
    side: Side,
    text: &str,
    length: i64,
    filler: &str,
) -> Result<&'a str, Fault> {
    pad(buffer, side, text, length, filler)?.ok_or_else(|| match filler {
        "" => Fault::new("cannot pad with the empty string"),
        _ => Fault::new(format!("cannot pad to the negative length {length}")),
    })
}

pub fn overlay<'a>(buffer: &'a mut String, text: &'a str, new: &str, start: i64) -> &'a str {
    overlay_for(buffer, text, new, start, utf16_length(new) as i64)
}

/// A start outside the text changes nothing, and a length below 1 replaces all the rest.
pub fn overlay_for<'a>(
    buffer: &'a mut String,
    text: &'a str,
    new: &str,
    start: i64,
    length: i64,
) -> &'a str {
    let units = utf16_length(text) as i64;
    if !(1..=units).contains(&start) {
        return text;
    }
    let end = start - 1 + if length > 0 { length.min(units) } else { units };
    let ([before, first_half, _], [_, second_half, after]) =
        (cut_after(text, start as usize - 1), cut_after(text, end as usize));
    super::concat(buffer, &[before, first_half, new, second_half, after])
}
