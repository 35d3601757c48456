//! What the planner knows of the `debezium-json` format.

use table_core::connector::{
    ChangelogMode, Direction, FormatDescriptor, Key, Kind, Objection, ObjectionKind, Options,
    spelling,
};

use crate::formats::json::descriptor as json;

pub static DESCRIPTOR: FormatDescriptor = FormatDescriptor {
    options: KEYS,
    changelog: ChangelogMode::Retract,
    metadata: Metadata::KEYS,
    check_options: |options, _, direction| check(options, direction),
    holds: json::holds,
    pairs_updates: true,
    ..FormatDescriptor::new("debezium-json", "format::debezium_json::DebeziumDecoder")
};

pub const HAS_SCHEMA: Key = Key::flag("debezium-json.schema-include");
pub const IGNORE_ERRORS: Key = Key::flag("debezium-json.ignore-parse-errors");

const KEYS: &[Key] = &[
    HAS_SCHEMA,
    IGNORE_ERRORS,
    Key::optional("debezium-json.timestamp-format.standard", json::TIMESTAMP_FORMATS),
    Key::flag("debezium-json.encode.decimal-as-plain-number"),
    Key::flag("debezium-json.encode.ignore-null-fields"),
    Key::optional("debezium-json.map-null-key.literal", Kind::Text),
    Key::optional("debezium-json.map-null-key.mode", json::NULL_KEY_MODES),
    Key::optional("debezium-json.decimal-mark", spelling::DECIMAL_MARKS),
    Key::optional("debezium-json.date-order", spelling::DATE_ORDERS),
];

fn check(options: &Options, direction: Direction) -> Result<(), Objection> {
    if direction == Direction::Write && options.flag(HAS_SCHEMA) {
        let cause = "a sink cannot write the schema of its changes";
        return Err(Objection::new(HAS_SCHEMA.name, cause).of_kind(ObjectionKind::Key));
    }
    Ok(())
}

/// The options with which the `json` format reads and writes the rows of a change.
pub fn of_rows(options: &Options) -> Options {
    options.clone().with_all("", &options.under("debezium-"))
}

table_core::metadata_keys! {
    Schema = "schema": "STRING", writable: false;
    IngestionTimestamp = "ingestion-timestamp": "TIMESTAMP_LTZ(3)", writable: false;
    SourceTimestamp = "source.timestamp": "TIMESTAMP_LTZ(3)", writable: false;
    SourceDatabase = "source.database": "STRING", writable: false;
    SourceSchema = "source.schema": "STRING", writable: false;
    SourceTable = "source.table": "STRING", writable: false;
    SourceProperties = "source.properties": "MAP<STRING, STRING>", writable: false;
}
