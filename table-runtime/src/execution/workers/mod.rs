//! A job on several workers, with the results that it has on one.
//!
//! Each worker has a copy of the job's graph, which is cut at its exchanges. The caller cuts the input
//! into numbered epochs, and timely dataflow carries their batches and tells a stage when it has
//! all of one. Every message has a stamp that says where it stands in a run on one worker, and a stage
//! takes its messages in the order of those.

mod batch;
mod combiner;
mod connect;
mod connection;
mod copies;
mod dataflow;
mod dispatch;
mod exchange;
mod layout;
mod merge;
mod offer;
mod packet;
mod pool;
mod replica;
mod share;
mod stamp;
mod subtask;
mod termination;

pub use combiner::{Combine, Combiner};
pub(crate) use copies::restore_copies;
pub use exchange::{Exchange, Writer};
pub use layout::{ExchangeSpec, Layout, Route, Site};
pub use merge::Run;
pub(crate) use pool::{Delivery, Pool};
pub use replica::{GraphFactory, Reader};
pub(crate) use replica::{obstacle, reader, work_factory};
pub use share::{Divisible, Share};
pub use stamp::Stamper;

use crate::io::control::{Cluster, WorkerSettings};
use crate::{Error, ErrorKind};

fn failure(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Worker, cause)
}
