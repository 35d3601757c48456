//! Pieces that a reader cuts off a split, so that other workers can read them.

use std::any::Any;
use std::convert::Infallible;

use table_core::persist::{Persist, store_bytes};
use table_core::{ChangeKind, Ref, Value};

use crate::{Result, Summary};

/// The next whole records of a split, such as a range of a file, with all that is needed to read
/// them. It has no position, since a checkpoint waits until the workers have read all subsplits.
pub trait Subsplit: Persist + Send + 'static {}

impl<S: Persist + Send + 'static> Subsplit for S {}

/// Turns subsplits into rows `R`, on a worker. It may block.
pub trait WorkerReader<R: Value>: Send + 'static {
    type Subsplit: Subsplit;

    /// Pushes all its rows. An error from `push` is returned with the record's place added.
    fn read(
        &mut self,
        subsplit: Self::Subsplit,
        push: impl FnMut(ChangeKind, Ref<'_, R>) -> Result<()>,
    ) -> Result<()>;

    /// Adds the records that it has skipped.
    fn report(&self, _summary: &mut Summary) {}
}

/// For a source that hands nothing off.
impl<R: Value> WorkerReader<R> for Infallible {
    type Subsplit = ();

    fn read(&mut self, (): (), _: impl FnMut(ChangeKind, Ref<'_, R>) -> Result<()>) -> Result<()> {
        match *self {}
    }
}

/// Where the workers are that read subsplits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Locality {
    /// The workers start the subsplits in order, and a subsplit may share an open file with its reader.
    #[default]
    SameProcess,
    Cluster,
}

/// A subsplit on its way to a worker. It is turned into bytes only if it leaves its process.
pub enum AnySubsplit {
    Local(Box<dyn Any + Send>, fn(&dyn Any, &mut Vec<u8>)),
    Received(Vec<u8>),
}

impl AnySubsplit {
    pub(crate) fn new<S: Subsplit>(subsplit: S) -> Self {
        Self::Local(Box::new(subsplit), |own, out| {
            own.downcast_ref::<S>().into_iter().for_each(|own| own.store(out));
        })
    }

    /// `None` if it is of another type.
    pub fn downcast<S: Subsplit>(self) -> Option<S> {
        match self {
            Self::Local(own, _) => own.downcast().ok().map(|own| *own),
            Self::Received(bytes) => S::load(&mut &bytes[..]),
        }
    }
}

impl Persist for AnySubsplit {
    fn store(&self, out: &mut Vec<u8>) {
        match self {
            Self::Local(own, store) => {
                let mut bytes = Vec::new();
                store(&**own, &mut bytes);
                store_bytes(&bytes, out);
            }
            Self::Received(bytes) => store_bytes(bytes, out),
        }
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        Vec::load(saved).map(Self::Received)
    }
}
