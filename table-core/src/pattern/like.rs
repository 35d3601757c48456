//! `LIKE`, matched without a regular expression and without allocating.

use std::ops::Range;

use super::{PatternError, escaped, is_line_end};

/// A compiled `LIKE` pattern. The default is the empty one.
#[derive(Debug, Default)]
pub struct Like {
    /// All characters that are no wildcards, without their escapes.
    literals: String,
    parts: Vec<Element>,
}

#[derive(Debug, PartialEq)]
enum Element {
    Literal(Range<usize>),
    /// `_`.
    One,
    /// `%`.
    Many,
}

/// A pattern that one method of `str` can test.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LikeShape<'a> {
    /// `abc%`.
    Prefix(&'a str),
    /// `%abc`.
    Suffix(&'a str),
    /// `%abc%`.
    Infix(&'a str),
}

impl Like {
    /// Becomes this pattern, and reuses its memory.
    pub fn compile(&mut self, pattern: &str, escape: Option<char>) -> Result<(), PatternError> {
        self.literals.clear();
        self.parts.clear();
        let mut characters = pattern.chars();
        while let Some(character) = characters.next() {
            match character {
                _ if Some(character) == escape => {
                    self.push_literal(escaped(characters.next(), character, "%_")?);
                }
                '%' if self.parts.last() == Some(&Element::Many) => {}
                '%' => self.parts.push(Element::Many),
                '_' => self.parts.push(Element::One),
                _ => self.push_literal(character),
            }
        }
        Ok(())
    }

    fn push_literal(&mut self, character: char) {
        let start = self.literals.len();
        self.literals.push(character);
        match self.parts.last_mut() {
            Some(Element::Literal(range)) => range.end = self.literals.len(),
            _ => self.parts.push(Element::Literal(start..self.literals.len())),
        }
    }

    /// Its shape, if it has one of the simple ones.
    pub fn shape(&self) -> Option<LikeShape<'_>> {
        match self.parts[..] {
            [Element::Literal(_), Element::Many] => Some(LikeShape::Prefix(&self.literals)),
            [Element::Many, Element::Literal(_)] => Some(LikeShape::Suffix(&self.literals)),
            [Element::Many, Element::Literal(_), Element::Many] => {
                Some(LikeShape::Infix(&self.literals))
            }
            _ => None,
        }
    }

    /// Whether it matches all of the text.
    pub fn is_match(&self, text: &str) -> bool {
        // What stands between two `%` has a fixed length, so its first match is always the best.
        let mut runs = self.parts.split(|part| *part == Element::Many);
        let Some(rest) = self.strip_prefix(runs.next().unwrap_or_default(), text) else {
            return false;
        };
        let Some(last) = runs.next_back() else { return rest.is_empty() };
        self.strip_suffix(last, rest)
            .and_then(|middle| runs.try_fold(middle, |rest, run| self.after_first(run, rest)))
            .is_some()
    }

    fn strip_prefix<'a>(&self, run: &[Element], text: &'a str) -> Option<&'a str> {
        run.iter().try_fold(text, |rest, part| match part {
            Element::Literal(range) => rest.strip_prefix(&self.literals[range.clone()]),
            _ => rest.strip_prefix(|character| !is_line_end(character)),
        })
    }

    fn strip_suffix<'a>(&self, run: &[Element], text: &'a str) -> Option<&'a str> {
        run.iter().try_rfold(text, |rest, part| match part {
            Element::Literal(range) => rest.strip_suffix(&self.literals[range.clone()]),
            _ => rest.strip_suffix(|character| !is_line_end(character)),
        })
    }

    /// What follows the first match of `run`.
    fn after_first<'a>(&self, run: &[Element], mut text: &'a str) -> Option<&'a str> {
        loop {
            if let [Element::Literal(range), ..] = run {
                let literal = self.literals[range.clone()].as_bytes();
                text = &text[memchr::memmem::find(text.as_bytes(), literal)?..];
            }
            if let Some(rest) = self.strip_prefix(run, text) {
                return Some(rest);
            }
            text = text.strip_prefix(|_| true)?;
        }
    }
}
