//! A graph with the sources and sinks that are bound to its ports.

use std::sync::Arc;
use std::task::{Context, Poll};

use super::graph::Graph;
use super::{InputStatus, Inputs, Output, Turn};
use crate::io::control::{Controls, Link};
use crate::io::source::ReadStatus;
use crate::{Result, Summary};

pub struct BoundGraph<G, I> {
    pub(crate) graph: G,
    pub(crate) inputs: I,
    pub(crate) link: Arc<Link>,
}

/// Something that holds a [`BoundGraph`]. A running job keeps the holder, and so is `Send` if that is,
/// even where the types of the graph and its inputs are hidden.
#[doc(hidden)]
pub trait Execute {
    type Graph: Graph;
    type Inputs: Inputs<Self::Graph>;

    fn bound(&self) -> &BoundGraph<Self::Graph, Self::Inputs>;
    fn bound_mut(&mut self) -> &mut BoundGraph<Self::Graph, Self::Inputs>;
}

impl<G: Graph, I: Inputs<G>> BoundGraph<G, I> {
    pub(crate) fn new(graph: G, inputs: I) -> Self {
        Self { graph, inputs, link: Arc::default() }
    }

    pub(crate) fn status(&self, input: usize) -> InputStatus {
        self.inputs.status(&self.graph, input).expect("the inputs are numbered from 0")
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
        self.inputs.pump(&mut self.graph, turn, cx, output).expect("the inputs are numbered from 0")
    }

    pub(crate) fn controls(&self) -> Controls {
        let mut controls = self.graph.context().controls();
        self.inputs.controls(&mut controls);
        controls.jobs.push(self.link.clone());
        controls
    }

    pub(crate) fn summary(&self) -> Summary {
        let mut summary = Summary::default();
        self.inputs.report(&mut summary);
        self.graph.report(&mut summary);
        summary
    }
}
