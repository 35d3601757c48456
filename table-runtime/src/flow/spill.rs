//! A queue that overflows into a temporary file.
//!
//! A graph cannot pause in the middle of an input row. Where the consumer of its output cannot run
//! until that row ends, the output waits here. Every other consumer applies backpressure instead.
//! The disk backend keeps its sorted runs, and the changes that wait for a checkpoint, in such queues too.

use std::collections::VecDeque;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use table_core::persist::Persist;
use table_core::{ChangeKind, Value};

use super::disk::Disk;
use crate::{Error, Result};

/// Items are written and read in blocks of about this size. A smaller queue needs no file.
const BLOCK_BYTES: usize = 32 << 10;

/// About how much a queue of rows holds in memory before it spills.
pub const MEMORY_LIMIT: usize = 8 << 20;

/// One row in this many is measured, since that copies it. A prime seldom keeps step with a join's loops.
const SAMPLING: usize = 31;

/// Whether a queue that holds so many rows in memory, of about this one's size, must spill.
#[inline(always)]
pub fn is_due<R: Value>(held: usize, row: R::Ref<'_>) -> bool {
    #[cold]
    fn size<R: Value>(row: R::Ref<'_>) -> usize {
        size_of::<(ChangeKind, R)>() + R::own(row).heap_size()
    }
    held >= SAMPLING && held.is_multiple_of(SAMPLING) && held * size::<R>(row) >= MEMORY_LIMIT
}

/// Where the queues of a job's state have their files.
pub struct Scratch {
    pub directory: PathBuf,
    pub disk: Disk,
    /// The size of those files.
    bytes: AtomicU64,
}

impl Scratch {
    pub fn new(directory: PathBuf, disk: Disk) -> Self {
        Self { directory, disk, bytes: AtomicU64::new(0) }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    /// Makes the directory, and fails unless it takes files.
    pub fn check(&self) -> Result<()> {
        self.disk.step("keep state in this directory", &self.directory, || {
            std::fs::create_dir_all(&self.directory)?;
            BlockFile::create(&self.directory).map(drop)
        })
    }
}

/// A first-in, first-out queue of serialized items, with at most two blocks in memory.
#[derive(Default)]
pub struct Spill {
    len: usize,
    /// The oldest block, and how many of its bytes have been read.
    front: (Vec<u8>, usize),
    /// The blocks between the oldest and the newest, if there are any.
    file: Option<BlockFile>,
    back: Vec<u8>,
    /// `None` unless it holds state.
    scratch: Option<Arc<Scratch>>,
}

impl Spill {
    pub fn of_state(scratch: Arc<Scratch>) -> Self {
        Self { scratch: Some(scratch), ..Self::default() }
    }

    /// Gives back the memory that it has for new items.
    pub fn shrink(&mut self) -> Result<()> {
        if self.file.is_some() && !self.back.is_empty() {
            self.write_block()?;
        }
        self.back.shrink_to_fit();
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Stands behind a queue that has `held` rows in memory. Takes the change as a `(ChangeKind, R)` if
    /// that queue is full or has spilled already, and returns whether it has.
    #[inline(always)]
    pub fn takes<R: Value>(
        &mut self,
        held: usize,
        kind: ChangeKind,
        row: R::Ref<'_>,
    ) -> Result<bool> {
        if self.is_empty() && !is_due::<R>(held, row) {
            return Ok(false);
        }
        self.push_change::<R>(kind, row).map(|()| true)
    }

    #[cold]
    fn push_change<R: Value>(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        self.push(&(kind, R::own(row)))
    }

    /// If the file cannot be written, the item and all before it can still be popped.
    pub fn push<T: Persist>(&mut self, item: &T) -> Result<()> {
        item.store(&mut self.back);
        self.len += 1;
        if self.back.len() >= BLOCK_BYTES { self.write_block() } else { Ok(()) }
    }

    /// `T` is the type that was pushed. After an error the queue is empty.
    pub fn pop<T: Persist>(&mut self) -> Result<Option<T>> {
        let Some(mut rest) = self.unread()? else { return Ok(None) };
        let (item, rest) = (T::load(&mut rest), rest.len());
        self.front.1 = self.front.0.len() - rest;
        self.len -= 1;
        item.map(Some).ok_or_else(|| self.give_up(io::ErrorKind::InvalidData.into()))
    }

    /// The bytes from the oldest item to the end of its block.
    fn unread(&mut self) -> Result<Option<&[u8]>> {
        if self.is_empty() {
            return Ok(None);
        }
        let (block, read) = &mut self.front;
        if *read == block.len() {
            *read = 0;
            block.clear();
            match &mut self.file {
                Some(file) => file.read(block).map_err(|error| self.give_up(error))?,
                None => std::mem::swap(block, &mut self.back),
            }
            self.file.take_if(|file| file.lengths.is_empty());
        }
        Ok(Some(&self.front.0[self.front.1..]))
    }

    fn write_block(&mut self) -> Result<()> {
        let Self { file, back, scratch, .. } = self;
        let mut write = |directory: &Path| {
            let mut own = file.take().map_or_else(|| BlockFile::create(directory), Ok)?;
            own.scratch.clone_from(scratch);
            let written = own.write(back);
            *file = Some(own).filter(|own| !own.lengths.is_empty());
            written.map(|()| back.clear())
        };
        if let Some(Scratch { directory, disk, .. }) = scratch.as_deref() {
            return disk.step("write state to a temporary file", directory, || write(directory));
        }
        let directory = std::env::temp_dir();
        write(&directory).map_err(|error| {
            let action = format!(
                "keep the results of one input row in a temporary file in {} until they are taken \
                 (set {DIRECTORY_VARIABLE} to a directory that has room for them)",
                directory.display()
            );
            Error::io(&action, error)
        })
    }

    fn give_up(&mut self, error: io::Error) -> Error {
        *self = Self { scratch: self.scratch.take(), ..Self::default() };
        match &self.scratch {
            Some(scratch) => {
                Error::io("read state from a temporary file", error).in_file(&scratch.directory)
            }
            None => cannot_read(error),
        }
    }
}

#[cold]
fn cannot_read(error: io::Error) -> Error {
    let directory = std::env::temp_dir();
    Error::io(&format!("read results back from a temporary file in {}", directory.display()), error)
}

/// The error for bytes that are not those which were spilled.
#[cold]
pub fn damaged() -> Error {
    cannot_read(io::ErrorKind::InvalidData.into())
}

const DIRECTORY_VARIABLE: &str = if cfg!(windows) { "TMP" } else { "TMPDIR" };

/// A file that only this process can open, and that vanishes when it is closed or the process dies.
struct BlockFile {
    file: File,
    /// The offset of the first unread block, and the length of each.
    start: u64,
    lengths: VecDeque<usize>,
    end: u64,
    /// It counts the file's size.
    scratch: Option<Arc<Scratch>>,
}

impl Drop for BlockFile {
    fn drop(&mut self) {
        self.scratch.as_ref().inspect(|scratch| _ = scratch.bytes.fetch_sub(self.end, Relaxed));
    }
}

impl BlockFile {
    fn create(directory: &Path) -> io::Result<Self> {
        let name = format!("typed-table-{}-{:016x}", std::process::id(), fastrand::u64(..));
        let (path, mut options) = (directory.join(name), OpenOptions::new());
        options.read(true).write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        #[cfg(windows)]
        std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0x4); // FILE_SHARE_DELETE
        let file = options.open(&path)?;
        std::fs::remove_file(&path)?;
        Ok(Self { file, start: 0, lengths: VecDeque::new(), end: 0, scratch: None })
    }

    fn write(&mut self, block: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(block)?;
        self.end += block.len() as u64;
        self.scratch
            .as_ref()
            .inspect(|scratch| _ = scratch.bytes.fetch_add(block.len() as u64, Relaxed));
        self.lengths.push_back(block.len());
        Ok(())
    }

    fn read(&mut self, block: &mut Vec<u8>) -> io::Result<()> {
        let length = self.lengths.pop_front().unwrap_or(0);
        self.file.seek(SeekFrom::Start(self.start))?;
        self.start += length as u64;
        block.reserve_exact(length);
        let read = (&self.file).take(length as u64).read_to_end(block)?;
        if read == length { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }
}
