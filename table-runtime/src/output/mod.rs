//! Where a query's result goes in Rust.

mod for_each;
mod stream;
mod table_printer;

pub(crate) use for_each::ForEach;
pub(crate) use stream::Queue;
pub use stream::{Changelog, Rows};
use table_core::{ChangeKind, Value};
pub(crate) use table_printer::TablePrinter;

use crate::Result;
use crate::flow::Receiver;
use crate::graph::Sink;

/// The Rust end of a graph.
pub trait Output<R: Value>: Receiver<R> + Sink {
    /// Whether no more input should be read until the consumer has taken what is here.
    #[inline(always)]
    fn is_full(&self) -> bool {
        false
    }
}

/// The output of a job whose rows all go to connectors.
pub(crate) struct Nowhere;

impl Receiver<()> for Nowhere {
    fn row(&mut self, _: ChangeKind, (): ()) -> Result<()> {
        Ok(())
    }
}

impl Sink for Nowhere {}

impl Output<()> for Nowhere {}
