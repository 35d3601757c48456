//! Parts of an input that other workers can read.

use std::any::Any;

use table_core::persist::Persist;
use table_core::{ChangeKind, Value};

use crate::{Result, Summary};

/// Whole records, with all that is needed to read them anywhere. Only its source knows the layout.
#[derive(Default)]
pub struct Portion {
    pub heading: Vec<u8>,
    pub body: Vec<u8>,
    /// In the place of a body, the means to fetch one. It cannot leave its process.
    pub ticket: Option<Box<dyn Any + Send>>,
}

/// Where a portion may be read.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum Reach {
    /// Portions are started in the order in which they were given.
    #[default]
    OwnProcess,
    Cluster,
}

/// Reads the portions of one source, on a worker.
pub trait Helper<R: Value>: Send + 'static {
    /// Adds to `summary` the records that give no row.
    fn read(
        &mut self,
        portion: Portion,
        push: impl FnMut(ChangeKind, R::Ref<'_>) -> Result<()>,
        summary: &mut Summary,
    ) -> Result<()>;
}

/// That of a source that gives no portions.
pub enum NoHelper {}

impl<R: Value> Helper<R> for NoHelper {
    fn read(
        &mut self,
        _: Portion,
        _: impl FnMut(ChangeKind, R::Ref<'_>) -> Result<()>,
        _: &mut Summary,
    ) -> Result<()> {
        match *self {}
    }
}

impl Persist for Portion {
    fn store(&self, out: &mut Vec<u8>) {
        self.heading.store(out);
        self.body.store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        Persist::load(saved).map(|(heading, body)| Self { heading, body, ticket: None })
    }
}
