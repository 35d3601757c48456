//! Checkpoints: a job's state and its sources' positions, saved together between two rows.
//!
//! A graph is synchronous, so no barrier travels through it. The driver waits until no lookup or
//! update is half done, has the sinks flush, and copies the state. A thread then writes the copy.

mod disk;
mod format;
mod keeper;
mod matching;
pub mod migration;
mod outline;
mod outputs;
mod parts;
mod recovery;
mod restore;
mod rewind;
mod settings;
mod snapshot;
mod staging;
mod store;

pub use disk::Disk;
pub use format::Format;
pub(crate) use keeper::Keeper;
pub(crate) use matching::unread_input;
pub use outline::{Outline, Part, Role, Stateful, fingerprint_of};
pub use parts::InputState;
pub(crate) use parts::{Holder, Parts};
pub use recovery::{Recovery, Saved};
pub(crate) use restore::restore_bytes;
pub use rewind::Rewind;
pub use settings::Checkpoints;
pub(crate) use snapshot::{save_part, take_bytes};
pub use staging::Staging;

use crate::{Error, ErrorKind};

pub(crate) fn refusal(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Checkpoint, cause)
}
