//! The lowest layer: rows and signals, time, errors, and the rows that a job does not use.

pub mod damaged;
pub mod disk;
mod error;
pub mod failed;
mod fork;
mod gauge;
pub mod late;
mod lock;
mod push;
mod record_place;
mod side_output;
mod slowest_watermark;
pub(crate) mod spill;
mod summary;
pub mod time;
pub(crate) mod waiters;
mod watermark;

pub use error::{BoxError, CallSite, Error, ErrorKind, Result, excerpt};
pub use fork::fork;
pub use gauge::Gauge;
pub use lock::lock;
pub use push::{
    BinaryOperator, Located, Message, Operator, Receiver, RowMessage, Side, Signal, Then,
};
pub use record_place::RecordPlace;
pub(crate) use side_output::Readers;
pub use side_output::SideOutput;
pub use slowest_watermark::{Passed, SlowestWatermark};
pub use summary::{Loss, LossKind, Place, Summary, warn};
pub use watermark::Watermark;
