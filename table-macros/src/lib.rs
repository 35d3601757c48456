//! The procedural macros of typed-table.
