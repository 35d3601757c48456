//! Finds one text in another. Position 0 means that it is not there.

use memchr::memmem;

use super::{Fault, last, length, magnitude, split_after};

/// The position of the character that starts at this byte.
#[inline]
fn position_of(text: &str, byte: Option<usize>) -> i32 {
    byte.map_or(0, |byte| length(&text[..byte]) + 1)
}

/// The empty text is at 1, wherever the search starts.
#[inline]
pub fn locate(part: &str, text: &str, start: i64) -> i32 {
    instr(text, part, start.max(1))
}

#[inline]
pub fn instr(text: &str, part: &str, start: i64) -> i32 {
    occurrence(text, part, start, 0)
}

pub fn nth_instr(text: &str, part: &str, start: i64, nth: i64) -> Result<i32, Fault> {
    if nth < 1 {
        return Err(Fault::new(format!("occurrences are counted from 1, and this is {nth}")));
    }
    Ok(occurrence(text, part, start, magnitude(nth - 1)))
}

/// Occurrences may overlap. A negative `start` counts from the end, and searches backwards.
#[inline]
fn occurrence(text: &str, part: &str, start: i64, skipped: usize) -> i32 {
    let Some(passed) = magnitude(start).checked_sub(1) else { return 0 };
    let (bytes, part) = (text.as_bytes(), part.as_bytes());
    if part.is_empty() {
        return if start > 0 { 1 } else { length(text) + 1 };
    }
    let found = if start > 0 {
        let from = |byte: usize| Some(byte + memmem::find(&bytes[byte..], part)?);
        let first = from(split_after(text, passed).0.len());
        first.and_then(|first| (0..skipped).try_fold(first, |found, _| from(found + 1)))
    } else {
        let before = |byte: usize| memmem::rfind(&bytes[..byte], part);
        let first = last(text, passed).and_then(|passed| before(text.len() - passed.len()));
        first.and_then(|first| (0..skipped).try_fold(first, |at, _| before(at + part.len() - 1)))
    };
    position_of(text, found)
}
