//! Where a query's result goes in Rust.

mod backlog;
mod for_each;
mod key_map;
mod queue;
mod readers;
mod relay;
mod stream;
mod subscription;
mod table_printer;
mod upserts;
mod view;
mod view_writer;

pub(crate) use for_each::ForEach;
pub(crate) use queue::{Drain, Queue};
pub(crate) use relay::Relay;
pub use stream::{Changelog, Rows, Upserts};
pub use subscription::Subscription;
use table_core::ChangeKind;
pub(crate) use table_printer::TablePrinter;
pub use view::{ErasedKey, Status, View};
pub(crate) use view_writer::materialize;

use crate::Result;
use crate::execution::{Cause, Output};
use crate::flow::Receiver;
use crate::io::sink::Sink;

/// The output of a job whose rows all go to connectors.
pub(crate) struct Nowhere;

impl Receiver<()> for Nowhere {
    fn row(&mut self, _: ChangeKind, (): ()) -> Result<()> {
        Ok(())
    }
}

impl Sink for Nowhere {}

impl Output<()> for Nowhere {}
