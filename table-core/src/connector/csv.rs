//! The options of the `csv` format.

use super::{Key, Kind};

pub const DELIMITER: Key = Key::with_default("csv.field-delimiter", Kind::Character, ",");
pub const QUOTE: Key = Key::with_default("csv.quote-character", Kind::Character, "\"");
pub const NO_QUOTE: Key = Key::flag("csv.disable-quote-character");
pub const ESCAPE: Key = Key::optional("csv.escape-character", Kind::Character);
pub const COMMENTS: Key = Key::flag("csv.allow-comments");
pub const IGNORE_ERRORS: Key = Key::flag("csv.ignore-parse-errors");
pub const ELEMENT_DELIMITER: Key =
    Key::with_default("csv.array-element-delimiter", Kind::Character, ";");
pub const NULL_LITERAL: Key = Key::optional("csv.null-literal", Kind::Text);
/// Ours, not Flink's: columns are matched to a header by name.
pub const HEADER: Key = Key::flag("csv.header");
const SCIENTIFIC: Key = Key::flag("csv.write-bigdecimal-in-scientific-notation");

pub const KEYS: &[Key] = &[
    DELIMITER,
    QUOTE,
    NO_QUOTE,
    ESCAPE,
    COMMENTS,
    IGNORE_ERRORS,
    ELEMENT_DELIMITER,
    NULL_LITERAL,
    HEADER,
    SCIENTIFIC,
];

pub const UNSUPPORTED: &[&str] = &[
    "csv.allow-trailing-comma",
    "csv.empty-string-as-null",
    "csv.fail-on-missing-columns",
    "csv.ignore-trailing-unmappable",
    "csv.trim-spaces",
];

/// Pairs of options that cannot both be in use.
pub const CONFLICTS: &[(Key, Key)] = &[(NO_QUOTE, QUOTE)];
