//! What the driver reads rows from.

use std::task::{Context, Poll};
use std::time::Duration;

use table_core::{ChangeKind, Column, Value};

use crate::flow::Watermark;
use crate::flow::late::Origin;
use crate::io::Rewind;
use crate::io::control::Controls;
pub use crate::io::job_start::{JobStart, Written};
use crate::io::portion::{Helper, NoHelper, Portion, Reach};
use crate::{Error, Result, Summary};

/// Gives rows of the type `R`, without ever blocking.
pub trait Source<R: Value> {
    /// Pushes rows for as long as they are ready and [`Feed::wants_more`], which it asks after
    /// each row. It returns `Pending` when no more are ready, even if it pushed some.
    ///
    /// It is not called again after an error or the end. An error from the feed is returned with
    /// the record's place added.
    fn poll_rows(&mut self, cx: &mut Context<'_>, feed: &mut impl Feed<R>) -> Poll<Result<Pulled>>;

    /// Whether `Pending` means that the next row does not exist yet. A file is not live: the
    /// driver waits for its bytes rather than read another input, so that every run is the same.
    fn is_live(&self) -> bool;

    /// Adds the records that it skipped.
    fn report(&self, _summary: &mut Summary) {}

    /// Adds its damaged records, or the controls of the query that it is.
    fn controls(&self, _controls: &mut Controls) {}

    /// `None` if it cannot go back to where a checkpoint was taken.
    fn position(&mut self) -> Option<&mut dyn Rewind> {
        None
    }

    /// Whether its position now tells just which rows it has given.
    fn is_settled(&self) -> bool {
        true
    }

    /// How many bytes it has read, and how many there are.
    fn progress(&self) -> Option<(u64, u64)> {
        None
    }

    /// `None` if it never gives a [`Portion`].
    fn helper(&self) -> Option<impl Helper<R> + use<Self, R>> {
        None::<NoHelper>
    }

    /// Why a job with checkpoints must not start, as when the source could not be made.
    fn failure(&self) -> Option<Error> {
        None
    }
}

/// A source that could not be made fails when it is first read.
impl<R: Value, S: Source<R>> Source<R> for Result<S> {
    #[inline]
    fn poll_rows(&mut self, cx: &mut Context<'_>, feed: &mut impl Feed<R>) -> Poll<Result<Pulled>> {
        self.as_mut().map_err(|error| error.clone())?.poll_rows(cx, feed)
    }

    fn is_live(&self) -> bool {
        self.as_ref().is_ok_and(S::is_live)
    }

    fn report(&self, summary: &mut Summary) {
        self.iter().for_each(|source| source.report(summary));
    }

    fn controls(&self, controls: &mut Controls) {
        self.iter().for_each(|source| source.controls(controls));
    }

    fn position(&mut self) -> Option<&mut dyn Rewind> {
        self.as_mut().ok()?.position()
    }

    fn is_settled(&self) -> bool {
        self.as_ref().ok().is_none_or(S::is_settled)
    }

    fn progress(&self) -> Option<(u64, u64)> {
        self.as_ref().ok()?.progress()
    }

    fn failure(&self) -> Option<Error> {
        self.as_ref().err().cloned()
    }

    fn helper(&self) -> Option<impl Helper<R> + use<R, S>> {
        self.as_ref().ok()?.helper()
    }
}

/// Why [`Source::poll_rows`] returned.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pulled {
    /// The feed has had enough for now.
    Enough,
    /// There are no more rows.
    End,
}

/// Takes a source's rows into a graph.
pub trait Feed<R: Value> {
    fn push(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()>;

    fn wants_more(&self) -> bool;

    /// `None` unless the source may leave records to a worker.
    fn takes_portions(&self) -> Option<Reach>;

    /// It stands for rows that are pushed, and ends the source's turn.
    fn push_portion(&mut self, portion: Portion) -> Result<()>;

    /// For a source that knows its own watermarks.
    fn advance(&mut self, watermark: Watermark) -> Result<()>;

    /// A source calls this after each record. `origin` is called only if a row of it was late.
    fn set_late_rows_aside(&mut self, origin: impl FnOnce() -> Origin);

    /// For a source with partitions: from now on a row only proposes its watermark, and the source
    /// advances. `None` if nothing waits for the table's watermark.
    fn take_over_watermarks(&mut self) -> Option<TimeSettings>;

    /// The highest watermark that the rows have proposed since the last call.
    fn take_proposal(&mut self) -> Watermark;

    /// For a source that knows when all its partitions are idle.
    fn set_idle(&mut self, is_idle: bool) -> Result<()>;
}

/// What a source needs to keep watermarks itself.
#[derive(Debug, Clone, Copy)]
pub struct TimeSettings {
    pub idle_timeout: Option<Duration>,
}

/// What a query reads or writes of a table.
#[derive(Debug, Clone)]
pub struct Scan {
    /// The table's name in SQL.
    pub table: &'static str,
    /// All the columns that the table's records have, whether read or not.
    pub names: &'static [&'static str],
    /// Where the columns of its primary key are among them.
    pub primary_key: &'static [usize],
    /// The row's columns, each after its position in the record. The positions ascend. One past
    /// `names` is that of metadata, whose column is named by its key.
    pub columns: Vec<(usize, Column)>,
}

impl Scan {
    pub fn new(
        table: &'static str,
        names: &'static [&'static str],
        primary_key: &'static [usize],
        columns: &[(usize, Column)],
    ) -> Self {
        Self { table, names, primary_key, columns: columns.to_vec() }
    }

    /// The row's stored columns, and its metadata.
    pub fn split(&self) -> [&[(usize, Column)]; 2] {
        self.columns
            .split_at(self.columns.partition_point(|(position, _)| *position < self.names.len()))
            .into()
    }
}
