//! A failed row as the user gets it.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_channel::mpsc::{self, UnboundedReceiver};
use futures_core::Stream;
use table_core::{Change, Row};

use super::FailureLog;
use crate::Error;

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

/// The stream of [`Query::failed_rows`](crate::api::Query::failed_rows). It ends when the query does.
///
/// It never holds the query up, so rows that are not taken stay in memory until it is dropped.
#[derive(Debug)]
#[must_use = "failed rows are kept only for as long as this stream is"]
pub struct FailedRows(UnboundedReceiver<FailedRow>);

impl FailedRows {
    /// Takes the rows that have come so far, and does not wait for more. It needs no executor.
    pub fn try_iter(&mut self) -> impl Iterator<Item = FailedRow> {
        crate::flow::aside::ready_items(&mut self.0)
    }

    pub(crate) fn of(jobs: &[FailureLog]) -> Self {
        let (sender, receiver) = mpsc::unbounded();
        jobs.iter().for_each(|log| log.add_reader(sender.clone()));
        Self(receiver)
    }
}

impl Stream for FailedRows {
    type Item = FailedRow;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<FailedRow>> {
        Pin::new(&mut self.0).poll_next(cx)
    }
}
