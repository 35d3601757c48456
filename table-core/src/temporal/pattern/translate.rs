//! Splits a pattern into runs of letters, quoted text and optional sections.

use std::iter::Peekable;
use std::str::Chars;

use super::{Dialect, Item, PatternError, letters};

/// Reading and writing recurse once for each `[`.
pub(super) const MAX_DEPTH: usize = 32;

pub(super) fn items(pattern: &str, dialect: Dialect) -> Result<Vec<Item>, PatternError> {
    section(&mut pattern.chars().peekable(), dialect, 0)
}

/// Reads up to the section's `]`, or the pattern's end, which closes all sections.
fn section(
    rest: &mut Peekable<Chars<'_>>,
    dialect: Dialect,
    depth: usize,
) -> Result<Vec<Item>, PatternError> {
    let mut items = Vec::new();
    while let Some(sign) = rest.next() {
        match (sign, dialect) {
            ('\'', _) => quoted(rest, &mut items)?,
            ('[', Dialect::Strict) if depth == MAX_DEPTH => return Err(PatternError::TooDeep),
            ('[', Dialect::Strict) => {
                items.push(Item::Optional(section(rest, dialect, depth + 1)?))
            }
            (']', Dialect::Strict) if depth == 0 => return Err(PatternError::UnopenedSection),
            (']', Dialect::Strict) => break,
            ('{' | '}' | '#', Dialect::Strict) => return Err(PatternError::Reserved(sign)),
            ('p', Dialect::Strict) => {
                let width = run_length(sign, rest);
                let letter =
                    rest.next_if(char::is_ascii_alphabetic).ok_or(PatternError::NothingToPad)?;
                let item = letters::strict(letter, run_length(letter, rest))?;
                items.push(Item::Padded(width, item.into()));
            }
            _ if !sign.is_ascii_alphabetic() => push_literal(sign, &mut items),
            (_, Dialect::Strict) => items.push(letters::strict(sign, run_length(sign, rest))?),
            (_, Dialect::Lenient) => items.push(letters::lenient(sign, run_length(sign, rest))?),
        }
    }
    Ok(items)
}

/// The first of the run is already read.
fn run_length(letter: char, rest: &mut Peekable<Chars<'_>>) -> usize {
    1 + std::iter::from_fn(|| rest.next_if_eq(&letter)).count()
}

/// Reads what follows a quote. Two quotes stand for one, inside quotes and outside.
fn quoted(rest: &mut Peekable<Chars<'_>>, items: &mut Vec<Item>) -> Result<(), PatternError> {
    if let Some(quote) = rest.next_if_eq(&'\'') {
        push_literal(quote, items);
        return Ok(());
    }
    loop {
        match rest.next().ok_or(PatternError::OpenQuote)? {
            '\'' if rest.next_if_eq(&'\'').is_none() => return Ok(()),
            sign => push_literal(sign, items),
        }
    }
}

fn push_literal(sign: char, items: &mut Vec<Item>) {
    match items.last_mut() {
        Some(Item::Literal(text)) => text.push(sign),
        _ => items.push(Item::Literal(sign.into())),
    }
}
