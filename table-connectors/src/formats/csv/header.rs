//! Finds a CSV file's header and separator, and matches its columns to the table's.

use table_runtime::io::source::Scan;
use table_runtime::{Error, ErrorKind, Result, excerpt};

use super::cell::Reading;
use super::split::{Dialect, Fields};
use crate::codec::names::are_alike;

/// A title or notes may take this many lines above the header.
pub const SEARCHED_LINES: u64 = 50;

pub struct Header {
    pub dialect: Dialect,
    pub names: Vec<String>,
    /// For each column that the query reads, its field.
    pub positions: Vec<usize>,
    /// The bytes and the lines up to and with the header.
    pub extent: (usize, u64),
    /// How many lines with text stand above it.
    pub lines_above: u64,
    /// Whether its names are in quotes, as from a program that quotes all text.
    pub is_quoted: bool,
}

/// The header is the first line that names the most of the table's columns.
pub fn find(text: &str, dialects: &[Dialect], scan: &Scan, reading: &Reading) -> Result<Header> {
    let wanted = scan.names;
    let (mut best, mut best_score) = (None, (0, 0));
    let mut is_json = starts_as_json(text);
    let (mut fields, mut start, mut lines_above) = (Fields::default(), 0, 0);
    for line in 0..=SEARCHED_LINES {
        let rest = &text[start..];
        for &dialect in dialects {
            let Some(extent) = fields.split(rest, dialect) else { continue };
            let is_spaced =
                fields.len() > 1 && fields.iter().skip(1).all(|name| name.starts_with(' '));
            let dialect = Dialect { is_spaced, ..dialect };
            if is_spaced && fields.split(rest, dialect).is_none() {
                continue;
            }
            let names: Vec<String> = fields.iter().map(|name| name.trim().to_owned()).collect();
            let matches = wanted
                .iter()
                .filter(|wanted| names.iter().any(|name| are_alike(reading.original(name), wanted)))
                .count();
            // A title can be a column's name, and a line with one name fits any separator.
            let score = (matches, usize::from(names.len() > 1));
            if best.is_none() || (matches > 0 && score > best_score) {
                // In indented JSON, a key is a name in quotes with more text after them.
                is_json = starts_as_json(rest)
                    || (starts_as_json(text) && (matches == 0 || extent.fault.is_some()));
                let extent = (start + extent.bytes, line + extent.lines);
                let is_quoted =
                    (0..fields.len()).all(|at| fields.is_quoted(at) || names[at].is_empty());
                (best, best_score) = (
                    Some(Header {
                        dialect,
                        names,
                        positions: Vec::new(),
                        extent,
                        lines_above,
                        is_quoted,
                    }),
                    score,
                );
            }
        }
        let end = rest.find(['\n', '\r']).unwrap_or(rest.len());
        lines_above += u64::from(rest[..end].contains(char::is_alphanumeric));
        start += end + crate::framing::lines::line_end_length(&rest.as_bytes()[end..]);
        if best_score.0 == wanted.len() {
            break;
        }
    }
    if is_json {
        return Err(data(format!(
            "this is JSON, but `{}` is read as CSV with a header; set 'format' to 'json' \
             (on a builder, call `.format(Json::new())`)",
            scan.table
        )));
    }
    let mut header = best.filter(|_| best_score.0 > 0).ok_or_else(|| {
        let first = excerpt(text.lines().next().unwrap_or_default());
        data(format!(
            "no header names a column of `{}`, such as `{}`; the first line is {first}",
            scan.table, scan.names[0]
        ))
    })?;
    header.positions = positions(&header.names, scan, reading)?;
    Ok(header)
}

/// Whether the text opens an object or an array, and a key or a string comes next.
fn starts_as_json(text: &str) -> bool {
    let inside = text.trim_start_matches(|c: char| c.is_whitespace() || "[{}],".contains(c));
    text.trim_start().starts_with(['{', '[']) && inside.starts_with('"')
}

/// For each column that the query reads, its field.
pub fn positions(names: &[String], scan: &Scan, reading: &Reading) -> Result<Vec<usize>> {
    let names: Vec<&str> = names.iter().map(|name| reading.original(name)).collect();
    scan.columns.iter().map(|(_, column)| position(column.name(), &names)).collect()
}

fn position(column: &str, names: &[&str]) -> Result<usize> {
    let found = |matches: &dyn Fn(&str) -> bool| {
        (0..names.len()).filter(|&at| matches(names[at])).collect::<Vec<_>>()
    };
    let exact = found(&|name| name == column);
    let cause = match (&exact[..], &found(&|name| are_alike(name, column))[..]) {
        ([only], _) | ([], [only]) => return Ok(*only),
        ([], []) => format!("the header has no such column; it has {}", listed(names, column)),
        ([], [first, second, ..]) => format!(
            "the header has two columns of this name but for letter case or spacing, {} and {}; \
             declare the column as one of them is written",
            excerpt(names[*first]),
            excerpt(names[*second])
        ),
        _ => "the header has two columns of this name".to_owned(),
    };
    Err(data(cause).with_column(column))
}

/// A long list is cut, so it starts with the names that are most like `wanted`.
fn listed(names: &[&str], wanted: &str) -> String {
    let in_order = excerpt(&names.join(", "));
    if !in_order.ends_with('…') {
        return in_order;
    }
    let (mut names, wanted) = (names.to_vec(), wanted.to_lowercase());
    names.sort_by_cached_key(|name| strsim::osa_distance(&name.to_lowercase(), &wanted));
    excerpt(&names.join(", "))
}

fn data(cause: String) -> Error {
    Error::new(ErrorKind::Data, cause)
}
