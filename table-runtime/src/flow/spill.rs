//! A queue that overflows into a temporary file.
//!
//! A graph cannot pause in the middle of an input row. Where the consumer of its output cannot run
//! until that row ends, the output waits here. Every other consumer applies backpressure instead.

use std::collections::VecDeque;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};

use table_core::persist::Persist;

use crate::{Error, Result};

/// Items are written and read in blocks of about this size. A smaller queue needs no file.
const BLOCK_BYTES: usize = 1 << 20;

/// A first-in, first-out queue of serialized items, with at most two blocks in memory.
#[derive(Default)]
pub struct Spill {
    len: usize,
    /// The oldest block, and how many of its bytes have been read.
    front: (Vec<u8>, usize),
    /// The blocks between the oldest and the newest, if there are any.
    file: Option<BlockFile>,
    back: Vec<u8>,
}

impl Spill {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// If the file cannot be written, the item and all before it can still be popped.
    pub fn push(&mut self, item: &impl Persist) -> Result<()> {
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
        item.map(Some).ok_or_else(|| self.fail_to_read(io::ErrorKind::InvalidData.into()))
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
                Some(file) => file.read(block).map_err(|error| self.fail_to_read(error))?,
                None => std::mem::swap(block, &mut self.back),
            }
            self.file.take_if(|file| file.lengths.is_empty());
        }
        Ok(Some(&self.front.0[self.front.1..]))
    }

    fn write_block(&mut self) -> Result<()> {
        let written = match &mut self.file {
            Some(file) => file.write(&self.back),
            None => BlockFile::create().and_then(|mut file| {
                file.write(&self.back)?;
                self.file = Some(file);
                Ok(())
            }),
        };
        written.map(|()| self.back.clear()).map_err(|error| {
            let action = format!(
                "keep the results of one input row in a temporary file in {} until they are taken \
                 (set {DIRECTORY_VARIABLE} to a directory that has room for them)",
                std::env::temp_dir().display()
            );
            Error::io(&action, error)
        })
    }

    #[cold]
    fn fail_to_read(&mut self, error: io::Error) -> Error {
        *self = Self::default();
        let directory = std::env::temp_dir();
        Error::io(
            &format!("read results back from a temporary file in {}", directory.display()),
            error,
        )
    }
}

const DIRECTORY_VARIABLE: &str = if cfg!(windows) { "TMP" } else { "TMPDIR" };

/// A file that only this process can open, and that vanishes when it is closed or the process dies.
struct BlockFile {
    file: File,
    /// The offset of the first unread block, and the length of each.
    start: u64,
    lengths: VecDeque<usize>,
    end: u64,
}

impl BlockFile {
    fn create() -> io::Result<Self> {
        let name = format!("typed-table-{}-{:016x}", std::process::id(), fastrand::u64(..));
        let (path, mut options) = (std::env::temp_dir().join(name), OpenOptions::new());
        options.read(true).write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        #[cfg(windows)]
        std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0x4); // FILE_SHARE_DELETE
        let file = options.open(&path)?;
        std::fs::remove_file(&path)?;
        Ok(Self { file, start: 0, lengths: VecDeque::new(), end: 0 })
    }

    fn write(&mut self, block: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(block)?;
        self.end += block.len() as u64;
        self.lengths.push_back(block.len());
        Ok(())
    }

    fn read(&mut self, block: &mut Vec<u8>) -> io::Result<()> {
        block.resize(self.lengths.pop_front().unwrap_or(0), 0);
        self.file.seek(SeekFrom::Start(self.start))?;
        self.start += block.len() as u64;
        self.file.read_exact(block)
    }
}

/// A size of a row is estimated from one row in this many, since measuring serializes it.
pub const SAMPLING: usize = 16;

/// About how many bytes a value holds on the heap.
#[cold]
pub fn heap_size(value: &impl Persist) -> usize {
    let mut bytes = Vec::new();
    value.store(&mut bytes);
    bytes.len()
}
