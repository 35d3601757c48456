//! Runs a job: which input is read, and when the job yields, flushes, takes a checkpoint and ends.
//!
//! One `Coordinator` decides all that. It is not generic, and reaches a job
//! through an `Executor`, once for each run of rows.

mod bound;
mod context;
mod coordinator;
mod endpoints;
pub(crate) mod follow_clock;
mod framing;
pub mod graph;
mod instance;
mod lookups;
#[cfg(feature = "metrics")]
mod metrics;
mod output;
mod publisher;
pub(crate) mod pump;
mod running;
mod schedule;
pub mod set;
mod settling;
mod sinks;
mod stalls;
mod supervisor;
mod task;
#[cfg_attr(not(feature = "parallel"), path = "without_workers.rs")]
pub mod workers;

pub use bound::{BoundGraph, Execute};
pub use context::{GraphSpec, JobContext};
pub(crate) use coordinator::Progress;
pub use endpoints::{Endpoints, Input};
pub(crate) use instance::{AnyInstance, Instance};
pub use lookups::LookupInput;
pub use output::{Discard, Output};
pub(crate) use running::{OutputOf, Running};
pub use schedule::{InputKind, InputStatus, Turn};
pub use settling::Cause;
pub(crate) use settling::OpenUpdates;
pub use task::Task;
pub(crate) use task::not_one_query;
