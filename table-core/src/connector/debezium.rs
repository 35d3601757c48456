//! The options and the metadata of the `debezium-json` format.

use super::{Key, Kind, Options, json, spelling};
use crate::{DataType, TypeKind};

pub const HAS_SCHEMA: Key = Key::flag("debezium-json.schema-include");
pub const IGNORE_ERRORS: Key = Key::flag("debezium-json.ignore-parse-errors");

pub const KEYS: &[Key] = &[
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

pub const UNWRITABLE_SCHEMA: &str = "a sink cannot write the schema of its changes";

/// The options with which the `json` format reads and writes the rows of a change.
pub fn of_rows(options: &Options) -> Options {
    options.clone().with_all("", &options.under("debezium-"))
}

/// What a metadata column can say of a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Metadata {
    Schema,
    IngestionTimestamp,
    SourceTimestamp,
    /// The member of `source` that has this name.
    Source(&'static str),
    SourceProperties,
}

impl Metadata {
    pub fn data_type(self) -> DataType {
        let text = || TypeKind::STRING.nullable();
        match self {
            Self::Schema | Self::Source(_) => text(),
            Self::IngestionTimestamp | Self::SourceTimestamp => {
                TypeKind::TimestampLtz(3).nullable()
            }
            Self::SourceProperties => TypeKind::Map(text().into(), text().into()).nullable(),
        }
    }
}
