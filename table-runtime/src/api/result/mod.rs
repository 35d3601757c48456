//! Where a query's result goes in Rust.

mod acknowledged;
mod backlog;
mod collect;
mod for_each;
mod key_map;
mod netting;
mod queue;
mod readers;
mod relay;
mod stream;
mod subscription;
mod table_printer;
mod upserts;
mod view;
mod view_changes;
mod view_writer;

pub use acknowledged::Acknowledged;
pub(crate) use collect::Collect;
pub(crate) use for_each::ForEach;
pub(crate) use queue::{Drain, Queued};
pub(crate) use relay::Relay;
pub use stream::{Changelog, Rows, Upserts};
pub use subscription::Subscription;
pub(crate) use table_printer::TablePrinter;
pub use view::{ErasedKey, Status, View};
pub(crate) use view_writer::materialize;
