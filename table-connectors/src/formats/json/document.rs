//! Finds the objects of a JSON file as people save it: spread over lines, or all in one array.

use table_runtime::{Error, ErrorKind, Result, excerpt};

use super::{malformed, split};
use crate::codec::{Damage, Decoded};
use crate::framing::{Lines, Sequel};

const INDENT: [char; 2] = [' ', '\t'];

#[derive(Default)]
pub struct Document {
    pub is_in_array: bool,
    /// The indentation of a damaged object that is still open. Lines with more belong to it.
    pub damaged_indent: Option<usize>,
}

pub enum Next<'a> {
    /// It may be malformed.
    Record(&'a str),
    /// A further line of a damaged object.
    Remnant,
    /// What stands between records has been taken.
    Punctuation,
    NeedsMore,
}

impl Next<'_> {
    /// For what gives no row.
    pub fn pass(self, damage: &mut Damage) -> Result<Decoded> {
        if matches!(self, Self::Remnant) {
            damage.skip(Error::new(ErrorKind::Data, "this line belongs to a damaged object"))?;
        }
        Ok(if matches!(self, Self::NeedsMore) { Decoded::NeedsMore } else { Decoded::Record })
    }
}

impl Document {
    /// Whether the next line is neither in an array nor part of a damaged object.
    #[inline]
    pub fn is_between_records(&self) -> bool {
        !self.is_in_array && self.damaged_indent.is_none()
    }

    pub fn next<'a>(&mut self, lines: &'a mut Lines) -> Result<Next<'a>> {
        let indent = indent_of(lines.rest());
        let text = &lines.rest()[indent..];
        if let Some(damaged) = self.damaged_indent
            && (indent > damaged || text.starts_with(['}', ']']))
        {
            return Ok(lines.take_line().map_or(Next::NeedsMore, |_| Next::Remnant));
        }
        self.damaged_indent.take_if(|_| !text.is_empty());
        let length = match (text.as_bytes().first(), self.is_in_array) {
            (None, _) if indent == 0 => return Ok(Next::NeedsMore),
            (None, _) => 0,
            (Some(b'\r'), _) if text.starts_with("\r\n") => 2,
            (Some(b'\r' | b'\n' | b'\x0c' | b','), _) => 1,
            // Files that were joined end to end each bring their byte-order mark.
            _ if text.starts_with('\u{feff}') => '\u{feff}'.len_utf8(),
            (Some(b'['), false) if opens_array(text, lines) => {
                self.is_in_array = true;
                1
            }
            (Some(b']'), true) => {
                self.is_in_array = false;
                1
            }
            (Some(_), true) => return element(lines, indent),
            (Some(_), false) => return Ok(self.record(lines, indent)),
        };
        lines.take_counting(indent + length);
        Ok(Next::Punctuation)
    }

    fn record<'a>(&mut self, lines: &'a mut Lines, indent: usize) -> Next<'a> {
        let text = &lines.rest()[indent..];
        match split::length_of_first(text) {
            Ok(length) if text.starts_with('{') => {
                Next::Record(lines.take_counting(indent + length))
            }
            Err(error) if error.is_eof() && lines.sequel != Sequel::End => Next::NeedsMore,
            _ => {
                let line = lines.take_line().unwrap_or_default();
                self.note_damage(line);
                Next::Record(line)
            }
        }
    }

    /// These lines are skipped, or may be.
    pub fn note_damage(&mut self, text: &str) {
        if split::is_left_open(text) {
            self.damaged_indent.get_or_insert(indent_of(text));
        }
    }

    pub fn end(self) -> Result<()> {
        if self.is_in_array {
            return Err(Error::new(
                ErrorKind::Data,
                "the array of objects is never closed; the file may be cut short",
            ));
        }
        Ok(())
    }
}

fn indent_of(text: &str) -> usize {
    text.len() - text.trim_start_matches(INDENT).len()
}

/// A line of a log, such as `[INFO] started`, opens no array. Nor does a line whose own syntax is
/// broken, which can thus be skipped.
fn opens_array(text: &str, lines: &Lines) -> bool {
    let first = text[1..].trim_start_matches(INDENT).bytes().next();
    let is_broken = |line| split::length_of_first(line).is_err_and(|error| !error.is_eof());
    first.is_none_or(|byte| b"{]\r\n".contains(&byte)) && !lines.peek_line().is_some_and(is_broken)
}

/// Broken syntax cannot be skipped here, since there is no telling where the next element starts.
fn element(lines: &mut Lines, indent: usize) -> Result<Next<'_>> {
    let (text, has_more) = (&lines.rest()[indent..], lines.sequel != Sequel::End);
    let length = match split::length_of_first(text) {
        Ok(length) => length,
        Err(error) if error.is_eof() && has_more => return Ok(Next::NeedsMore),
        Err(error) => return Err(malformed(text, &error)),
    };
    match text[length..].trim_ascii_start().bytes().next() {
        None if lines.sequel == Sequel::More => Ok(Next::NeedsMore),
        None | Some(b',' | b']') => Ok(Next::Record(lines.take_counting(indent + length))),
        Some(_) => {
            let cause = format!("a comma is missing after {}", excerpt(&text[..length]));
            Err(Error::new(ErrorKind::Data, cause))
        }
    }
}

/// Whether these lines, which start between records, surely end between records too. They do if the
/// last is a whole value and the one before it ends a value: JSON would need a comma between the two.
pub fn ends_between_records(lines: &[u8]) -> bool {
    let lines = lines.trim_ascii_end();
    let (earlier, last) = lines.split_at(memchr::memrchr(b'\n', lines).unwrap_or(0));
    matches!(earlier.trim_ascii_end().last(), None | Some(b'}' | b']'))
        && matches!(last.trim_ascii_start(), [b'{', .., b'}'] | [b'[', .., b']'])
        && str::from_utf8(last.trim_ascii_start())
            .is_ok_and(|last| split::length_of_first(last).is_ok_and(|length| length == last.len()))
}
