//! A job's directory of checkpoints, each a manifest and its blobs. Its methods block.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::manifest::{Blob, Contents, SavedPart, damaged};
use super::refusal;
use crate::io::sink::JobRun;
use crate::io::{Disk, make_private, private_file};
use crate::{Error, Result};

const MANIFEST: &str = "checkpoint-";
const BLOB: &str = "blob-";
const COMMITTED: &str = "committed-";
const LOCK: &str = "lock";
const PENDING: &str = ".pending";

/// Less state than this stands in the manifest, which spares it a sync.
const SMALLEST_BLOB: usize = 1 << 16;

/// A job that has just been dropped may still be writing its last checkpoint.
const LOCK_TRIES: u32 = 100;
const LOCK_PAUSE: Duration = Duration::from_millis(20);

pub struct Store {
    directory: PathBuf,
    disk: Disk,
    /// The system gives it up when the process ends, however that happens.
    _lock: File,
    pub job: String,
    /// The number of the newest checkpoint, or 0.
    newest: u64,
    /// The blobs of the newest checkpoint.
    blobs: Vec<Blob>,
    /// The last manifest that this run has written.
    written: Vec<u8>,
}

impl Store {
    /// Also returns the newest checkpoint.
    pub fn open(directory: PathBuf, disk: Disk) -> Result<(Self, Option<Contents>)> {
        // The one above is the directory that the user has named.
        let named = directory.parent().filter(|named| !named.as_os_str().is_empty());
        for path in named.into_iter().chain([&*directory]) {
            disk.create_private_directory(path)?;
        }
        let (_lock, job) = lock(&directory, &disk)?;
        let (blobs, written) = Default::default();
        let mut store = Self { directory, disk, _lock, job, newest: 0, blobs, written };
        let names = store.names()?;
        let numbers = names.iter().filter_map(|name| name.strip_prefix(MANIFEST)?.parse().ok());
        store.newest = numbers.max().unwrap_or(0);
        let path = store.newest_path();
        for own in [&store.directory, &store.directory.join(LOCK), &path] {
            make_private(own);
        }
        let newest = (store.newest > 0).then(|| store.read_newest()).transpose();
        Ok((store, newest.map_err(|error| error.in_file(&path))?))
    }

    fn read_newest(&mut self) -> Result<Contents> {
        let manifest = fs::read(self.newest_path()).map_err(cannot_read)?;
        Contents::read(&manifest, |blob| self.read_blob(blob))
            .inspect(|contents| self.blobs = contents.blobs())
    }

    fn read_blob(&self, blob: &Blob) -> Result<Vec<u8>> {
        let path = self.blob_path(blob);
        let error = match fs::read(&path) {
            Ok(bytes) if blob.describes(&bytes, crc32fast::hash(&bytes)) => return Ok(bytes),
            Ok(_) => damaged("the checksum of this blob is wrong"),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                damaged("this blob is missing")
            }
            Err(error) => cannot_read(error),
        };
        Err(error.in_file(&path))
    }

    pub fn newest_path(&self) -> PathBuf {
        self.path(MANIFEST, self.newest)
    }

    fn path(&self, prefix: &str, number: u64) -> PathBuf {
        self.directory.join(format!("{prefix}{number}"))
    }

    fn blob_path(&self, Blob { name: (checkpoint, number), .. }: &Blob) -> PathBuf {
        self.directory.join(format!("{BLOB}{checkpoint}-{number}"))
    }

    fn names(&self) -> Result<Vec<String>> {
        let name = |entry: fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
        fs::read_dir(&self.directory)
            .and_then(|entries| entries.map(|entry| entry.map(name)).collect())
            .map_err(|error| Error::io("list the directory", error).in_file(&self.directory))
    }

    /// Returns the checkpoint's size. It counts from the moment at which its manifest has its name.
    pub fn write(&mut self, mut contents: Contents) -> Result<u64> {
        // On a full disk, the room is needed.
        self.write_blobs(&mut contents.parts).inspect_err(|_| _ = self.remove_others())?;
        let (blobs, manifest) = (contents.blobs(), contents.manifest());
        let size = manifest.len() + blobs.iter().map(|blob| blob.length).sum::<usize>();
        // An idle job would otherwise wear the disk for ever.
        if manifest != self.written || !self.newest_path().exists() {
            let pending = self.directory.join(PENDING);
            self.write_file(&pending, &manifest).inspect_err(|_| _ = self.remove_others())?;
            self.disk.rename(&pending, &self.path(MANIFEST, self.newest + 1))?;
            self.newest += 1;
            (self.blobs, self.written) = (blobs, manifest);
            self.settle()?;
        }
        Ok(size as u64)
    }

    /// Moves large state into blobs. State that has not changed keeps its blob.
    fn write_blobs(&self, parts: &mut [SavedPart]) -> Result<()> {
        let mut written = 0;
        for part in parts.iter_mut().filter(|part| part.state.len() >= SMALLEST_BLOB) {
            let state = &std::mem::take(&mut part.state);
            let checksum = crc32fast::hash(state);
            let mut alike = self.blobs.iter().filter(|blob| blob.describes(state, checksum));
            let kept = alike.find(|blob| has_contents(&self.blob_path(blob), state));
            let new = Blob { name: (self.newest + 1, written), length: state.len(), checksum };
            if kept.is_none() {
                self.write_file(&self.blob_path(&new), state)?;
                written += 1;
            }
            part.blob = Some(kept.copied().unwrap_or(new));
        }
        if written > 0 {
            self.disk.sync_directory(&self.directory)?;
        }
        Ok(())
    }

    fn write_file(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let file = self.disk.create_private(path)?;
        self.disk.write(&file, path, bytes)?;
        self.disk.sync(&file, path)
    }

    /// Makes the newest checkpoint last, and then removes all others. A start does it too, since the
    /// last run may have ended in the middle of it.
    pub fn settle(&self) -> Result<()> {
        self.disk.sync_directory(&self.directory)?;
        self.remove_others()
    }

    fn remove_others(&self) -> Result<()> {
        let mut kept = vec![self.newest_path(), self.path(COMMITTED, self.newest)];
        kept.extend(self.blobs.iter().map(|blob| self.blob_path(blob)));
        let is_numbered = |name: &str, prefix| {
            let number = name.strip_prefix(prefix);
            number.is_some_and(|own| own.split('-').all(|part| part.parse::<u64>().is_ok()))
        };
        let is_ours = |name: &String| {
            name == PENDING || [MANIFEST, BLOB, COMMITTED].iter().any(|&own| is_numbered(name, own))
        };
        let paths = self.names()?.into_iter().filter(is_ours).map(|name| self.directory.join(name));
        paths.filter(|path| !kept.contains(path)).try_for_each(|path| self.disk.remove(&path))
    }

    /// Notes that the sinks have committed all that the newest checkpoint has, so that a later run can
    /// do without them. The note need not be synced: without it, that run asks for those sinks.
    pub fn mark_committed(&self) -> Result<()> {
        self.disk.create_private(&self.path(COMMITTED, self.newest)).map(drop)
    }

    pub fn is_committed(&self) -> bool {
        self.path(COMMITTED, self.newest).exists()
    }
}

impl Blob {
    fn describes(&self, bytes: &[u8], checksum: u32) -> bool {
        (self.length, self.checksum) == (bytes.len(), checksum)
    }
}

fn cannot_read(error: io::Error) -> Error {
    Error::io("read the file", error)
}

/// Equal checksums of 32 bits are no proof.
fn has_contents(path: &Path, bytes: &[u8]) -> bool {
    let Ok(mut file) = File::open(path) else { return false };
    let mut buffer = vec![0; 1 << 16];
    bytes.chunks(buffer.len()).all(|chunk| {
        let read = &mut buffer[..chunk.len()];
        file.read_exact(read).is_ok() && read == chunk
    })
}

/// The file holds a random name for the job, which marks the job's transactions.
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
        name = JobRun::new_job_name().into_bytes();
        disk.write(&file, &path, &name)?;
    }
    // With another name after a power cut, the job would not know its own unfinished transactions.
    disk.sync(&file, &path)?;
    disk.sync_directory(directory)?;
    Ok((file, name.into_iter().filter(u8::is_ascii_hexdigit).take(8).map(char::from).collect()))
}
