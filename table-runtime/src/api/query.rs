//! What `sql!` gives: a query that waits to be told where its result goes.

use std::pin::Pin;
use std::task::{Poll, ready};

use futures_core::Stream;
use table_core::{Change, Schema};

use crate::Result;
use crate::api::plan::{AppendOnly, Bound, Dynamic, HasKey, Plan, controls_of};
use crate::api::result::{Changelog, ForEach, Rows, TablePrinter, Upserts, View, materialize};
use crate::api::shape::Shape;
use crate::api::sink::{BatchSink, ResultItem, SinkOutput};
use crate::api::{Job, Task};
use crate::execution::graph::Graph;
use crate::execution::{Endpoints, Running, workers};
use crate::flow::BoxError;
use crate::flow::damaged::DamagedRecords;
use crate::flow::failed::FailedRows;
use crate::flow::late::LateRows;
use crate::flow::time::ManualClock;
use crate::io::background::block_on;
use crate::io::control::{Checkpoints, Controls, Handle};
use crate::state::StateBackend;

/// A compiled query with its inputs. It reads nothing until one of its outputs is polled.
///
/// `sql!` and `table!` make one. It runs on any executor, is `Send` if its inputs are, and stops when
/// it is dropped. To return one from a function, see [`PlanOf`](crate::api::plan::PlanOf).
///
/// | Output | Gives |
/// |---|---|
/// | [`rows`](Self::rows), [`changelog`](Self::changelog), [`upserts`](Self::upserts) | a `Stream` |
/// | [`materialize`](Self::materialize) | a live [`View`], and the [`Job`] that keeps it current |
/// | [`for_each`](Self::for_each), [`try_for_each`](Self::try_for_each), [`print`](Self::print) | a [`Job`] |
/// | [`write_to`](Self::write_to) | a [`Job`] that gives the result to an async sink |
/// | [`collect_blocking`](Self::collect_blocking) | a `Vec` |
///
/// ```
/// use futures::TryStreamExt;
/// use typed_table::prelude::*;
///
/// # futures::executor::block_on(async {
/// let readings = futures::stream::iter([("attic", 41.5), ("cellar", 12.0)]);
/// let query = sql!(
///     "SELECT sensor FROM readings WHERE celsius > 40",
///     readings(sensor, celsius): (&str, f64) = readings,
/// );
/// let mut rows = query.rows();
/// while let Some(row) = rows.try_next().await? {
///     assert_eq!(row.sensor, "attic");
/// }
/// # Ok::<(), typed_table::Error>(()) }).unwrap();
/// ```
#[must_use = "a query does nothing until you take its `.rows()`, `.changelog()`, `.for_each()` or `.print()`"]
pub struct Query<P> {
    /// The error is that of a parameter which does not fit its SQL type.
    plan: Result<P>,
}

impl<G: Graph, I: Endpoints<G>, S: Shape<G::Output>> Query<Bound<G, I, S>> {
    #[doc(hidden)]
    pub fn new(graph: Result<G>, inputs: I) -> Self {
        Self { plan: Bound::of(graph, inputs) }
    }
}

impl<P> Query<P> {
    pub(super) fn map_plan<Q>(self, wrap: impl FnOnce(P) -> Q) -> Query<Q> {
        Query { plan: self.plan.map(wrap) }
    }

    pub(crate) fn into_plan(self) -> Result<P> {
        self.plan
    }
}

impl<P: Plan> Query<P> {
    /// The result as a stream of rows. For a query that updates its result, as `GROUP BY` without
    /// a window does, this is a compile error.
    pub fn rows(self) -> Rows<P>
    where
        P: AppendOnly,
    {
        Rows::new(self.plan)
    }

    /// The result as a stream of changes: `+I`, `-U`, `+U` and `-D`.
    pub fn changelog(self) -> Changelog<P> {
        Changelog::new(self.plan)
    }

    /// The result as a stream of changes by key: `+I` and `+U` set the row of their key, and `-D`
    /// removes it. It suits a key-value store. For a result without a key, this is a compile error.
    pub fn upserts(self) -> Upserts<P>
    where
        P: HasKey,
    {
        Upserts::new(self.plan)
    }

    /// The current result as a live [`View`] for other tasks, and the job that keeps it current.
    /// Spawn or await the job, or the view stays empty.
    pub fn materialize(self) -> (View<P::Row, P::Key>, Job<impl Task>) {
        let (view, task) = materialize(self.plan);
        (view, Job::new(task))
    }

    /// Lends each change to `consume`, with its strings borrowed. This is the fastest output: it
    /// copies nothing.
    pub fn for_each<F>(self, consume: F) -> Job<impl Task>
    where
        F: for<'a> FnMut(Change<P::Lent<'a>>),
    {
        Job::new(Running::new(self.plan, ForEach::<P, F>::new(consume)))
    }

    /// As [`for_each`](Self::for_each), but an error of `consume` ends the job. It is then the `source`
    /// of an error of the kind [`Output`](crate::ErrorKind::Output).
    pub fn try_for_each<F, E>(self, consume: F) -> Job<impl Task>
    where
        F: for<'a> FnMut(Change<P::Lent<'a>>) -> Result<(), E>,
        E: Into<BoxError>,
    {
        Job::new(Running::new(self.plan, ForEach::<P, F>::new(consume)))
    }

    /// Gives the result to an [`AsyncSink`](crate::api::sink::AsyncSink) or a
    /// [`TwoPhaseSink`](crate::api::sink::TwoPhaseSink), in batches. If the result has a key, the
    /// changes are upserts. No checkpoint is stored until the sink has stored its rows.
    pub fn write_to<S, Via: 'static, Form>(self, sink: S) -> Job<impl Task>
    where
        S: BatchSink<Via, Item: ResultItem<P, Form>>,
    {
        Job::new(Running::new(self.plan, SinkOutput::<P, S, Via, Form>::new(sink)))
    }

    /// Prints the changes to standard output, as a table with an `op` column.
    pub fn print(self) -> Job<impl Task> {
        Job::new(Running::new(self.plan, TablePrinter::new((P::Graph::SPEC.schema)())))
    }

    /// Runs the query to its end on this thread, and returns its rows. It needs no executor, and
    /// suits batch mode.
    ///
    /// # Errors
    ///
    /// The first error of an input or an expression ends the query.
    pub fn collect_blocking(self) -> Result<Vec<P::Row>>
    where
        P: AppendOnly,
    {
        let (mut rows, mut collected) = (self.rows(), Vec::new());
        block_on(&mut |cx| {
            while let Some(row) = ready!(Pin::new(&mut rows).poll_next(cx)) {
                collected.push(row?);
            }
            Poll::Ready(Ok(()))
        })
        .map(|()| collected)
    }

    /// The rows that come too late for their window or join, as a stream of their own. Without it,
    /// they are only counted.
    ///
    /// ```
    /// use typed_table::prelude::*;
    ///
    /// let mut query = sql!(
    ///     "SELECT COUNT(*) FROM TUMBLE(TABLE clicks, DESCRIPTOR(at), INTERVAL '1' SECOND)
    ///      GROUP BY window_start, window_end",
    ///     #[table(rowtime = at)]
    ///     clicks(at, page): (i64, &str) = [(100, "home"), (2500, "shop"), (900, "help")],
    /// );
    /// let mut late = query.late_rows();
    /// let summary = query.for_each(|_| {}).run_blocking()?;
    /// assert_eq!(summary.late_rows(), 1);
    ///
    /// let late: Vec<_> = late.try_iter().collect();
    /// assert_eq!(late[0].row()["page"].as_str(), Some("help"));
    /// # Ok::<(), typed_table::Error>(())
    /// ```
    pub fn late_rows(&mut self) -> LateRows {
        self.controls().late_rows()
    }

    /// The records that tables with `ignore-parse-errors` could not read in full, each with its
    /// bytes and its cause. Without this stream, they are only counted.
    pub fn damaged_records(&mut self) -> DamagedRecords {
        self.controls().damaged_records()
    }

    /// The rows on which an expression has failed, each with its error. A query goes on without them
    /// only if `'table.exec.on-error'` is `'set-aside'`. Without this stream, they are only counted.
    ///
    /// ```
    /// use typed_table::prelude::*;
    ///
    /// let mut query = sql!(
    ///     "SELECT 10 / n FROM numbers" => (i32,),
    ///     numbers(n): (i32,) = [(5,), (0,), (2,)],
    ///     SET "table.exec.on-error" = "set-aside",
    /// );
    /// let mut failed = query.failed_rows();
    /// assert_eq!(query.collect_blocking()?, [(2,), (5,)]);
    ///
    /// let failed: Vec<_> = failed.try_iter().collect();
    /// assert_eq!(failed[0].row()["n"].as_i64(), Some(0));
    /// # Ok::<(), typed_table::Error>(())
    /// ```
    pub fn failed_rows(&mut self) -> FailedRows {
        self.controls().failed_rows()
    }

    /// Takes processing time from this clock, and not from the system's.
    pub fn with_clock(self, clock: &ManualClock) -> Self {
        self.controls().follow(clock);
        self
    }

    /// Saves the query's state and its sources' positions now and then, and resumes from the newest
    /// of those checkpoints. It takes the place of what `SET` says.
    ///
    /// After a restart, the consumer gets the changes since the last checkpoint again. A checkpoint must
    /// not cover a row that the consumer has yet to store. So a stream of the result has to be
    /// [acknowledged](Rows::acknowledged), unless [`assume_stored`](Self::assume_stored) is called.
    pub fn with_checkpoints(self, settings: Checkpoints) -> Self {
        self.controls().take_checkpoints(&settings);
        self
    }

    /// Keeps the query's state on this backend, and within its memory limit. It takes the place of what `SET` says,
    /// and holds for the queries that this one reads too.
    pub fn with_state_backend(self, backend: StateBackend) -> Self {
        self.controls().use_backend(&backend);
        self
    }

    /// Lets checkpoints take a row for stored once it is handed over: when the next item of its stream
    /// is asked for, or when a `futures::Sink` has flushed it. Without this, a job with checkpoints
    /// refuses those consumers.
    ///
    /// That is right for a loop that stores each item before it asks for the next. Behind a channel,
    /// `chunks` or `for_each_concurrent`, a crash loses the rows that are on their way.
    pub fn assume_stored(self) -> Self {
        self.controls().assume_stored();
        self
    }

    /// A handle with which another task can read the query's figures, and stop it gracefully.
    #[must_use]
    pub fn handle(&self) -> Handle {
        self.controls().handle()
    }

    pub(crate) fn controls(&self) -> Controls {
        controls_of(&self.plan)
    }

    /// The same query with [`Row`](table_core::Row)s for its rows, whose columns are found at run
    /// time, by name or position. It is for code that serves any query, and allocates for each row.
    pub fn dynamic(self) -> Query<Dynamic<P>> {
        Query { plan: self.plan.map(Dynamic) }
    }

    /// The names and SQL types of the result's columns.
    #[must_use]
    pub fn schema(&self) -> Schema {
        (P::Graph::SPEC.schema)().clone()
    }

    /// The plan as text: one line for each operator, with the changes that it emits.
    /// The wording may change in any release.
    #[must_use]
    pub fn explain(&self) -> String {
        let link = self.plan.as_ref().map(|plan| &plan.bound().link);
        link.map_or(P::Graph::SPEC.explain, |link| workers::explain::<P::Graph>(link)).to_owned()
    }
}

impl<P: Plan> std::fmt::Debug for Query<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Query").field("plan", &self.explain()).finish_non_exhaustive()
    }
}

/// A query whose result is a struct with a lifetime, as in `sql!("…" => Alarm<'_>, …)`.
///
/// Such a row borrows from the query, so it can only be lent. For a stream, use a struct that owns
/// its fields.
#[must_use = "a query does nothing until you take its `.for_each()`"]
pub struct BorrowedQuery<P>(pub(super) Query<P>);

impl<P: Plan> BorrowedQuery<P> {
    #[doc(hidden)]
    pub fn new(query: Query<P>) -> Self {
        Self(query)
    }

    /// Lends each change to `consume`.
    pub fn for_each<F>(self, consume: F) -> Job<impl Task>
    where
        F: for<'a> FnMut(Change<P::Lent<'a>>),
    {
        self.0.for_each(consume)
    }

    /// See [`Query::try_for_each`].
    pub fn try_for_each<F, E>(self, consume: F) -> Job<impl Task>
    where
        F: for<'a> FnMut(Change<P::Lent<'a>>) -> Result<(), E>,
        E: Into<BoxError>,
    {
        self.0.try_for_each(consume)
    }

    /// See [`Query::late_rows`].
    pub fn late_rows(&mut self) -> LateRows {
        self.0.late_rows()
    }

    /// See [`Query::damaged_records`].
    pub fn damaged_records(&mut self) -> DamagedRecords {
        self.0.damaged_records()
    }

    /// See [`Query::failed_rows`].
    pub fn failed_rows(&mut self) -> FailedRows {
        self.0.failed_rows()
    }

    /// See [`Query::with_checkpoints`].
    pub fn with_checkpoints(self, settings: Checkpoints) -> Self {
        Self(self.0.with_checkpoints(settings))
    }

    /// See [`Query::with_state_backend`].
    pub fn with_state_backend(self, backend: StateBackend) -> Self {
        Self(self.0.with_state_backend(backend))
    }

    /// See [`Query::handle`].
    #[must_use]
    pub fn handle(&self) -> Handle {
        self.0.handle()
    }

    /// See [`Query::with_clock`].
    pub fn with_clock(self, clock: &ManualClock) -> Self {
        Self(self.0.with_clock(clock))
    }

    /// The names and SQL types of the result's columns.
    #[must_use]
    pub fn schema(&self) -> Schema {
        self.0.schema()
    }

    /// The plan as text.
    #[must_use]
    pub fn explain(&self) -> String {
        self.0.explain()
    }
}

impl<P: Plan> std::fmt::Debug for BorrowedQuery<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
