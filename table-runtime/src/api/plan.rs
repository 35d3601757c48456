//! A graph joined to its inputs: what a [`Query`](crate::api::Query) holds.

use std::marker::PhantomData;
use std::sync::Arc;
use std::task::{Context, Poll};

use table_core::table::{ColumnResult, Columns, ResultOf};
use table_core::{Ref, Row, Value};

use crate::Result;
use crate::api::shape::Shape;
use crate::execution::graph::Graph;
use crate::execution::{BoundGraph, Endpoints, Execute, OutputOf};
use crate::execution::{Output, Turn};
use crate::io::control::Controls;
use crate::io::control::sharing::Sharing;
use crate::io::source::ReadStatus;

/// The compiled form of a query, with its inputs. Only `sql!` and `table!` make one.
///
/// A function that takes any query names it as `Query<impl Plan>`. One that returns a query uses
/// [`PlanOf`].
pub trait Plan: Execute {
    /// A row of the result, as the streams give it.
    type Row;

    /// A row of the result, as [`Query::for_each`](crate::api::Query::for_each) lends it.
    type Lent<'a>;

    /// What identifies a row in a [`View`](crate::api::result::View): the value of the key's one column, or a tuple
    /// of several. If the result has no key, it is a tuple of all its columns.
    type Key: Value;

    #[doc(hidden)]
    fn key(row: Ref<'_, OutputOf<Self>>) -> Ref<'_, Self::Key>;

    #[doc(hidden)]
    fn own_row(row: Ref<'_, OutputOf<Self>>) -> ColumnResult<Self::Row>;

    #[doc(hidden)]
    fn lend_row(row: Ref<'_, OutputOf<Self>>) -> ColumnResult<Self::Lent<'_>>;
}

/// A plan whose rows are those of `T`: the struct or tuple after `=>`, or a named query.
///
/// A function returns a query as `Query<impl PlanOf<T>>`, with which its caller knows the rows, both
/// owned and lent. More bounds give the caller more:
///
/// | Bound | Allows |
/// |---|---|
/// | `+ AppendOnly` | [`rows`](crate::api::Query::rows) and [`collect_blocking`](crate::api::Query::collect_blocking) |
/// | `+ HasKey` | [`upserts`](crate::api::Query::upserts) |
/// | `PlanOf<T, Key = String>` | [`View::get`](crate::api::result::View::get) with that [key](Plan::Key) |
/// | `+ Send` | spawning it |
///
/// ```
/// use typed_table::prelude::*;
///
/// #[derive(Table, Clone)]
/// struct Total {
///     name: String,
///     total: i32,
/// }
///
/// fn totals(sales: Vec<(String, i32)>) -> Query<impl PlanOf<Total, Key = String>> {
///     sql!(
///         "SELECT name, SUM(price) AS total FROM sales GROUP BY name" => Total,
///         sales(name, price): (String, i32) = sales,
///     )
/// }
///
/// let (view, job) = totals(vec![("Ann".into(), 12), ("Ann".into(), 18)]).materialize();
/// job.run_blocking()?;
/// assert_eq!(view.get("Ann").unwrap().total, 30);
/// # Ok::<(), typed_table::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "the rows of this query are not those of `{T}`",
    note = "name them after the SQL, as in `sql!(\"…\" => {T}, …)`; those of a named query come from its `query(…)`"
)]
pub trait PlanOf<T: Columns>: for<'a> Plan<Row = T::Row, Lent<'a> = T::Lent<'a>> {}

#[diagnostic::do_not_recommend]
impl<T: ResultOf<G>, G: Graph, I: Endpoints<G>, S> PlanOf<T> for Bound<G, I, S> where
    S: for<'a> Shape<G::Output, Row = T::Row, Lent<'a> = T::Lent<'a>>
{
}

/// A plan that only ever adds rows to its result, and so has [`Query::rows`](crate::api::Query::rows).
///
/// Only `sql!` and `table!` implement it. The parameter is a means to a good compile error: leave it out.
#[diagnostic::on_unimplemented(
    message = "`.rows()` and `.collect_blocking()` need a query that only adds rows",
    note = "use `.changelog()`, or add `+ AppendOnly` to the plan's bounds"
)]
pub trait AppendOnly<Proof = ()> {}

/// A plan whose result has a key, and so has [`Query::upserts`](crate::api::Query::upserts).
///
/// Only `sql!` and `table!` implement it. The parameter is a means to a good compile error: leave it out.
#[diagnostic::on_unimplemented(
    message = "`.upserts()` needs a query whose result has a key",
    note = "use `.changelog()`, or add `+ HasKey` to the plan's bounds"
)]
pub trait HasKey<Proof = ()> {}

/// The graph `G` with its inputs `I`, giving rows of the shape `S`.
pub struct Bound<G, I, S = ()> {
    pub(crate) bound: BoundGraph<G, I>,
    shape: PhantomData<fn() -> S>,
}

impl<G: Graph, I: Endpoints<G>, S> Bound<G, I, S> {
    pub(crate) fn new(graph: G, inputs: I) -> Self {
        Self { bound: BoundGraph::new(graph, inputs), shape: PhantomData }
    }

    pub(super) fn of(graph: Result<G>, inputs: I) -> Result<Self> {
        Ok(Self::new(graph?, inputs))
    }
}

/// A plan that could not be made has none.
pub(super) fn controls_of(plan: &Result<impl Execute>) -> Controls {
    if let Ok(plan) = plan { plan.bound().controls() } else { Controls::default() }
}

impl<G: Graph, I: Endpoints<G>, S: Shape<G::Output>> Plan for Bound<G, I, S> {
    type Row = S::Row;
    type Lent<'a> = S::Lent<'a>;
    type Key = G::Key;

    #[inline(always)]
    fn key(row: Ref<'_, G::Output>) -> Ref<'_, G::Key> {
        G::key(row)
    }

    #[inline(always)]
    fn own_row(row: Ref<'_, G::Output>) -> ColumnResult<S::Row> {
        S::own(row)
    }

    #[inline(always)]
    fn lend_row(row: Ref<'_, G::Output>) -> ColumnResult<S::Lent<'_>> {
        S::lend(row)
    }
}

impl<Proof, G: HasKey<Proof>, I, S> HasKey<Proof> for Bound<G, I, S> {}

impl<Proof, G: AppendOnly<Proof>, I, S> AppendOnly<Proof> for Bound<G, I, S> {}

impl<G: Graph, I: Endpoints<G>, S> Execute for Bound<G, I, S> {
    type Graph = G;
    type Endpoints = I;

    #[inline(always)]
    fn bound(&self) -> &BoundGraph<G, I> {
        &self.bound
    }

    #[inline(always)]
    fn bound_mut(&mut self) -> &mut BoundGraph<G, I> {
        &mut self.bound
    }
}

/// The plan of [`Query::dynamic`](crate::api::Query::dynamic): `P`, with [`Row`]s for its rows.
pub struct Dynamic<P>(pub(crate) P);

impl<P> std::fmt::Debug for Dynamic<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Dynamic").finish_non_exhaustive()
    }
}

impl<P: Plan> Plan for Dynamic<P> {
    type Row = Row;
    type Lent<'a> = Row;
    type Key = P::Key;

    fn key(row: Ref<'_, OutputOf<P>>) -> Ref<'_, P::Key> {
        P::key(row)
    }

    fn own_row(row: Ref<'_, OutputOf<P>>) -> ColumnResult<Row> {
        Ok(Row::new::<OutputOf<P>>((P::Graph::SPEC.schema)(), row))
    }

    fn lend_row(row: Ref<'_, OutputOf<P>>) -> ColumnResult<Self::Lent<'_>> {
        Self::own_row(row)
    }
}

impl<Proof, P: HasKey<Proof>> HasKey<Proof> for Dynamic<P> {}

impl<Proof, P: AppendOnly<Proof>> AppendOnly<Proof> for Dynamic<P> {}

impl<P: Execute> Execute for Dynamic<P> {
    type Graph = P::Graph;
    type Endpoints = P::Endpoints;

    #[inline(always)]
    fn bound(&self) -> &BoundGraph<P::Graph, P::Endpoints> {
        self.0.bound()
    }

    #[inline(always)]
    fn bound_mut(&mut self) -> &mut BoundGraph<P::Graph, P::Endpoints> {
        self.0.bound_mut()
    }

    #[inline(always)]
    fn pump(
        &mut self,
        turn: &mut Turn,
        cx: &mut Context<'_>,
        output: &mut impl Output<OutputOf<P>>,
    ) -> Poll<Result<ReadStatus>> {
        self.0.pump(turn, cx, output)
    }

    fn tick(&mut self, output: &mut impl Output<OutputOf<P>>) -> Result<()> {
        self.0.tick(output)
    }

    fn release(&mut self, output: &mut impl Output<OutputOf<P>>) -> Result<()> {
        self.0.release(output)
    }

    fn shared(&self) -> Option<(&Arc<Sharing>, bool)> {
        self.0.shared()
    }
}
