//! What generated code adds to a graph, so that it can run on workers.

use std::sync::Arc;

use table_core::Value;

use super::{Exchanges, Layout, Run};
use crate::Result;
use crate::execution::graph::AnyGraph;
use crate::flow::Receiver;

/// A copy of a job's graph: the caller's, or that of a subtask.
pub trait Replica: AnyGraph {
    fn layout(&self) -> &'static Layout;

    fn exchanges(&self) -> &Exchanges;

    /// On a worker, takes messages from an exchange as far as the next.
    fn receive(&mut self, run: Run<'_>) -> Result<()>;
}

/// What needs the type of the graph, or that of its output `R`.
pub trait Distributed<R: Value>: Replica + Sized {
    const LAYOUT: &'static Layout;

    fn factory(&self) -> &GraphFactory<Self>;

    /// With the caller, takes messages from an exchange to the sinks and the result.
    fn receive_results(&mut self, run: Run<'_>, output: &mut impl Receiver<R>) -> Result<()>;
}

/// Makes another copy of a graph, with the same parameters and no state, whose job began at a given time.
pub struct GraphFactory<G>(Arc<dyn Fn(i64) -> Result<G> + Send + Sync>);

pub(super) type ReplicaFactory = Arc<dyn Fn(i64) -> Result<Box<dyn Replica>> + Send + Sync>;

impl<G: Replica> GraphFactory<G> {
    pub fn new(make: impl Fn(i64) -> Result<G> + Send + Sync + 'static) -> Self {
        Self(Arc::new(make))
    }

    pub(super) fn erased(&self) -> ReplicaFactory {
        let make = self.0.clone();
        Arc::new(move |start| Ok(Box::new(make(start)?)))
    }
}
