//! The options of connectors and formats. Each is declared once, here, so that the planner checks
//! exactly what the connector reads.

pub mod csv;
pub mod datagen;
pub mod debezium;
pub mod filesystem;
mod format;
pub mod json;
pub mod kafka;
mod option;
mod quantity;
pub mod spelling;

pub use format::{FORMAT, FormatKind, LOOSE};
pub use option::{Key, Kind, Objection, Options};
pub use quantity::parse_duration;

pub const CONNECTOR: Key = Key::required("connector", Kind::Text).fixed();

// Accepted and not read: a connector has one reader or writer.
const SCAN_PARALLELISM: Key = Key::optional("scan.parallelism", Kind::POSITIVE);
const SINK_PARALLELISM: Key = Key::optional("sink.parallelism", Kind::POSITIVE);

pub mod print {
    use super::{Key, Kind, SINK_PARALLELISM};

    pub const IDENTIFIER: Key = Key::optional("print-identifier", Kind::Text);
    pub const STANDARD_ERROR: Key = Key::flag("standard-error");

    pub const KEYS: &[Key] = &[IDENTIFIER, STANDARD_ERROR, SINK_PARALLELISM];
}

pub mod socket {
    use super::{FORMAT, Key, Kind};

    pub const HOSTNAME: Key = Key::required("hostname", Kind::Text);
    pub const PORT: Key = Key::required("port", Kind::Integer(1, 65_535));
    /// Records are lines.
    const DELIMITER: Key = Key::optional("byte-delimiter", Kind::Choice(&["10"]));

    pub const KEYS: &[Key] = &[HOSTNAME, PORT, FORMAT, DELIMITER];
}

pub mod raw {
    use super::{Key, Kind};

    pub const CHARSET: Key = Key::with_default("raw.charset", Kind::Charset, "UTF-8");
    pub const ENDIANNESS: Key =
        Key::optional("raw.endianness", Kind::Choice(&["big-endian", "little-endian"]));

    pub const KEYS: &[Key] = &[CHARSET, ENDIANNESS];
}
