//! A directory of one job's own, which goes when the job does, or else when the next job starts.

use std::fs::{self, DirBuilder, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::Result;
use crate::flow::disk::private_file;
use crate::flow::spill::Scratch;
use crate::state::saved::ChainId;

const PREFIX: &str = "typed-table-state-";
/// It has this name only once it is locked, so that no other job takes a new directory for an old one.
const LOCK: &str = "lock";
/// A directory without a lock is abandoned after this long.
const TIME_TO_LOCK: Duration = Duration::from_secs(3600);
/// The folder that has the engine's files.
pub const CONTENTS: &str = "tree";

pub struct Directory {
    pub path: PathBuf,
    /// The system gives it up when the process ends, however that happens.
    _lock: File,
}

impl Directory {
    pub fn create(scratch: &Scratch) -> Result<Self> {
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

    /// Removes it while threads may still be writing there. They can make no file once its folders are gone.
    pub fn discard(&self) {
        const TRIES: usize = 5;
        (0..TRIES).take_while(|_| self.path.exists()).for_each(|_| remove(&self.path));
    }
}

impl Drop for Directory {
    fn drop(&mut self) {
        // What stays is removed by the next job.
        remove(&self.path);
    }
}

/// The lock goes last, so that a kill meanwhile leaves a directory that is known to be abandoned.
fn remove(directory: &Path) {
    let _ = fs::remove_dir_all(directory.join(CONTENTS)).and(fs::remove_dir_all(directory));
}

/// Removes the directories of jobs that were killed. Those of other users cannot be opened, and stay.
pub fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name());
        if name.as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && is_abandoned(&path)
        {
            remove(&path);
        }
    }
}

fn is_abandoned(directory: &Path) -> bool {
    let lock = directory.join(LOCK);
    match fs::symlink_metadata(&lock) {
        Ok(found) => found.is_file() && File::open(lock).is_ok_and(|lock| lock.try_lock().is_ok()),
        Err(_) => fs::metadata(directory)
            .and_then(|own| own.modified())
            .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > TIME_TO_LOCK)),
    }
}
