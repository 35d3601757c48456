//! The options of the `json` format.

use super::{Key, Kind};

pub const FAIL_ON_MISSING: Key = Key::flag("json.fail-on-missing-field");
pub const IGNORE_ERRORS: Key = Key::flag("json.ignore-parse-errors");
/// Both spellings of a timestamp are read, whichever is set.
const TIMESTAMP_FORMAT: Key =
    Key::optional("json.timestamp-format.standard", Kind::Choice(&["SQL", "ISO-8601"]));

pub const KEYS: &[Key] = &[
    FAIL_ON_MISSING,
    IGNORE_ERRORS,
    TIMESTAMP_FORMAT,
    Key::flag("json.decode.json-parser.enabled"),
    Key::flag("json.encode.decimal-as-plain-number"),
    Key::flag("json.encode.ignore-null-fields"),
    Key::optional("json.map-null-key.literal", Kind::Text),
    Key::optional("json.map-null-key.mode", Kind::Choice(&["FAIL", "DROP", "LITERAL"])),
];

/// Pairs of options that cannot both be in use.
pub const CONFLICTS: &[(Key, Key)] = &[(FAIL_ON_MISSING, IGNORE_ERRORS)];
