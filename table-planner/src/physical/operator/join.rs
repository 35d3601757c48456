//! The operators that join two inputs.

use table_core::DataType;

use super::{Memory, Retention, Timing};
use crate::expr::Expr;
use crate::logical::{JoinKind, Length};
use crate::physical::{Calc, Layout, Tree};

/// A join that holds the rows of both inputs by key.
#[derive(Debug)]
pub struct Join {
    pub kind: JoinKind,
    pub sides: [JoinSide; 2],
    /// What it asks of a pair whose keys are equal.
    pub residual: Calc,
    pub algorithm: JoinAlgorithm,
}

#[derive(Debug)]
pub struct JoinSide {
    pub key: Tree<Expr>,
    /// For `NOT IN`: one more value of the key, whose NULL matches everything.
    pub wildcard: Option<Expr>,
    /// False for a row that has no partner whatever the other side holds.
    pub can_match: Expr,
    pub row: Layout,
    /// The milliseconds by which the algorithm lets the row go. A regular join has none.
    pub time: Option<Expr>,
}

#[derive(Debug)]
pub enum JoinAlgorithm {
    /// Any kind of join, of rows that may change.
    Regular {
        place: String,
        holdings: [Holding; 2],
        is_batch: bool,
    },
    /// An inner join of rows that are only added.
    Append,
    /// `reach` says for each side how many milliseconds later than a row its partner can be.
    Interval {
        timing: Timing,
        reach: [Length; 2],
    },
    /// With the version of the right side that held at the time of the left row.
    Temporal {
        timing: Timing,
        retention: Retention,
        memory: Option<Memory>,
    },
    Window {
        timing: Timing,
    },
}

/// How a regular join holds the rows of one side.
#[derive(Debug, Clone, Copy)]
pub struct Holding {
    /// Whether equal rows are held once, with their number.
    pub counts_copies: bool,
    /// Whether a row knows how many partners it has.
    pub counts_matches: bool,
    pub retention: Retention,
}

/// A join that asks a Rust value for the rows of each key. Its right input has the answers.
#[derive(Debug)]
pub struct LookupJoin {
    /// It is NULL for a row that needs no answer.
    pub key: Expr,
    /// That of the keys that it asks for.
    pub key_type: DataType,
    pub rows: [Layout; 2],
    pub residual: Calc,
    pub is_outer: bool,
    pub memory: Option<Memory>,
}
