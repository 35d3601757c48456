//! Where a job keeps its state, as its user says.

use std::path::PathBuf;

/// Where a job keeps its state, and how much memory that may take, for
/// [`Query::with_state_backend`](crate::api::Query::with_state_backend).
///
/// Both backends give the same results and write the same checkpoints, so a job can change its backend
/// from one run to the next.
///
/// ```
/// use typed_table::prelude::*;
/// use typed_table::{ErrorKind, StateBackend};
///
/// let query = sql!("SELECT DISTINCT n FROM t", t(n): (i64,) = (0..100_000).map(|n| (n,)));
/// let limited = query.with_state_backend(StateBackend::memory().memory_limit(1 << 20));
/// let error = limited.for_each(|_| {}).run_blocking().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::MemoryLimit);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct StateBackend {
    pub(crate) is_on_disk: bool,
    pub(crate) memory_limit: Option<u64>,
    pub(crate) directory: Option<PathBuf>,
}

impl StateBackend {
    /// All state is in memory. This is the default, which `SET` calls `hashmap`.
    pub fn memory() -> Self {
        Self::default()
    }

    /// State is on a local disk, and the part in use is in memory: 256 MB of it, unless there is a
    /// [`memory_limit`](Self::memory_limit). It needs the feature `disk`.
    #[cfg(feature = "disk")]
    pub fn disk() -> Self {
        Self { is_on_disk: true, ..Self::default() }
    }

    /// About how many bytes of memory the job's state may take in one process. On the disk backend the
    /// rest goes to the disk. On the memory backend the job fails with
    /// [`MemoryLimit`](crate::ErrorKind::MemoryLimit), and its last checkpoint stays whole.
    pub fn memory_limit(self, bytes: u64) -> Self {
        Self { memory_limit: Some(bytes), ..self }
    }

    /// Where the disk backend keeps its files while the job runs. The default is the system's directory
    /// for temporary files, which on some systems is itself in memory.
    pub fn directory(self, directory: impl Into<PathBuf>) -> Self {
        Self { directory: Some(directory.into()), ..self }
    }
}
