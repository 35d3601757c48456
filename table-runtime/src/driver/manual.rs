//! A driver with no async: its caller pushes each row.

use std::marker::PhantomData;

use table_core::{Change, Event, InputType, Lend};

use crate::flow::{Message, RowMessage, Signal, Watermark};
use crate::graph::{Graph, Port, RustPort};
use crate::input::Pick;
use crate::output::Queue;
use crate::plan::Bound;
use crate::shape::Shape;
use crate::{Query, Result, Summary};

/// A query's graph, without its inputs. They are numbered in the order of their first use.
pub struct Manual<G, S> {
    graph: G,
    shape: PhantomData<fn() -> S>,
}

impl<G: Graph, S: Shape<G::Output>> Manual<G, S> {
    pub fn new<I>(query: Query<Bound<G, I, S>>) -> Result<Self> {
        Ok(Self { graph: query.into_plan()?.into_graph(), shape: PhantomData })
    }

    /// Gives an item to the input `N`, and returns the changes that follow from it.
    pub fn push<const N: usize, T: InputType<Item = T>>(
        &mut self,
        item: &T,
    ) -> Result<Vec<Change<S::Row>>>
    where
        G: RustPort<N, Columns: Pick<T::Table, Row = <G as Port<N>>::Row>>,
    {
        match T::open(item) {
            Event::Row(Change { kind, row }) => {
                let row = G::Columns::pick(row).map_err(|error| error.named(G::scan().names))?;
                self.send::<N>(RowMessage(kind, row.lend()))
            }
            Event::Watermark(millis) => {
                self.send::<N>(Signal::Watermark(Watermark(millis).before_end()))
            }
        }
    }

    /// Ends the input `N`, and returns the changes that follow from that.
    pub fn end<const N: usize>(&mut self) -> Result<Vec<Change<S::Row>>>
    where
        G: Port<N>,
    {
        self.send::<N>(Signal::Watermark(Watermark::END))
    }

    /// Reads the clock, and returns the changes that follow from the time that has passed.
    pub fn tick(&mut self) -> Result<Vec<Change<S::Row>>> {
        let mut queue = Queue::<Bound<G, (), S>>::default();
        self.graph.keep_time(&mut queue)?;
        Ok(queue.changes.into())
    }

    pub fn summary(&self) -> Summary {
        let mut summary = Summary::default();
        self.graph.report(&mut summary);
        summary
    }

    fn send<const N: usize>(&mut self, message: impl Message<G::Row>) -> Result<Vec<Change<S::Row>>>
    where
        G: Port<N>,
    {
        let mut queue = Queue::<Bound<G, (), S>>::default();
        self.graph.keep_time(&mut queue)?;
        self.graph.accept(message, &mut queue)?;
        Ok(queue.changes.into())
    }
}
