//! Checkpoints: a job's state and its sources' positions, saved together between two rows.
//!
//! A graph is synchronous, so no barrier travels through it. The job waits until no lookup or
//! update is half done, has the sinks flush and prepare, and copies the state. A thread then
//! stores the copy, and the sinks commit.

mod checkpointer;
pub mod format_1;
mod input;
mod manifest;
mod matching;
mod operators;
mod outline;
mod outputs;
mod parts;
mod pruning;
mod restore;
mod settings;
mod snapshot;
mod store;
mod transactions;

pub(crate) use checkpointer::{Checkpointer, Due};
pub use input::InputState;
pub(crate) use input::poll_refuse_unread;
pub(crate) use operators::OperatorCopies;
pub use operators::WorkerCopies;
pub use outline::{Identity, Outline, PartKind, PartOutline, StateOutline, fingerprint_of};
pub(crate) use parts::{JobParts, PartState};
pub(crate) use restore::restore_bytes;
pub(crate) use snapshot::take_bytes;

use crate::io::Recovery;
use crate::io::control::Checkpoints;
use crate::{Error, ErrorKind};

pub(crate) fn refusal(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Checkpoint, cause)
}
