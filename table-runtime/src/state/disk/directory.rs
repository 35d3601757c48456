//! A directory of one job's own, which goes when the job does, or else when the next job starts.

use std::fs::{self, DirBuilder, File};
use std::path::{Path, PathBuf};

use crate::Result;
use crate::flow::disk::private_file;
use crate::flow::spill::Scratch;
use crate::state::saved::ChainId;

const PREFIX: &str = "typed-table-state-";
/// It has this name only once it is locked, so that no other job takes a new directory for an old one.
const LOCK: &str = "lock";

pub struct Directory {
    pub path: PathBuf,
    /// The system gives it up when the process ends, however that happens.
    _lock: File,
}

impl Directory {
    pub fn create(scratch: &Scratch) -> Result<Self> {
        remove_abandoned(&scratch.directory);
        let path = scratch.directory.join(format!("{PREFIX}{:016x}", ChainId::random().bits()));
        let create = || {
            let mut builder = DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.create(&path)?;
            let unlocked = path.join("new");
            let lock = private_file().write(true).create_new(true).open(&unlocked)?;
            lock.lock()?;
            fs::rename(unlocked, path.join(LOCK)).map(|()| lock)
        };
        let lock = scratch.disk.step("create the directory for state", &path, create);
        Ok(Self { _lock: lock.inspect_err(|_| _ = fs::remove_dir_all(&path))?, path })
    }
}

impl Drop for Directory {
    fn drop(&mut self) {
        // What stays is removed by the next job.
        let _ = fs::remove_dir_all(&self.path);
    }
}

/// Removes the directories of jobs that were killed. Those of other users cannot be opened, and stay.
fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name());
        if name.as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && fs::symlink_metadata(path.join(LOCK)).is_ok_and(|lock| lock.is_file())
            && File::open(path.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok())
        {
            let _ = fs::remove_dir_all(path);
        }
    }
}
