//! State as checkpoints hold it.
//!
//! Each copy of a keyed state has a [`Chain`] of sorted runs of records. A checkpoint adds a run with what has
//! changed, and of the records with one id the newest counts. So runs can be merged without knowing any type.

mod chain;
mod changes;
mod conversion;
mod cursor;
mod layout;
mod restore;
mod run;
mod snapshot;

pub use chain::{Chain, ChainId, Chains};
pub use changes::{Batch, ChangeLog, Changes};
pub use conversion::{Conversion, Origin, Projection};
pub use cursor::Cursor;
pub use restore::Share;
pub use run::{Blob, Location, RecordId, Run, RunWriter};
pub use snapshot::Snapshot;
use table_core::persist::Persist;

use crate::{Error, ErrorKind, Result};

#[inline]
pub(crate) fn decode<T: Persist>(mut record: &[u8]) -> Result<T> {
    match T::load(&mut record) {
        Some(value) if record.is_empty() => Ok(value),
        _ => Err(unreadable()),
    }
}

#[cold]
pub(crate) fn unreadable() -> Error {
    Error::new(ErrorKind::Checkpoint, "it is stored in another way")
}

#[cold]
pub(crate) fn damaged(why: &str) -> Error {
    let cause = format!(
        "this checkpoint is damaged: {why}; an older one would repeat output, so put a whole copy in its place, \
         or remove its directory to start from the beginning"
    );
    Error::new(ErrorKind::Checkpoint, cause)
}
