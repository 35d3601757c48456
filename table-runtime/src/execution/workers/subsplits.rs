//! How a worker gets the subsplits of an input, and reads them into its copy of the graph.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use table_core::persist::Persist;

use super::dispatch::Dispatch;
use super::failure;
use crate::execution::graph::Port;
use crate::flow::{RowMessage, lock};
use crate::io::source::{AnySubsplit, SplitReader, WorkerReader};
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
        lock(&self.0).take()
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

/// A worker's reader, joined to its port of the graph.
pub type Reader = Box<dyn WorkerInput>;

pub trait WorkerInput: Send {
    fn read(&mut self, subsplit: AnySubsplit, graph: &mut dyn Any, to: &mut Dispatch)
    -> Result<()>;

    /// Adds the records that gave no row.
    fn report(&self, summary: &mut Summary);
}

pub(crate) fn reader<const N: usize, G: Port<N>>(
    source: &impl SplitReader<Row = G::Row>,
) -> Option<Reader> {
    Some(Box::new(PortReader::<N, G, _>(source.worker_reader()?, PhantomData)))
}

struct PortReader<const N: usize, G, R>(R, PhantomData<G>);

impl<const N: usize, G: Port<N>, R: WorkerReader<G::Row>> WorkerInput for PortReader<N, G, R> {
    fn read(
        &mut self,
        subsplit: AnySubsplit,
        graph: &mut dyn Any,
        to: &mut Dispatch,
    ) -> Result<()> {
        let graph: &mut G =
            graph.downcast_mut().expect("a subtask has a copy of the caller's graph");
        self.0.read(
            subsplit.downcast().ok_or_else(other_input)?,
            #[inline(always)]
            |kind, row| {
                graph.accept(RowMessage(kind, row), to)?;
                to.records += 1;
                Ok(())
            },
        )
    }

    fn report(&self, summary: &mut Summary) {
        self.0.report(summary);
    }
}

pub(super) fn other_input() -> crate::Error {
    failure("a process has another kind of input than the first")
}
