//! Where the columns are in a file's records, and whether a record has that shape.

use super::{SEPARATORS, descriptor as csv};
use table_core::connector::Options;
use table_runtime::io::source::Scan;

use super::cell::Reading;
use super::split::Fields;
use crate::codec::names::are_alike;
use crate::framing::marks::Marked;

pub struct Layout {
    pub width: usize,
    /// For each column that the query reads, its field.
    pub positions: Vec<usize>,
    /// Empty if the file has no header.
    pub names: Vec<String>,
    /// The fields up to the last that has a name.
    needed: usize,
    /// Only a record as long as the header is looked at closely.
    header_length: usize,
}

/// What is done with a record that has too many or too few fields.
#[derive(Clone, Copy)]
pub struct Tolerance {
    ignores_extra_fields: bool,
    allows_trailing_comma: bool,
    needs_all_fields: bool,
}

/// What a record that has been split is.
pub enum Verdict {
    Row,
    /// If errors are ignored, the fields that it lacks are taken for NULL.
    ShortRow(String),
    Unusable(String),
    Empty,
    /// Files that were joined end to end repeat their header.
    Header,
    /// It has the names in another order, which the records after it then have too.
    OtherHeader,
}

impl Tolerance {
    pub fn new(options: &Options) -> Self {
        Self {
            ignores_extra_fields: options.flag(csv::IGNORE_EXTRA_FIELDS),
            allows_trailing_comma: options.flag(csv::TRAILING_COMMA),
            needs_all_fields: options.flag(csv::FAIL_ON_MISSING),
        }
    }
}

impl Layout {
    pub fn by_position(scan: &Scan) -> Self {
        let positions = scan.columns.iter().map(|(position, _)| *position).collect();
        Self {
            width: scan.names.len(),
            positions,
            names: Vec::new(),
            needed: scan.names.len(),
            header_length: 0,
        }
    }

    pub fn of_header(names: Vec<String>, positions: Vec<usize>) -> Self {
        let needed = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        Self {
            width: names.len(),
            positions,
            header_length: names.iter().map(|name| name.len() + 1).sum::<usize>().saturating_sub(1),
            names,
            needed,
        }
    }

    /// Whether a line without quotes is neither empty nor a header. It errs towards no.
    pub fn is_surely_row(&self, line: Marked<'_>) -> bool {
        let first = line.part(0).unwrap_or_default();
        first.starts_with(|c: char| !c.is_whitespace() && c != '\u{feff}')
            && self.names.first().is_none_or(|name| {
                name != first.trim_end() && line.line().trim_end().len() != self.header_length
            })
    }

    pub fn judge(
        &self,
        (fields, record): (&Fields, &str),
        reading: &Reading,
        tolerance: Tolerance,
    ) -> Verdict {
        let (texts, count, width) = (|| fields.iter().map(str::trim), fields.len(), self.width);
        let is_plain = || !reading.quotes_mean_text || !(0..count).any(|at| fields.is_quoted(at));
        // Flink's sink writes a row of NULLs as separators alone, so only a blank line is no row there.
        let may_be_empty = reading.is_loose || (count == 1 && width > 1);
        if may_be_empty && texts().all(str::is_empty) && is_plain() {
            return Verdict::Empty;
        }
        let unmarked = texts().map(|text| text.trim_start_matches('\u{feff}'));
        let has_names = || {
            texts().all(|text| self.names.iter().any(|name| are_alike(name, text)))
                && self.names.iter().all(|name| texts().any(|text| are_alike(name, text)))
        };
        let is_as_long =
            || record.trim_start_matches('\u{feff}').trim_end().len() == self.header_length;
        if width > 1
            && count == self.names.len()
            && (unmarked.eq(&self.names) || (is_as_long() && has_names()))
            && is_plain()
        {
            let is_in_order = texts().zip(&self.names).all(|(text, name)| are_alike(name, text));
            return if is_in_order { Verdict::Header } else { Verdict::OtherHeader };
        }
        let may_end_emptily =
            reading.is_loose || (tolerance.allows_trailing_comma && count == width + 1);
        let has_extra_fields =
            count > width && !(may_end_emptily && texts().skip(width).all(str::is_empty));
        if count >= self.needed && (!has_extra_fields || tolerance.ignores_extra_fields) {
            return Verdict::Row;
        }
        let s = if count == 1 { "" } else { "s" };
        let owner = if self.names.is_empty() { "the table" } else { "the header" };
        let mut cause = format!("this record has {count} field{s}, and {owner} has {width}");
        let would_fit = |separator: &u8| {
            let is_in_a_field = || texts().any(|text| text.contains(char::from(*separator)));
            record.split(char::from(*separator)).count() == width
                && is_in_a_field()
                && !fields.quoted().contains(&true)
        };
        if let Some(separator) =
            SEPARATORS.into_iter().find(would_fit).filter(|_| self.names.is_empty())
        {
            let separator = separator.escape_ascii();
            cause +=
                &format!("; if its separator is '{separator}', make that 'csv.field-delimiter'");
        }
        if has_extra_fields || tolerance.needs_all_fields {
            Verdict::Unusable(cause)
        } else {
            Verdict::ShortRow(cause)
        }
    }
}
