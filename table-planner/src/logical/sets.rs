//! Grouping sets, and the set operations that are no union.

use super::Plan;
use crate::diagnostic::Span;
use crate::expr::Column;

/// Repeats each row for each grouping set, and adds two columns that tell the set.
#[derive(Debug, Clone)]
pub struct Expansion {
    pub input: Plan,
    /// The values of `columns` for each set.
    pub sets: Vec<[i64; 2]>,
    /// A bit for each key that the set lacks, and the number of equal sets before it.
    pub columns: [Column; 2],
}

#[derive(Debug, Clone)]
pub struct SetOperation {
    pub rule: SetRule,
    /// Each input with its column for each of `columns`.
    pub inputs: [(Plan, Vec<Column>); 2],
    /// All that rows are compared by, whether or not anything reads them.
    pub columns: Vec<Column>,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SetRule {
    Intersect,
    IntersectAll,
    Except,
    ExceptAll,
}
