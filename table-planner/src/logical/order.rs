//! `ORDER BY`, and the ranks that `LIMIT` or a filter on `ROW_NUMBER()` keeps.

use std::fmt;

use table_core::TypeKind;

use super::{Node, Plan};
use crate::diagnostic::Span;
use crate::expr::{Column, Expr, Kernel, Label, Symbol};
use crate::syntax::ast::{Direction, NullOrder};

#[derive(Debug, Clone, PartialEq)]
pub struct SortKey {
    pub column: Column,
    pub direction: Direction,
    pub nulls: NullOrder,
}

/// `ORDER BY` without a limit.
#[derive(Debug, Clone)]
pub struct Sort {
    pub input: Plan,
    pub order: Vec<SortKey>,
    pub span: Span,
}

/// Keeps the rows of each partition that have a rank from `first` to `last`. `LIMIT` is one with
/// no partition, and without an order the rows are ranked by their arrival.
#[derive(Debug, Clone)]
pub struct TopN {
    pub input: Plan,
    pub partition: Vec<Column>,
    pub order: Vec<SortKey>,
    pub arrival: Arrival,
    /// Both are `BIGINT NOT NULL`, count from 1, and are the same for all rows of a partition.
    pub first: Expr,
    pub last: Expr,
    /// The column that it adds, if any.
    pub rank: Option<Column>,
    /// Whether it is written as `LIMIT`, which Flink never takes for deduplication.
    pub is_limit: bool,
    /// From a `STATE_TTL` hint, in milliseconds.
    pub state_ttl: Option<i64>,
    pub span: Span,
}

/// Which of two rows that tie is ranked first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    Earliest,
    Latest,
}

impl SortKey {
    /// NULL is the lowest value unless `nulls` says otherwise.
    pub fn new(column: Column, direction: Direction, nulls: Option<NullOrder>) -> Self {
        let lowest = match direction {
            Direction::Ascending => NullOrder::First,
            Direction::Descending => NullOrder::Last,
        };
        Self { column, direction, nulls: nulls.unwrap_or(lowest) }
    }

    pub fn descends(&self) -> bool {
        self.direction == Direction::Descending
    }

    pub fn is_null_lowest(&self) -> bool {
        self.descends() == (self.nulls == NullOrder::Last)
    }
}

impl fmt::Display for SortKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.column.id.name, if self.descends() { " DESC" } else { "" })?;
        match self.nulls {
            _ if self.is_null_lowest() => Ok(()),
            NullOrder::First => f.write_str(" NULLS FIRST"),
            NullOrder::Last => f.write_str(" NULLS LAST"),
        }
    }
}

impl TopN {
    /// Whether it keeps only the best row of each partition.
    pub fn is_top_one(&self) -> bool {
        self.starts_at_top() && self.last.as_integer() == Some(1)
    }

    pub fn starts_at_top(&self) -> bool {
        self.first.as_integer().is_some_and(|first| first <= 1)
    }

    /// The rank of all its rows, if they have the same.
    pub fn only_rank(&self) -> Option<i64> {
        self.last.as_integer().filter(|last| self.first.as_integer() == Some(*last))
    }

    /// The sum of two bounds.
    pub fn add(left: Expr, right: Expr) -> Expr {
        match (left.as_integer(), right.as_integer()) {
            (Some(left), Some(right)) => Expr::bigint(left.saturating_add(right)),
            (Some(0), _) => right,
            (_, Some(0)) => left,
            _ => Kernel::method(Symbol::SaturatingAdd)
                .labelled(Label::Infix("+"))
                .call([left, right], TypeKind::BigInt),
        }
    }
}

impl Plan {
    pub fn sort(self, order: Vec<SortKey>, span: Span) -> Self {
        let columns = self.columns.clone();
        Self::new(Node::Sort(Sort { input: self, order, span }), columns)
    }

    pub fn top_n(top: TopN) -> Self {
        let columns = top.input.columns.iter().chain(&top.rank).cloned().collect();
        Self::new(Node::TopN(top), columns)
    }
}
