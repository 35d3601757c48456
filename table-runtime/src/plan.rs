//! A graph joined to its inputs: what a [`Query`](crate::Query) holds.

use std::marker::PhantomData;
use std::task::{Context, Poll};

use table_core::table::{ColumnResult, FromRow};
use table_core::{Ref, Schema, Value};

use crate::driver::{InputStatus, Inputs, OutputOf, Turn};
use crate::graph::Graph;
use crate::output::Output;
use crate::source::Pulled;
use crate::{Result, Summary};

/// The compiled form of a query, with its inputs. Only `sql!` makes one.
///
/// Name it to return a query from a function: `Query<impl Plan<Row = Total>>`.
pub trait Plan: Execute {
    /// A row of the result, as the streams give it.
    type Row;

    /// A row of the result, as [`Query::for_each`](crate::Query::for_each) lends it.
    type Lent<'a>;

    #[doc(hidden)]
    fn own_row(row: Ref<'_, OutputOf<Self>>) -> ColumnResult<Self::Row>;

    #[doc(hidden)]
    fn lend_row(row: Ref<'_, OutputOf<Self>>) -> ColumnResult<Self::Lent<'_>>;
}

/// A plan that only ever adds rows to its result, and so has [`Query::rows`](crate::Query::rows).
///
/// The parameter is only a means to a good compile error: leave it out.
#[diagnostic::on_unimplemented(
    message = "`.rows()` needs a query that only adds rows",
    note = "use `.changelog()`, or add `+ AppendOnly` to the plan's bounds"
)]
pub trait AppendOnly<Proof = ()> {}

/// The part of a [`Plan`] that the driver uses.
pub trait Execute {
    type Graph: Graph;

    const INPUT_COUNT: usize;

    fn graph(&mut self) -> &mut Self::Graph;

    fn status(&self, input: usize) -> InputStatus;

    fn pump(
        &mut self,
        turn: &mut Turn,
        cx: &mut Context<'_>,
        output: &mut impl Output<<Self::Graph as Graph>::Output>,
    ) -> Poll<Result<Pulled>>;

    fn summary(&self) -> Summary;

    fn schema() -> Schema {
        Self::Graph::schema()
    }
}

/// The Rust types that a result row `R` is given as.
pub trait Shape<R: Value> {
    type Row: for<'a> FromRow<'a, R>;
    type Lent<'a>: FromRow<'a, R>;
}

/// The shape of a result whose rows are `T`, whether owned or lent.
pub struct Always<T>(PhantomData<T>);

impl<R: Value, T: for<'a> FromRow<'a, R>> Shape<R> for Always<T> {
    type Row = T;
    type Lent<'a> = T;
}

/// The graph `G` with its inputs `I`, giving rows of the shape `S`.
pub struct Bound<G, I, S = ()> {
    graph: G,
    inputs: I,
    shape: PhantomData<fn() -> S>,
}

impl<G, I, S> Bound<G, I, S> {
    pub(crate) fn new(graph: G, inputs: I) -> Self {
        Self { graph, inputs, shape: PhantomData }
    }

    pub(crate) fn into_graph(self) -> G {
        self.graph
    }
}

impl<G: Graph, I: Inputs<G>, S: Shape<G::Output>> Plan for Bound<G, I, S> {
    type Row = S::Row;
    type Lent<'a> = S::Lent<'a>;

    #[inline(always)]
    fn own_row(row: Ref<'_, G::Output>) -> ColumnResult<S::Row> {
        FromRow::from_row(row)
    }

    #[inline(always)]
    fn lend_row(row: Ref<'_, G::Output>) -> ColumnResult<S::Lent<'_>> {
        FromRow::from_row(row)
    }
}

impl<Proof, G: AppendOnly<Proof>, I, S> AppendOnly<Proof> for Bound<G, I, S> {}

impl<G: Graph, I: Inputs<G>, S> Execute for Bound<G, I, S> {
    type Graph = G;

    const INPUT_COUNT: usize = I::COUNT;

    fn graph(&mut self) -> &mut G {
        &mut self.graph
    }

    fn status(&self, input: usize) -> InputStatus {
        self.inputs.status(&self.graph, input).expect("the inputs are numbered from 0")
    }

    fn pump(
        &mut self,
        turn: &mut Turn,
        cx: &mut Context<'_>,
        output: &mut impl Output<G::Output>,
    ) -> Poll<Result<Pulled>> {
        self.inputs.pump(&mut self.graph, turn, cx, output).expect("the inputs are numbered from 0")
    }

    fn summary(&self) -> Summary {
        let mut summary = Summary::default();
        self.inputs.report(&mut summary);
        self.graph.report(&mut summary);
        summary
    }
}
