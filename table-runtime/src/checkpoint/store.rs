//! A job's directory of checkpoints. Its methods block.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::format::{self, Contents};
use super::{Disk, refusal};
use crate::io::{make_private, private_file};
use crate::{Error, Result};

const PREFIX: &str = "checkpoint-";
const LOCK: &str = "lock";
const PENDING: &str = ".pending";

/// A job that has just been dropped may still be writing its last checkpoint.
const LOCK_TRIES: u32 = 100;
const LOCK_PAUSE: Duration = Duration::from_millis(20);

pub struct Store {
    directory: PathBuf,
    disk: Disk,
    /// The system gives it up when the process ends, however that happens.
    _lock: File,
    pub job: String,
    /// That of the newest checkpoint, or 0.
    newest: u64,
    /// That of the last checkpoint which this run has written.
    checksum: Option<Vec<u8>>,
}

impl Store {
    /// Also returns the newest checkpoint, which has been verified.
    pub fn open(directory: PathBuf, disk: Disk) -> Result<(Self, Option<Vec<u8>>)> {
        // The one above is the directory that the user has named.
        let named = directory.parent().filter(|named| !named.as_os_str().is_empty());
        for path in named.into_iter().chain([&*directory]) {
            disk.create_private_directory(path)?;
        }
        let (_lock, job) = lock(&directory, &disk)?;
        let mut store = Self { directory, disk, _lock, job, newest: 0, checksum: None };
        store.newest = store.numbers()?.into_iter().max().unwrap_or(0);
        let path = store.newest_path();
        for own in [&store.directory, &store.directory.join(LOCK), &path] {
            make_private(own);
        }
        let read = || fs::read(&path).map_err(|error| Error::io("read the file", error));
        let newest = (store.newest > 0)
            .then(|| read().and_then(|file| format::verify(&file).map(|()| file)))
            .transpose();
        Ok((store, newest.map_err(|error| error.in_file(&path))?))
    }

    pub fn newest_path(&self) -> PathBuf {
        self.path(self.newest)
    }

    fn path(&self, number: u64) -> PathBuf {
        self.directory.join(format!("{PREFIX}{number}"))
    }

    fn numbers(&self) -> Result<Vec<u64>> {
        let names = fs::read_dir(&self.directory).and_then(|entries| {
            entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()
        });
        let names = names
            .map_err(|error| Error::io("list the directory", error).in_file(&self.directory))?;
        Ok(names
            .iter()
            .filter_map(|name| name.to_str()?.strip_prefix(PREFIX)?.parse().ok())
            .collect())
    }

    /// Returns the checkpoint's size. It counts from the moment at which it has its name.
    pub fn commit(&mut self, contents: Contents<Vec<u8>>) -> Result<u64> {
        let (renames, pending) = (contents.renames.clone(), self.directory.join(PENDING));
        let pieces = contents.into_pieces();
        let size = pieces.iter().map(|piece| piece.len() as u64).sum();
        // An idle job would otherwise wear the disk for ever.
        if self.checksum.as_ref() == pieces.last() && self.newest_is(&pieces) {
            return Ok(size);
        }
        let written = self.disk.create_private(&pending).and_then(|file| {
            pieces.iter().try_for_each(|piece| self.disk.write(&file, &pending, piece))?;
            self.disk.sync(&file, &pending)
        });
        // On a full disk, the room is needed.
        written.inspect_err(|_| _ = fs::remove_file(&pending))?;
        self.disk.rename(&pending, &self.path(self.newest + 1))?;
        self.newest += 1;
        self.complete(&renames)?;
        self.checksum = pieces.last().cloned();
        Ok(size)
    }

    /// Equal checksums of 32 bits are no proof.
    fn newest_is(&self, pieces: &[Vec<u8>]) -> bool {
        let Ok(mut file) = File::open(self.newest_path()) else { return false };
        let mut buffer = vec![0; 1 << 16];
        pieces.iter().flat_map(|piece| piece.chunks(1 << 16)).all(|chunk| {
            let read = &mut buffer[..chunk.len()];
            file.read_exact(read).is_ok() && read == chunk
        })
    }

    /// Does again what follows a commit, since the last run may have ended in the middle of it.
    pub fn recover(&self, renames: Vec<(String, String)>) -> Result<()> {
        let (renamed, hidden): (Vec<_>, Vec<_>) =
            renames.into_iter().partition(|(hidden, _)| matches!(fs::exists(hidden), Ok(false)));
        directories(&renamed)
            .filter(|directory| directory.is_dir())
            .try_for_each(|directory| self.disk.sync_directory(directory))?;
        self.complete(&hidden)
    }

    fn complete(&self, renames: &[(String, String)]) -> Result<()> {
        self.disk.sync_directory(&self.directory)?;
        renames.iter().try_for_each(|(hidden, complete)| {
            self.disk.rename(hidden.as_ref(), complete.as_ref())
        })?;
        directories(renames).try_for_each(|directory| self.disk.sync_directory(directory))?;
        self.numbers()?
            .into_iter()
            .filter(|number| *number < self.newest)
            .try_for_each(|number| self.disk.remove(&self.path(number)))
    }
}

/// Each directory in which one of these files is renamed, once.
fn directories(renames: &[(String, String)]) -> impl Iterator<Item = &Path> {
    let parents = renames.iter().filter_map(|(_, complete)| Path::new(complete).parent());
    parents.collect::<BTreeSet<_>>().into_iter()
}

/// The file holds a random name for the job, which marks the job's part files.
fn lock(directory: &Path, disk: &Disk) -> Result<(File, String)> {
    let path = directory.join(LOCK);
    let failed = |error| Error::io("lock the file", error).in_file(&path);
    let mut file =
        private_file().read(true).append(true).create(true).open(&path).map_err(failed)?;
    for tries in 1.. {
        match file.try_lock() {
            Ok(()) => break,
            Err(TryLockError::WouldBlock) if tries < LOCK_TRIES => std::thread::sleep(LOCK_PAUSE),
            Err(TryLockError::WouldBlock) => {
                return Err(refusal("another job is using this directory of checkpoints")
                    .in_file(directory));
            }
            Err(TryLockError::Error(error)) => return Err(failed(error)),
        }
    }
    let mut name = Vec::new();
    file.read_to_end(&mut name).map_err(failed)?;
    if name.is_empty() {
        name = format!("{:08x}", fastrand::u32(..)).into_bytes();
        disk.write(&file, &path, &name)?;
    }
    // With another name after a power cut, the job would not know its own unfinished parts.
    disk.sync(&file, &path)?;
    disk.sync_directory(directory)?;
    Ok((file, name.into_iter().filter(u8::is_ascii_hexdigit).take(8).map(char::from).collect()))
}
