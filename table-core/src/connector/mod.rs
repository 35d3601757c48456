//! The options of connectors and formats. Each is declared once, here, so that the planner checks
//! exactly what the connector reads.

pub mod csv;
pub mod debezium;
pub mod json;
mod option;

pub use option::{Key, Kind, Options};

pub const CONNECTOR: Key = Key::required("connector", Kind::Text);

pub mod filesystem {
    use super::{Key, Kind};

    pub const PATH: Key = Key::required("path", Kind::Text);
    pub const FORMAT: Key = Key::required("format", Kind::Text);

    pub const KEYS: &[Key] = &[PATH, FORMAT];

    /// Flink has these, or options that start with them, and we do not.
    pub const UNSUPPORTED: &[&str] =
        &["auto-compaction", "compaction.", "partition.", "sink.", "source."];
}

pub mod print {
    use super::{Key, Kind};

    pub const IDENTIFIER: Key = Key::optional("print-identifier", Kind::Text);
    pub const STANDARD_ERROR: Key = Key::flag("standard-error");
    /// Accepted and not read: one thread writes all lines.
    const PARALLELISM: Key = Key::optional("sink.parallelism", Kind::Count);

    pub const KEYS: &[Key] = &[IDENTIFIER, STANDARD_ERROR, PARALLELISM];
}
