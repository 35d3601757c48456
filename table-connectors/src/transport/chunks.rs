//! Cuts a file into chunks, at line ends where it can.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

/// For another thread. A smaller chunk would wake the threads more often.
pub const HANDED_BYTES: usize = 1024 * 1024;
/// For the thread that reads. It is decoded while it is still in that core's cache.
pub const KEPT_BYTES: usize = 128 * 1024;
/// For a worker. The job looks it through for quotes and lines while it is still in the cache.
pub const SUBSPLIT_BYTES: usize = 256 * 1024;
const FIRST_BYTES: usize = 256 * 1024;

pub struct Chunks<R> {
    reader: R,
    /// What has been read beyond the last chunk.
    carried: Vec<u8>,
    is_at_start: bool,
    is_at_end: bool,
}

impl<R: Read> Chunks<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, carried: Vec::new(), is_at_start: true, is_at_end: false }
    }

    /// The next chunk, in the memory of an earlier one. It is empty at the end.
    pub fn next(&mut self, mut chunk: Vec<u8>, size: usize) -> io::Result<Vec<u8>> {
        // To clear a whole chunk for nothing would cost more than a small file does.
        if self.is_at_end {
            return Ok(std::mem::take(&mut self.carried));
        }
        // A decoder may look ahead in the first chunk, and so that is the same whoever reads.
        let size = if std::mem::take(&mut self.is_at_start) { FIRST_BYTES } else { size };
        let mut length = self.carried.len();
        chunk.resize(size.max(2 * length), 0);
        chunk[..length].copy_from_slice(&self.carried);
        while length < chunk.len() {
            match self.reader.read(&mut chunk[length..]) {
                Ok(0) => break,
                Ok(count) => length += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        self.is_at_end = length < chunk.len();
        let end = memchr::memrchr(b'\n', &chunk[..length]).map_or(length, |last| last + 1);
        chunk[end..length].clone_into(&mut self.carried);
        chunk.truncate(end);
        Ok(chunk)
    }
}

impl Chunks<File> {
    pub fn file(&self) -> &File {
        &self.reader
    }

    /// The next chunk starts there.
    pub fn seek(&mut self, offset: u64) -> io::Result<()> {
        self.carried.clear();
        self.is_at_end = false;
        self.reader.seek(SeekFrom::Start(offset)).map(drop)
    }
}
