//! The options of the `debezium-json` format.

use super::{Key, Kind};

pub const HAS_SCHEMA: Key = Key::flag("debezium-json.schema-include");
pub const IGNORE_ERRORS: Key = Key::flag("debezium-json.ignore-parse-errors");

pub const KEYS: &[Key] = &[
    HAS_SCHEMA,
    IGNORE_ERRORS,
    Key::optional("debezium-json.timestamp-format.standard", Kind::Choice(&["SQL", "ISO-8601"])),
    Key::flag("debezium-json.encode.decimal-as-plain-number"),
    Key::flag("debezium-json.encode.ignore-null-fields"),
    Key::optional("debezium-json.map-null-key.literal", Kind::Text),
    Key::optional("debezium-json.map-null-key.mode", Kind::Choice(&["FAIL", "DROP", "LITERAL"])),
];
