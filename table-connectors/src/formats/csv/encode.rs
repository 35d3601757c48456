//! Writes rows as CSV that reads back equal with the same options.

use super::{SEPARATORS, descriptor as csv};
use table_core::connector::Options;
use table_core::{ChangeKind, Datum, Field};
use table_runtime::Result;

use super::cell::{Reading, takes_any_text};
use super::formula::{self, APOSTROPHE};
use super::split::{Dialect, is_escaped_null};
use crate::codec::conventions::{PointDoubt, Stated};
use crate::codec::encoder::{RecordEncoder, unwritable};
use crate::codec::names::are_alike;
use crate::codec::notation::Notation;
use crate::codec::spelling::number::{DecimalMark, Number};

/// Flink quotes longer text without looking at it.
const LONGEST_UNQUOTED: usize = 24;

/// How a fraction is written so that it reads back.
#[derive(Clone, Copy)]
enum Fractions {
    Point,
    /// A reader would not know what `1.234` means, so that is written `1.2340`.
    UnambiguousPoint,
    Comma,
}

pub struct CsvEncoder {
    columns: Vec<Field>,
    dialect: Dialect,
    reading: Reading,
    notation: Notation,
    fractions: Fractions,
    has_header: bool,
    allows_comments: bool,
    text: String,
}

impl RecordEncoder for CsvEncoder {
    fn new(options: &Options, columns: Vec<Field>) -> Result<Self> {
        let dialect = Dialect::new(options);
        let stated = Stated::new(options, csv::DECIMAL_MARK, csv::DATE_ORDER);
        let fractions = match (stated.mark, dialect.point_doubt(options.flag(csv::HEADER))) {
            (Some(DecimalMark::Comma), _) => Fractions::Comma,
            (None, PointDoubt::Everywhere) => Fractions::UnambiguousPoint,
            _ => Fractions::Point,
        };
        let encoder = Self {
            columns,
            dialect,
            fractions,
            reading: Reading::new(options),
            notation: Notation {
                has_plain_decimals: !options.flag(csv::SCIENTIFIC),
                before_time: ' ',
            },
            has_header: options.flag(csv::HEADER) || options.flag(csv::IGNORE_FIRST_LINE),
            allows_comments: options.flag(csv::COMMENTS),
            text: String::new(),
        };
        // A name that cannot be written fails the job before its first row.
        encoder.header().map(|_| encoder)
    }

    fn begin(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.header().map(|header| out.extend(header))
    }

    fn encode(&mut self, _: ChangeKind, row: &[&Datum], out: &mut Vec<u8>) -> Result<()> {
        let (start, mut text) = (out.len(), std::mem::take(&mut self.text));
        let is_like_header = self.has_header
            && row.iter().all(|value| {
                self.columns
                    .iter()
                    .any(|column| value.as_str().is_some_and(|text| are_alike(text, &column.name)))
            });
        let kept_by_quotes = self.column_that_keeps_nulls(row);
        for (at, (value, column)) in row.iter().zip(&self.columns).enumerate() {
            out.extend((at > 0).then_some(self.dialect.delimiter));
            text.clear();
            if value.is_null() && self.is_null_written_as_it_is() {
                out.extend(self.reading.null_literal.iter().flat_map(|text| text.bytes()));
                continue;
            }
            let needs_quotes = is_like_header || kept_by_quotes == Some(at);
            self.spell(value, &mut text)
                .and_then(|()| {
                    if !value.is_null() && takes_any_text(&column.data_type.kind) {
                        self.escape_formula(&mut text);
                    }
                    self.wants_quotes(value, &text)
                })
                .and_then(|wants_quotes| self.field(&text, wants_quotes || needs_quotes, out))
                .map_err(|cause| unwritable(&column.name, value, cause))?;
        }
        // Many readers pass over an empty line.
        if out.len() == start && !self.reading.is_loose {
            out.extend(self.dialect.quote.into_iter().flat_map(|quote| [quote; 2]));
        }
        self.text = text;
        Ok(())
    }
}

impl CsvEncoder {
    /// The line that each file starts with, with its end.
    fn header(&self) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        for (at, Field { name, .. }) in self.columns.iter().enumerate().filter(|_| self.has_header)
        {
            let is_special = |byte| self.is_special(byte) || SEPARATORS.contains(&byte);
            let mut text = name.clone();
            self.escape_formula(&mut text);
            let wants_quotes = text.starts_with('#') || text.bytes().any(is_special);
            self.field(&text, wants_quotes, &mut out)
                .map_err(|cause| unwritable(name, name, cause))?;
            out.push(if at + 1 < self.columns.len() { self.dialect.delimiter } else { b'\n' });
        }
        Ok(out)
    }

    /// A reader takes a record of empty fields for an empty row. So in a row of only NULLs, one is
    /// written `""`, in a column where that cannot be empty text.
    fn column_that_keeps_nulls(&self, row: &[&Datum]) -> Option<usize> {
        let looks_empty = self.reading.is_loose
            && self.reading.null_literal.as_deref().is_none_or(str::is_empty)
            && row.iter().all(|value| value.is_null());
        let is_null_in_quotes = |column: &Field| !takes_any_text(&column.data_type.kind);
        looks_empty.then(|| self.columns.iter().position(is_null_in_quotes))?
    }

    fn escape_formula(&self, text: &mut String) {
        if self.reading.escapes_formulas && formula::needs_apostrophe(text) {
            text.insert(0, APOSTROPHE);
        }
    }

    fn spell_fraction(&self, value: &Datum, out: &mut String) {
        let start = out.len();
        self.notation.write(value, out);
        match (self.fractions, out[start..].find('.')) {
            (Fractions::Comma, Some(point)) => {
                out.replace_range(start + point..=start + point, ",")
            }
            (Fractions::UnambiguousPoint, Some(_))
                if matches!(Number::parse(&out[start..]), Some(Number::Ambiguous { .. })) =>
            {
                out.push('0');
            }
            _ => {}
        }
    }

    fn spell(&self, value: &Datum, out: &mut String) -> Result<(), &'static str> {
        match value {
            Datum::Null => out.extend(self.reading.null_literal.as_deref()),
            Datum::Array(parts) | Datum::Row(parts) => {
                for (at, part) in parts.iter().enumerate() {
                    out.extend((at > 0).then_some(self.reading.element_delimiter));
                    let start = out.len();
                    self.spell(part, out)?;
                    if out[start..].contains(self.reading.element_delimiter) {
                        return Err(
                            "has a part with the element delimiter in it; choose another, or use json",
                        );
                    }
                }
            }
            Datum::Decimal { .. } | Datum::Float(_) | Datum::Double(_) => {
                self.spell_fraction(value, out)
            }
            scalar => self.notation.write(scalar, out),
        }
        Ok(())
    }

    fn wants_quotes(&self, value: &Datum, text: &str) -> Result<bool, &'static str> {
        let Dialect { delimiter, quote, .. } = self.dialect;
        let looks_null =
            !value.is_null() && text == self.reading.null_literal.as_deref().unwrap_or_default();
        let is_number = value.as_f64().is_some() || matches!(value, Datum::Boolean(_));
        let quotes_mean_text = self.reading.is_loose && quote.is_some() && !is_number;
        if looks_null && !text.is_empty() && !quotes_mean_text {
            return Err("is the null literal, and would be read as NULL; choose another literal");
        }
        if value.is_null()
            && self.reading.is_loose
            && text.bytes().any(|byte| self.is_special(byte))
        {
            return Err(
                "has a null literal that needs quotes, in which it would be text; choose another",
            );
        }
        if is_number || value.is_null() {
            return Ok(text.bytes().any(|byte| self.is_special(byte)));
        }
        let highest_quoted = delimiter.max(quote.unwrap_or(0));
        Ok((quotes_mean_text && (looks_null || text.trim().is_empty()))
            || text.len() > LONGEST_UNQUOTED
            || text.starts_with(['#', '\u{feff}'])
            || text.bytes().any(|byte| byte <= highest_quoted || self.is_special(byte)))
    }

    fn is_null_written_as_it_is(&self) -> bool {
        let literal = self.reading.null_literal.as_deref().unwrap_or_default();
        self.dialect.is_loose
            && literal.len() == 2
            && is_escaped_null(literal, self.dialect.escape, |_| false)
    }

    fn is_special(&self, byte: u8) -> bool {
        let Dialect { delimiter, quote, escape, .. } = self.dialect;
        [Some(delimiter), quote, escape, Some(b'\n'), Some(b'\r')].contains(&Some(byte))
    }

    fn field(&self, text: &str, wants_quotes: bool, out: &mut Vec<u8>) -> Result<(), &'static str> {
        let quote = self.dialect.quote.filter(|_| wants_quotes);
        out.extend(quote);
        if quote.is_none()
            && (self.reading.trims || self.dialect.trims)
            && text.trim_matches(' ') != text
        {
            return Err("has spaces around it, which are trimmed where there are no quotes");
        }
        // At the start of a line, these would be a comment and a byte-order mark.
        if quote.is_none()
            && (text.starts_with('\u{feff}')
                || (self.allows_comments && text.trim_start_matches(' ').starts_with('#')))
        {
            out.push(
                self.dialect
                    .escape
                    .ok_or("starts with a mark that needs quotes or an escape character")?,
            );
        }
        for byte in text.bytes() {
            match (self.dialect.escape, byte) {
                _ if Some(byte) == quote || Some(byte) == self.dialect.escape => {
                    out.extend([byte; 2])
                }
                _ if quote.is_some() || !self.is_special(byte) => out.push(byte),
                (Some(escape), b'\n') => out.extend([escape, b'n']),
                (Some(escape), b'\r') => out.extend([escape, b'r']),
                (Some(escape), _) => out.extend([escape, byte]),
                (None, _) => {
                    return Err(
                        "has a separator or a line end, which needs quotes or an escape character",
                    );
                }
            }
        }
        out.extend(quote);
        Ok(())
    }
}
