//! A graph with the sources and sinks that are bound to its ports.

use std::sync::Arc;
use std::task::{Context, Poll};

use super::Cause;
use super::graph::Graph;
use super::graph::KeepsTime;
use super::{Endpoints, InputStatus, Output, Turn};
use crate::io::control::sharing::Sharing;
use crate::io::control::{Controls, Link};
use crate::io::source::ReadStatus;
use crate::{Result, Summary};

pub struct BoundGraph<G, I> {
    pub(crate) graph: G,
    pub(crate) endpoints: I,
    pub(crate) link: Arc<Link>,
}

/// Something that holds a [`BoundGraph`]. A running job keeps the holder, and so is `Send` if that is,
/// even where the types of the graph and its inputs are hidden.
#[doc(hidden)]
pub trait Execute {
    type Graph: Graph;
    type Endpoints: Endpoints<Self::Graph>;

    fn bound(&self) -> &BoundGraph<Self::Graph, Self::Endpoints>;
    fn bound_mut(&mut self) -> &mut BoundGraph<Self::Graph, Self::Endpoints>;

    /// Reads `turn.input` until the turn is over or the output is full.
    #[inline(always)]
    fn pump(
        &mut self,
        turn: &mut Turn,
        cx: &mut Context<'_>,
        output: &mut impl Output<<Self::Graph as Graph>::Output>,
    ) -> Poll<Result<ReadStatus>> {
        self.bound_mut().pump(turn, cx, output)
    }

    /// Lets the operators act on the processing time.
    #[inline]
    fn tick(&mut self, output: &mut impl Output<<Self::Graph as Graph>::Output>) -> Result<()> {
        self.bound_mut().graph.keep_time(output)?;
        output.settle(Cause::Time);
        Ok(())
    }

    /// Gives the outputs the next changes of their differences.
    fn release(&mut self, output: &mut impl Output<<Self::Graph as Graph>::Output>) -> Result<()> {
        self.bound_mut().release(output)
    }

    /// If other queries read its rows: where they do, and whether they have been given all so far.
    fn shared(&self) -> Option<(&Arc<Sharing>, bool)> {
        None
    }
}

impl<G: Graph, I: Endpoints<G>> BoundGraph<G, I> {
    pub(crate) fn new(graph: G, endpoints: I) -> Self {
        Self { graph, endpoints, link: Arc::default() }
    }

    pub(crate) fn status(&self, input: usize) -> InputStatus {
        self.endpoints.status(&self.graph, input).expect("the inputs are numbered from 0")
    }

    pub(crate) fn statuses(&self) -> impl Iterator<Item = InputStatus> {
        (0..I::COUNT).map(|input| self.status(input))
    }

    pub(crate) fn pump(
        &mut self,
        turn: &mut Turn,
        cx: &mut Context<'_>,
        output: &mut impl Output<G::Output>,
    ) -> Poll<Result<ReadStatus>> {
        self.endpoints
            .pump(&mut self.graph, turn, cx, output)
            .expect("the inputs are numbered from 0")
    }

    pub(crate) fn release(&mut self, output: &mut impl Output<G::Output>) -> Result<()> {
        self.graph.release(output)?;
        output.settle(Cause::Time);
        Ok(())
    }

    pub(crate) fn controls(&self) -> Controls {
        let mut controls = self.graph.context().controls();
        self.endpoints.controls(&mut controls);
        controls.jobs.push(self.link.clone());
        controls
    }

    pub(crate) fn summary(&self) -> Summary {
        let mut summary = Summary::default();
        self.endpoints.report(&mut summary);
        self.graph.report(&mut summary);
        summary
    }
}
