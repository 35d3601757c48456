//! The SQL parser and planner of typed-table.

pub mod diagnostic;
pub mod syntax;
