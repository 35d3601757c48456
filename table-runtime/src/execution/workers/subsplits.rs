//! How a worker gets the subsplits of an input, and reads them into its copy of the graph.

use std::future::poll_fn;
use std::sync::{Arc, Mutex, PoisonError};

use table_core::persist::Persist;
use table_core::{ChangeKind, Ref};

use super::dispatch::Dispatch;
use super::failure;
use crate::execution::graph::Port;
use crate::flow::RowMessage;
use crate::io::source::{AnySubsplit, ReadStatus, ReaderOutput, SplitReader, WorkerReader};
use crate::{Result, Summary};

/// A subsplit for whichever worker comes to it first, so that one with a hot key decodes less.
#[derive(Clone)]
pub struct SharedSubsplit(Arc<Mutex<Option<AnySubsplit>>>);

impl SharedSubsplit {
    pub fn new(subsplit: AnySubsplit) -> Self {
        Self(Arc::new(Mutex::new(Some(subsplit))))
    }

    /// `None` if another worker has taken it.
    pub fn take(&self) -> Option<AnySubsplit> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// In a cluster it is sent to one worker only.
impl Persist for SharedSubsplit {
    fn store(&self, out: &mut Vec<u8>) {
        self.take().store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        Option::load(saved)?.map(Self::new)
    }
}

/// A worker's reader, joined to its port of the graph `G`.
pub type Reader<G> = Box<dyn WorkerInput<G>>;

pub trait WorkerInput<G>: Send {
    fn read(&mut self, subsplit: AnySubsplit, graph: &mut G, dispatch: &mut Dispatch)
    -> Result<()>;

    fn report(&self, summary: &mut Summary);
}

pub(crate) fn reader<const N: usize, G: Port<N>>(
    source: &impl SplitReader<Row = G::Row>,
) -> Option<Reader<G>> {
    Some(Box::new(PortReader::<N, _>(source.worker_reader()?)))
}

struct PortReader<const N: usize, R>(R);

impl<const N: usize, G: Port<N>, R: WorkerReader<G::Row>> WorkerInput<G> for PortReader<N, R> {
    fn read(
        &mut self,
        subsplit: AnySubsplit,
        graph: &mut G,
        dispatch: &mut Dispatch,
    ) -> Result<()> {
        let subsplits = &mut [subsplit.downcast().ok_or_else(other_input)?];
        let output = &mut WorkerOutput::<N, G> { graph, dispatch };
        let mut read = || pollster::block_on(poll_fn(|cx| self.0.poll_rows(subsplits, cx, output)));
        while read()? == ReadStatus::MoreAvailable {}
        Ok(())
    }

    fn report(&self, summary: &mut Summary) {
        self.0.report(summary);
    }
}

pub(super) fn other_input() -> crate::Error {
    failure("a process has another kind of input than the first")
}

struct WorkerOutput<'a, const N: usize, G> {
    graph: &'a mut G,
    dispatch: &'a mut Dispatch,
}

impl<const N: usize, G: Port<N>> ReaderOutput<G::Row> for WorkerOutput<'_, N, G> {
    #[inline(always)]
    fn push(&mut self, kind: ChangeKind, row: Ref<'_, G::Row>) -> Result<()> {
        self.graph.accept(RowMessage(kind, row), self.dispatch)?;
        self.dispatch.records += 1;
        Ok(())
    }
}
