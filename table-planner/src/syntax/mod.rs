//! SQL text to syntax trees. Nothing here knows what a name refers to.

pub mod ast;
