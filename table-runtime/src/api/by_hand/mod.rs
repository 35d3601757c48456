//! A named query that its owner drives, with no async.

mod manual;

pub use manual::Manual;
use table_core::{Change, InputType};

use crate::api::named::{Inlet, NamedQuery, Takes};
use crate::api::plan::{Bound, Plan};
use crate::api::result::{Collect, ForEach};
use crate::api::source::Pick;
use crate::execution::graph::{Graph, Port, RustPort};
use crate::flow::damaged::DamagedRecords;
use crate::flow::failed::FailedRows;
use crate::flow::late::LateRows;
use crate::flow::time::ManualClock;
use crate::state::StateBackend;
use crate::{Result, Summary};

type PlanWithoutInputs<Q> = Bound<<Q as NamedQuery>::Graph, (), <Q as NamedQuery>::Shape>;

/// The named query `Q`, driven by hand: push rows in, and take its changes. `Q::by_hand(…)` makes one.
///
/// It is `Send + 'static`, and starts no thread unless it reads a file or keeps state on disk. After an error, it gives the
/// changes that came before, and takes no more rows.
///
/// ```
/// use typed_table::prelude::*;
///
/// sql! {
///     struct Totals(sales(name, price): (&str, i32)) =
///         "SELECT name, SUM(price) AS total FROM sales GROUP BY name";
/// }
///
/// let mut totals: ByHand<Totals> = Totals::by_hand()?;
/// totals.push(Totals::SALES, &("Ann", 12))?;
/// totals.push(Totals::SALES, &("Ann", 18))?;
/// let changes: Vec<String> = totals.changes()?.map(|change| change.to_string()).collect();
/// assert_eq!(changes, ["+I[Ann, 12]", "-U[Ann, 12]", "+U[Ann, 30]"]);
/// # Ok::<(), typed_table::Error>(())
/// ```
pub struct ByHand<Q: NamedQuery> {
    manual: Manual<Q::Graph, Q::Shape>,
    queue: Collect<PlanWithoutInputs<Q>>,
}

impl<Q: NamedQuery> ByHand<Q> {
    #[doc(hidden)]
    pub fn new(manual: Manual<Q::Graph, Q::Shape>) -> Self {
        Self { manual, queue: Collect::default() }
    }

    /// Gives an item to an input. The changes that follow wait for [`ByHand::changes`].
    ///
    /// # Errors
    ///
    /// If a value does not fit its column, if an expression fails, or if the input has ended.
    pub fn push<const N: usize, T: InputType>(
        &mut self,
        _input: Inlet<Q, N>,
        item: &T::Item,
    ) -> Result<()>
    where
        Q: Takes<N, T>,
        Q::Graph: RustPort<N, Columns: Pick<T::Table, Row = <Q::Graph as Port<N>>::Row>>,
    {
        self.manual.push_to::<N, T>(item, &mut self.queue)
    }

    /// As [`ByHand::push`], but lends the changes that follow to `consume`, with their strings
    /// borrowed. This is the fastest way.
    ///
    /// # Errors
    ///
    /// As for [`ByHand::push`].
    #[inline]
    pub fn push_with<const N: usize, T: InputType>(
        &mut self,
        _input: Inlet<Q, N>,
        item: &T::Item,
        consume: impl for<'a> FnMut(Change<<PlanWithoutInputs<Q> as Plan>::Lent<'a>>),
    ) -> Result<()>
    where
        Q: Takes<N, T>,
        Q::Graph: RustPort<N, Columns: Pick<T::Table, Row = <Q::Graph as Port<N>>::Row>>,
    {
        self.manual.push_to::<N, T>(item, &mut ForEach::<PlanWithoutInputs<Q>, _>::new(consume))
    }

    /// Ends an input. Once all have ended, open windows fire and batch mode gives its result.
    ///
    /// # Errors
    ///
    /// If an expression fails.
    pub fn end<const N: usize>(&mut self, _input: Inlet<Q, N>) -> Result<()>
    where
        Q::Graph: RustPort<N>,
    {
        self.manual.end_to::<N>(&mut self.queue)
    }

    /// Reads the clock, and takes the changes so far, those that the time has caused included.
    ///
    /// It also says that no row waits to be pushed, so an input counts as quiet since its last row.
    ///
    /// # Errors
    ///
    /// If an expression fails for a row that has waited for this time.
    pub fn changes(&mut self) -> Result<impl Iterator<Item = Change<Q>>> {
        if !self.manual.has_failed() {
            self.manual.tick_to(&mut self.queue)?;
        }
        Ok(std::iter::from_fn(|| self.queue.changes.pop_front()))
    }

    /// All the query's state, as a checkpoint's bytes. Changes that have not been taken are not in it.
    ///
    /// # Errors
    ///
    /// If the query has failed, or has an aggregate of yours without `save` and `restore`.
    pub fn snapshot(&mut self) -> Result<Vec<u8>> {
        self.manual.snapshot()
    }

    /// The query, which has had no row yet, with the state of a [`ByHand::snapshot`].
    ///
    /// # Errors
    ///
    /// If the bytes are damaged, or the query has changed in a way that its state cannot follow.
    pub fn restore(mut self, snapshot: &[u8]) -> Result<Self> {
        self.manual.restore(snapshot).map(|()| self)
    }

    /// Takes processing time from this clock, and not from the system's.
    #[must_use]
    pub fn with_clock(self, clock: &ManualClock) -> Self {
        self.manual.controls().follow(clock);
        self
    }

    /// See [`Query::with_state_backend`](crate::api::Query::with_state_backend). It must come before the first row
    /// and before [`restore`](Self::restore), or the next call fails. On the disk backend, a call may wait for the disk.
    #[must_use]
    pub fn with_state_backend(mut self, backend: StateBackend) -> Self {
        self.manual.use_backend(&backend);
        self
    }

    /// See [`Query::late_rows`](crate::api::Query::late_rows).
    pub fn late_rows(&mut self) -> LateRows {
        self.manual.controls().late_rows()
    }

    /// See [`Query::damaged_records`](crate::api::Query::damaged_records).
    pub fn damaged_records(&mut self) -> DamagedRecords {
        self.manual.controls().damaged_records()
    }

    /// See [`Query::failed_rows`](crate::api::Query::failed_rows).
    pub fn failed_rows(&mut self) -> FailedRows {
        self.manual.controls().failed_rows()
    }

    /// What the query has done so far. When it is dropped, it warns of the rows that it did not use.
    #[must_use]
    pub fn summary(&self) -> Summary {
        self.manual.summary()
    }

    /// The plan as text.
    #[must_use]
    pub fn explain(&self) -> String {
        Q::Graph::SPEC.explain.to_owned()
    }
}

impl<Q: NamedQuery> Drop for ByHand<Q> {
    fn drop(&mut self) {
        self.summary().warn();
    }
}

impl<Q: NamedQuery> std::fmt::Debug for ByHand<Q> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ByHand").field("plan", &self.explain()).finish_non_exhaustive()
    }
}
