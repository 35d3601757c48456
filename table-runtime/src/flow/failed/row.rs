//! A failed row as the user gets it.

use table_core::{Change, Row};

use crate::Error;
use crate::flow::SideOutput;

/// A row that would have failed the job, had `'table.exec.on-error'` not been `'set-aside'`.
#[derive(Debug, Clone)]
pub struct FailedRow {
    pub(crate) error: Error,
    pub(crate) change: Change<Row>,
}

impl FailedRow {
    /// Why it failed, with the expression and its place in the SQL.
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// The row as the expression met it, with the columns that the query still reads at that point.
    /// For a join's condition it is the pair of rows. For an aggregate's result that does not fit,
    /// it is that result, with NULL for the value.
    pub fn row(&self) -> &Row {
        &self.change.row
    }

    /// The row, and whether it was inserted or retracted.
    pub fn change(&self) -> &Change<Row> {
        &self.change
    }
}

/// The stream of [`Query::failed_rows`](crate::api::Query::failed_rows).
pub type FailedRows = SideOutput<FailedRow>;
