//! The apostrophe that keeps a spreadsheet from running text as a formula.
//!
//! Text that has apostrophes before a formula gets one more, so that reading can always take one away.

use super::descriptor as csv;
use table_core::connector::Options;

pub const APOSTROPHE: char = '\'';

/// Only a file with a header is for people. Any other keeps Flink's bytes.
pub fn are_escaped(options: &Options) -> bool {
    (options.flag(csv::HEADER) || options.flag(csv::IGNORE_FIRST_LINE))
        && options.flag(csv::ESCAPE_FORMULAS)
}

pub fn needs_apostrophe(text: &str) -> bool {
    // A spreadsheet passes over tabs and line ends before a formula.
    let text = text.trim_start_matches(APOSTROPHE).trim_start_matches(['\t', '\r', '\n']);
    match text.strip_prefix(['+', '-']) {
        Some(unsigned) => !is_number(unsigned),
        None => text.starts_with(['=', '@']),
    }
}

fn is_number(unsigned: &str) -> bool {
    let are_digits =
        |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    unsigned.splitn(2, ['.', ',']).all(are_digits)
}

/// The text that was written as this.
#[inline]
pub fn original(written: &str) -> &str {
    written.strip_prefix(APOSTROPHE).filter(|text| needs_apostrophe(text)).unwrap_or(written)
}
