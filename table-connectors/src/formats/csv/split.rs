//! Splits CSV records into fields.
//!
//! The `csv` crate cannot read Flink's dialect: it has no escapes outside quotes, drops empty
//! lines, and takes a quote that is never closed, or text after one that is, without an error.

use super::descriptor as csv;
use table_core::connector::Options;

use crate::codec::conventions::PointDoubt;
use crate::framing::lines::{count_line_ends, line_end_length};
use crate::framing::marks::{Alphabet, Marked};

#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    pub quote: Option<u8>,
    pub escape: Option<u8>,
    /// Whether spaces follow each separator, as in `a, b`.
    pub is_spaced: bool,
    /// Whether spaces outside quotes are dropped at both ends of a field.
    pub trims: bool,
    /// Whether a quote after spaces still opens a field, and the escape with `N` is kept, as MySQL's NULL.
    pub is_loose: bool,
}

impl Dialect {
    /// Nor any escapes.
    pub fn has_no_quotes(self, lines: &[u8]) -> bool {
        [self.quote, self.escape]
            .into_iter()
            .flatten()
            .all(|byte| memchr::memchr(byte, lines).is_none())
    }

    /// Whether the lines have no escapes, and each quote that starts a field has its end among them.
    pub fn closes_all_quotes(self, lines: &[u8]) -> bool {
        let (Some(quote), None) = (self.quote, self.escape) else {
            return self.has_no_quotes(lines);
        };
        let mut quotes = memchr::memchr_iter(quote, lines);
        // A doubled quote reads as one that ends a field and one that starts another.
        while let Some(start) = quotes.next() {
            let starts_field =
                start == 0 || [self.delimiter, b'\n', b'\r', quote].contains(&lines[start - 1]);
            if !starts_field || quotes.next().is_none() {
                return false;
            }
        }
        true
    }

    /// Semicolons are the separator of countries that group thousands with points. Those use tabs
    /// too, but so do many programs, and a file without a header is mostly a program's.
    pub fn point_doubt(self, has_header: bool) -> PointDoubt {
        match (self.delimiter, has_header) {
            (b';', true) => PointDoubt::Everywhere,
            (b',', _) => PointDoubt::Nowhere,
            (b';', false) | (_, true) => PointDoubt::WhereRounded,
            (_, false) => PointDoubt::Nowhere,
        }
    }

    /// `None` if separators alone do not cut its lines into fields.
    pub fn alphabet(self) -> Option<Alphabet> {
        let breaks = [self.quote, self.escape].map(|byte| byte.unwrap_or(b'\n'));
        let is_plain = !self.is_spaced
            && !self.trims
            && !breaks.contains(&self.delimiter)
            && self.delimiter != b'\r';
        is_plain.then_some(Alphabet { separator: self.delimiter, breaks })
    }

    pub fn new(options: &Options) -> Self {
        Self {
            delimiter: options.character(csv::DELIMITER).unwrap_or(b','),
            quote: options.character(csv::QUOTE).filter(|_| !options.flag(csv::NO_QUOTE)),
            escape: options.character(csv::ESCAPE),
            is_spaced: false,
            trims: options.flag(csv::TRIM_SPACES),
            is_loose: (options.flag(csv::HEADER) || options.flag(csv::LOOSE))
                && !options.is(csv::TRIM_SPACES, "false"),
        }
    }
}

/// The fields of one record.
#[derive(Default)]
pub struct Fields {
    /// Without quotes and escapes. One byte follows each field.
    text: String,
    starts: Vec<u32>,
    /// If the record has quotes or escapes, whether each field is in quotes.
    quoted: Vec<bool>,
}

/// How much of the text a record takes.
pub struct Extent {
    pub bytes: usize,
    pub lines: u64,
    pub fault: Option<&'static str>,
}

impl Fields {
    #[inline]
    pub fn marked(&self) -> Marked<'_> {
        Marked { text: &self.text, starts: &self.starts }
    }

    pub fn len(&self) -> usize {
        self.marked().len()
    }

    #[inline]
    pub fn quoted(&self) -> &[bool] {
        &self.quoted
    }

    pub fn is_quoted(&self, index: usize) -> bool {
        self.quoted.get(index) == Some(&true)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).filter_map(|index| self.marked().part(index))
    }

    /// Splits the first record of `text`. `None` if its quote is still open where the text ends.
    pub fn split(&mut self, text: &str, dialect: Dialect) -> Option<Extent> {
        let bytes = text.as_bytes();
        self.text.clear();
        self.starts.clear();
        self.starts.push(0);
        self.quoted.clear();
        let end = memchr::memchr3(b'\n', b'\r', dialect.quote.unwrap_or(b'\n'), bytes)
            .unwrap_or(bytes.len());
        let line_end = line_end_length(&bytes[end..]);
        if dialect.is_spaced
            || dialect.trims
            || (line_end == 0 && end < bytes.len())
            || dialect.escape.is_some_and(|escape| bytes[..end].contains(&escape))
        {
            return self.split_quoted(text, dialect);
        }
        self.text.push_str(&text[..end]);
        let ends = memchr::memchr_iter(dialect.delimiter, &bytes[..end]).chain([end]);
        self.starts.extend(ends.map(|end| end as u32 + 1));
        Some(Extent { bytes: end + line_end, lines: 1, fault: None })
    }

    fn split_quoted(&mut self, text: &str, dialect: Dialect) -> Option<Extent> {
        let out = &mut self.text;
        let (mut rest, mut fault) = (text, None);
        let ends_field = |byte: u8| byte == dialect.delimiter || byte == b'\n' || byte == b'\r';
        loop {
            let start = out.len();
            let is_blank = |c: char| c <= ' ' && !ends_field(c as u8);
            rest = if dialect.trims { rest.trim_start_matches(is_blank) } else { rest };
            let unpadded = if dialect.is_loose {
                rest.trim_start_matches(|c| c == ' ' && is_blank(c))
            } else {
                rest
            };
            let quote = dialect.quote.filter(|quote| unpadded.as_bytes().first() == Some(quote));
            rest = if quote.is_some() { unpadded } else { rest };
            self.quoted.push(quote.is_some());
            if let Some(quote) = quote {
                loop {
                    rest = copy_until(&rest[1..], |byte| byte == quote, dialect.escape, out)
                        .get(1..)?;
                    if rest.as_bytes().first() != Some(&quote) {
                        break;
                    }
                    out.push(quote.into());
                }
                let (stray, after) =
                    rest.split_at(rest.bytes().position(ends_field).unwrap_or(rest.len()));
                if !stray.trim_ascii().is_empty() {
                    fault =
                        Some("text follows a closing quote; a quote inside quotes must be doubled");
                }
                rest = after;
            } else if dialect.is_loose && is_escaped_null(rest, dialect.escape, ends_field) {
                out.push_str(&rest[..2]);
                rest = &rest[2..];
            } else {
                rest = copy_until(rest, ends_field, dialect.escape, out);
                // An escape has taken the line end, so the record goes on.
                if rest.is_empty() && text.ends_with(['\n', '\r']) {
                    return None;
                }
                if dialect.trims {
                    out.truncate(start + out[start..].trim_end_matches(is_blank).len());
                }
            }
            out.push(',');
            self.starts.push(out.len() as u32);
            if rest.as_bytes().first() != Some(&dialect.delimiter) {
                let record = &text[..text.len() - rest.len()];
                let lines = 1 + count_line_ends(record);
                return Some(Extent {
                    bytes: record.len() + line_end_length(rest.as_bytes()),
                    lines,
                    fault,
                });
            }
            rest = if dialect.is_spaced { rest[1..].trim_start_matches(' ') } else { &rest[1..] };
        }
    }
}

/// Copies `text` without its escapes, up to the first byte that `stops`. Returns the rest.
fn copy_until<'a>(
    mut text: &'a str,
    stops: impl Fn(u8) -> bool,
    escape: Option<u8>,
    out: &mut String,
) -> &'a str {
    loop {
        let end =
            text.bytes().position(|byte| stops(byte) || Some(byte) == escape).unwrap_or(text.len());
        out.push_str(&text[..end]);
        if text.as_bytes().get(end).is_none_or(|byte| stops(*byte)) {
            return &text[end..];
        }
        let mut after = text[end + 1..].chars();
        out.extend(after.next().map(|escaped| match escaped {
            '0' => '\0',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            other => other,
        }));
        text = after.as_str();
    }
}

pub fn is_escaped_null(text: &str, escape: Option<u8>, ends_field: impl Fn(u8) -> bool) -> bool {
    matches!(text.as_bytes(), [first, b'N', rest @ ..] if Some(*first) == escape && rest.first().is_none_or(|byte| ends_field(*byte)))
}
