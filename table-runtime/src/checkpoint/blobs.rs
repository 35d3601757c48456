//! Writes and checks the immutable files of a job's checkpoints. All of it blocks.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::io::Disk;
use crate::state::saved::{Blob, ChainId};

const BUFFER_BYTES: usize = 256 << 10;

pub struct BlobWriter {
    name: u64,
    path: PathBuf,
    file: File,
    disk: Disk,
    length: u64,
    checksum: crc32fast::Hasher,
}

/// A name for a blob. A number in sequence could be that of a named checkpoint's blob, once the others are removed.
pub fn new_name() -> u64 {
    ChainId::random().bits()
}

impl BlobWriter {
    pub fn create(name: u64, directory: &Path, disk: &Disk) -> Result<Self> {
        let path = Blob { name, length: 0, checksum: 0 }.path(directory);
        let file = disk.create_private(&path)?;
        Ok(Self {
            name,
            path,
            file,
            disk: disk.clone(),
            length: 0,
            checksum: crc32fast::Hasher::new(),
        })
    }

    /// Returns where the bytes are.
    pub fn append(&mut self, bytes: &[u8]) -> Result<Range<u64>> {
        self.disk.write(&self.file, &self.path, bytes)?;
        self.checksum.update(bytes);
        self.length += bytes.len() as u64;
        Ok(self.length - bytes.len() as u64..self.length)
    }

    /// Its directory has still to be synced.
    pub fn finish(self) -> Result<Blob> {
        self.disk.sync(&self.file, &self.path)?;
        Ok(Blob { name: self.name, length: self.length, checksum: self.checksum.finalize() })
    }
}

/// Gives `take` all bytes of a blob, and fails if they are not those that were written.
pub fn read(blob: &Blob, directory: &Path, take: &mut dyn FnMut(&[u8])) -> Result<()> {
    let mut read = || {
        let (mut file, mut buffer) =
            (File::open(blob.path(directory))?, Vec::with_capacity(BUFFER_BYTES));
        let (mut length, mut checksum) = (0, crc32fast::Hasher::new());
        while (&mut file).take(BUFFER_BYTES as u64).read_to_end(&mut buffer)? > 0 {
            length += buffer.len() as u64;
            checksum.update(&buffer);
            take(&buffer);
            buffer.clear();
        }
        let is_whole = (length, checksum.finalize()) == (blob.length, blob.checksum);
        if is_whole { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
    };
    read().map_err(|error| blob.failure(directory, error))
}

/// Equal checksums of 32 bits are no proof.
pub fn has_contents(blob: &Blob, directory: &Path, bytes: &[u8]) -> bool {
    let mut rest = Some(bytes);
    blob.length == bytes.len() as u64
        && blob.checksum == crc32fast::hash(bytes)
        && read(blob, directory, &mut |part| rest = rest.and_then(|rest| rest.strip_prefix(part)))
            .is_ok()
        && rest.is_some()
}
