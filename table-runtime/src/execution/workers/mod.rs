//! A job on several workers, with the results that it has on one.
//!
//! The job's graph is cut at its exchanges into stages, and a stage's level is above those of the
//! stages that feed it. Each worker runs one subtask for each level, with its own copy of the graph.
//! The caller cuts the input into numbered epochs. Every message has a stamp that says where it stands
//! in a run on one worker, and a subtask takes its messages in the order of their stamps. Timely
//! dataflow carries the messages, and tells a subtask up to which stamp it has them all.

mod backpressure;
mod batch;
mod combiner;
mod connect;
mod connection;
mod copies;
mod dataflow;
mod dispatch;
mod exchange;
mod exchanges;
mod executor;
mod feeder;
mod inbox;
mod layout;
mod merge;
mod packet;
mod pool;
mod position;
mod replica;
mod results;
mod scheduler;
mod stamp;
mod subsplits;
mod subtask;
mod termination;

pub use combiner::Combiner;
pub use exchange::Exchange;
pub use exchanges::{Exchanges, Writer, Writers};
pub(crate) use executor::explain;
pub(super) use executor::{Workers, poll};
pub use layout::{ExchangeSpec, Layout, NodeSpec, Route, Site};
pub use merge::Run;
pub use replica::{Distributed, GraphFactory, Replica};
pub use subsplits::Reader;
pub(crate) use subsplits::reader;

use crate::io::control::{Cluster, WorkerSettings};
use crate::{Error, ErrorKind};

fn failure(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Worker, cause)
}
