//! The file that keeps a second job out of a directory of checkpoints. Its methods block.

use std::fs::{File, TryLockError};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::refusal;
use crate::flow::disk::{Disk, make_private, private_file};
use crate::io::sink::JobRun;
use crate::{Error, Result};

/// A job that has just been dropped may still be writing its last checkpoint.
const TRIES: u32 = 100;
const PAUSE: Duration = Duration::from_millis(20);
/// It follows the job's name once a checkpoint has been stored.
const STORED: u8 = b'\n';

/// The system gives it up when the process ends, however that happens.
pub struct Lock {
    file: File,
    path: PathBuf,
    contents: Vec<u8>,
}

impl Lock {
    pub fn take(directory: &Path, disk: &Disk) -> Result<Self> {
        let path = directory.join("lock");
        let failed = |error| Error::io("lock the file", error).in_file(&path);
        let mut file =
            private_file().read(true).write(true).create(true).open(&path).map_err(failed)?;
        for tries in 1.. {
            match file.try_lock() {
                Ok(()) => break,
                Err(TryLockError::WouldBlock) if tries < TRIES => std::thread::sleep(PAUSE),
                Err(TryLockError::WouldBlock) => {
                    return Err(refusal("another job is using this directory of checkpoints")
                        .in_file(directory));
                }
                Err(TryLockError::Error(error)) => return Err(failed(error)),
            }
        }
        make_private(&path);
        let mut contents = Vec::new();
        file.read_to_end(&mut contents).map_err(failed)?;
        if contents.is_empty() {
            contents = JobRun::new_job_name().into_bytes();
            disk.write(&file, &path, &contents)?;
        }
        // With another name after a power cut, the job would not know its own unfinished transactions.
        disk.sync(&file, &path)?;
        disk.sync_directory(directory)?;
        Ok(Self { file, path, contents })
    }

    /// The job's random name, which marks its transactions.
    pub fn job(&self) -> String {
        self.contents
            .iter()
            .copied()
            .filter(u8::is_ascii_hexdigit)
            .take(8)
            .map(char::from)
            .collect()
    }

    /// Whether the directory has had a checkpoint. After a crash it may not know of the first.
    pub fn has_stored(&self) -> bool {
        self.contents.last() == Some(&STORED)
    }

    pub fn note_stored(&mut self, has_stored: bool, disk: &Disk) -> Result<()> {
        match (self.has_stored(), has_stored) {
            (false, true) => {
                self.contents.push(STORED);
                disk.write(&self.file, &self.path, &[STORED])
            }
            (true, false) => {
                self.contents.pop();
                let cut = || self.file.set_len((&self.file).seek(SeekFrom::End(-1))?);
                disk.step("write the file", &self.path, cut)?;
                disk.sync(&self.file, &self.path)
            }
            _ => Ok(()),
        }
    }
}
