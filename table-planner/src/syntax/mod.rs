//! SQL text to syntax trees. Nothing here knows what a name refers to.

pub mod ast;
mod keywords;
mod lexer;
mod parser;

pub use parser::{parse_script, parse_type};

/// Longer SQL is refused unread.
pub const MAX_SQL_BYTES: usize = 1 << 20;

/// How deep expressions, queries and types may nest. A chain such as `a + b + c` nests once for
/// each operator, but chains of `AND`, `OR` and `UNION` do not.
pub const MAX_DEPTH: usize = 200;
