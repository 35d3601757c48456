//! A copy of a job's graph, as the code that is not generic sees it.

use std::sync::Arc;

use table_core::Value;

use super::dispatch::Dispatch;
use super::subsplits::{Reader, other_input};
use super::{Exchanges, Layout, Run};
use crate::checkpoint::Stateful;
use crate::execution::JobContext;
use crate::execution::graph::Graph;
use crate::flow::late::Lateness;
use crate::flow::{Gauge, Receiver};
use crate::io::source::AnySubsplit;
use crate::{Result, Summary};

/// What generated code adds to a graph with the output `R`, so that it can run on workers.
pub trait Distributed<R: Value>: Sized {
    const LAYOUT: &'static Layout;

    fn factory(&self) -> &GraphFactory<Self>;

    fn exchanges(&self) -> &Exchanges;

    /// On a worker, takes messages from an exchange as far as the next.
    fn receive(&mut self, run: Run<'_>) -> Result<()>;

    /// The same with the caller, for the exchanges before the sinks and the result.
    fn receive_results(&mut self, run: Run<'_>, output: &mut impl Receiver<R>) -> Result<()>;
}

/// Makes another copy of a graph, with the same parameters and no state, whose job began at a given time.
pub struct GraphFactory<G>(Arc<dyn Fn(i64) -> Result<G> + Send + Sync>);

impl<G> GraphFactory<G> {
    pub fn new(make: impl Fn(i64) -> Result<G> + Send + Sync + 'static) -> Self {
        Self(Arc::new(make))
    }

    pub(super) fn make(&self, start: i64) -> Result<G> {
        self.0(start)
    }
}

/// Why the job cannot have workers, if it cannot.
pub(crate) fn obstacle<G: Graph>(graph: &G, is_inner: bool) -> Option<&'static str> {
    let has_held_rows = G::LAYOUT.exchanges.iter().any(|spec| spec.has_held_rows);
    match () {
        () if is_inner => Some("it is the input of another"),
        () if has_held_rows
            && Graph::context(graph).lateness().is_some_and(Lateness::has_readers) =>
        {
            Some(
                "its late rows are taken as a stream, and some could be results of its own operators",
            )
        }
        () => G::LAYOUT.obstacle,
    }
}

pub(crate) trait Replica: Send {
    fn layout(&self) -> &'static Layout;
    fn context(&self) -> &JobContext;
    fn gauges(&self) -> &[Gauge];
    fn operator(&mut self, node: usize) -> Option<&mut dyn Stateful>;
    fn exchanges(&self) -> &Exchanges;
}

impl<G: Graph> Replica for G {
    fn layout(&self) -> &'static Layout {
        G::LAYOUT
    }

    fn context(&self) -> &JobContext {
        Graph::context(self)
    }

    fn gauges(&self) -> &[Gauge] {
        Graph::gauges(self)
    }

    fn operator(&mut self, node: usize) -> Option<&mut dyn Stateful> {
        Graph::operator(self, node)
    }

    fn exchanges(&self) -> &Exchanges {
        Distributed::exchanges(self)
    }
}

/// What only a subtask does with its copy.
pub(crate) trait Work: Send {
    fn replica(&mut self) -> &mut dyn Replica;
    fn receive(&mut self, run: Run<'_>) -> Result<()>;
    fn read(&mut self, input: usize, subsplit: AnySubsplit, dispatch: &mut Dispatch) -> Result<()>;
    /// Adds the records of its subsplits that gave no row.
    fn report_unread(&self, summary: &mut Summary);
}

struct Working<G> {
    graph: G,
    /// For each input.
    readers: Vec<Option<Reader<G>>>,
}

/// Makes the copies of one worker, given the time at which the job began. The first is that of level 0,
/// and gets the readers.
pub(crate) type WorkFactory = Box<dyn FnMut(i64) -> Result<Box<dyn Work>> + Send>;

pub(crate) fn work_factory<G: Graph>(
    graph: &G,
    mut readers: Vec<Option<Reader<G>>>,
) -> WorkFactory {
    let factory = GraphFactory(graph.factory().0.clone());
    let callers_log = Graph::context(graph).watermark_log().cloned();
    Box::new(move |start| {
        let graph = factory.make(start)?;
        if let Some((log, callers)) =
            Graph::context(&graph).watermark_log().zip(callers_log.as_ref())
        {
            log.work_for(callers);
        }
        Ok(Box::new(Working { graph, readers: std::mem::take(&mut readers) }))
    })
}

impl<G: Graph> Work for Working<G> {
    fn replica(&mut self) -> &mut dyn Replica {
        &mut self.graph
    }

    fn receive(&mut self, run: Run<'_>) -> Result<()> {
        self.graph.receive(run)
    }

    fn read(&mut self, input: usize, subsplit: AnySubsplit, dispatch: &mut Dispatch) -> Result<()> {
        self.readers[input].as_mut().ok_or_else(other_input)?.read(
            subsplit,
            &mut self.graph,
            dispatch,
        )
    }

    fn report_unread(&self, summary: &mut Summary) {
        self.readers.iter().flatten().for_each(|reader| reader.report(summary));
    }
}
