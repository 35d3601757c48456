//! The formats and connectors of typed-table.
