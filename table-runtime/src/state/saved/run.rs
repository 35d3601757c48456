//! A run of records, and its bytes: blocks that each have a checksum. `docs/checkpoints.md` describes them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use table_core::persist::{Persist, load_bytes, store_bytes};

use super::damaged;
use crate::{Error, Result};

/// A reader holds one block of each run that it merges.
const BLOCK_BYTES: usize = 16 << 10;
/// A block's length and its CRC-32.
const HEADER_BYTES: usize = 12;

/// Names a record among those of its state. A state gives its rows out in the order of their ids.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RecordId {
    /// A window, a timer's time, or the collection that a page belongs to. Other states leave it 0.
    pub section: i64,
    pub number: u64,
}

impl RecordId {
    pub const FIRST: Self = Self { section: i64::MIN, number: 0 };

    pub fn numbered(number: u64) -> Self {
        Self { section: 0, number }
    }

    pub fn next(self) -> Self {
        Self { number: self.number + 1, ..self }
    }
}

/// A file beside a manifest, which never changes, and which later manifests can share.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Blob {
    pub name: u64,
    pub length: u64,
    pub checksum: u32,
}

impl Blob {
    pub const PREFIX: &str = "blob-";

    pub fn path(&self, directory: &Path) -> PathBuf {
        directory.join(format!("{}{:016x}", Self::PREFIX, self.name))
    }

    /// The error for a blob that could not be read.
    pub fn failure(&self, directory: &Path, error: io::Error) -> Error {
        let error = match error.kind() {
            io::ErrorKind::NotFound => damaged("this blob is missing"),
            io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidData => {
                damaged("the checksum of this blob is wrong")
            }
            _ => Error::io("read the file", error),
        };
        error.in_file(&self.path(directory))
    }
}

#[derive(Clone)]
pub struct Run {
    /// No record before this id counts.
    pub first: RecordId,
    pub last: RecordId,
    /// Whether `first` has been raised, since it has records that have been removed.
    pub is_cut: bool,
    /// With the deletions.
    pub records: u64,
    pub location: Location,
}

#[derive(Clone)]
pub enum Location {
    Inline(Arc<Vec<u8>>),
    InBlob(Blob, Range<u64>),
}

impl Run {
    pub fn bytes(&self) -> u64 {
        match &self.location {
            Location::Inline(bytes) => bytes.len() as u64,
            Location::InBlob(_, range) => range.end - range.start,
        }
    }

    /// What is left once the records before `floor` are removed.
    pub fn cut_at(self, floor: RecordId) -> Option<Self> {
        (self.last >= floor).then(|| Self {
            first: self.first.max(floor),
            is_cut: self.is_cut || self.first < floor,
            ..self
        })
    }

    pub fn blob(&self) -> Option<Blob> {
        if let Location::InBlob(blob, _) = self.location { Some(blob) } else { None }
    }

    /// For a run in memory that was written in any order. Of the records with one id, the last stays.
    pub(super) fn sorted(&self) -> Result<Option<Self>> {
        let (mut reader, mut records, mut bytes) = (RunReader::new(self), Vec::new(), Vec::new());
        while let Some(id) = reader.advance(Path::new(""))? {
            let start = bytes.len();
            bytes.extend_from_slice(reader.record().unwrap_or_default());
            records.push((id, records.len(), reader.record().map(|_| (start, bytes.len()))));
        }
        records.sort_unstable_by_key(|(id, position, _)| (*id, *position));
        let mut writer = RunWriter::default();
        for (id, _, range) in records.chunk_by(|a, b| a.0 == b.0).filter_map(<[_]>::last) {
            writer.copy(*id, range.map(|(start, end)| &bytes[start..end]));
        }
        Ok(writer.finish())
    }
}

#[derive(Default)]
pub struct RunWriter {
    bytes: Vec<u8>,
    /// Where the last block starts, while it takes records.
    block: Option<usize>,
    /// An id is written as its distance from the one before it in the block.
    previous: RecordId,
    ids: Option<[RecordId; 2]>,
    records: u64,
    is_unsorted: bool,
}

const IS_DELETION: u64 = 1;
const HAS_SECTION: u64 = 2;

impl RunWriter {
    pub fn write(&mut self, id: RecordId, store: &mut dyn FnMut(&mut Vec<u8>)) {
        self.begin(id, 0);
        // Most lengths take one byte, so most records are written in their place.
        self.bytes.push(0);
        let start = self.bytes.len();
        store(&mut self.bytes);
        let (end, length) = (self.bytes.len(), self.bytes.len() - start);
        length.store(&mut self.bytes);
        let (mut prefix, size) = ([0; 10], self.bytes.len() - end);
        prefix[..size].copy_from_slice(&self.bytes[end..]);
        if size > 1 {
            self.bytes.copy_within(start..end, start + size - 1);
        }
        self.bytes[start - 1..][..size].copy_from_slice(&prefix[..size]);
        self.bytes.pop();
    }

    /// `None` is a deletion.
    pub fn copy(&mut self, id: RecordId, record: Option<&[u8]>) {
        self.begin(id, if record.is_none() { IS_DELETION } else { 0 });
        record.inspect(|record| store_bytes(record, &mut self.bytes));
    }

    #[inline]
    fn begin(&mut self, id: RecordId, flags: u64) {
        if self.block.is_none_or(|start| self.bytes.len() - start >= BLOCK_BYTES) {
            self.end_block();
            (self.block, self.previous) = (Some(self.bytes.len()), RecordId::default());
            self.bytes.extend([0; HEADER_BYTES]);
        }
        self.is_unsorted |= self.ids.is_some_and(|[_, last]| id <= last);
        let [first, last] = self.ids.unwrap_or([id; 2]);
        (self.ids, self.records) = (Some([first.min(id), last.max(id)]), self.records + 1);
        let previous = std::mem::replace(&mut self.previous, id);
        let step = id.number.wrapping_sub(previous.number).cast_signed();
        let head = (step << 1 ^ step >> 63).cast_unsigned() << 2 | flags;
        if id.section == previous.section {
            head.store(&mut self.bytes);
        } else {
            (head | HAS_SECTION, id.section.wrapping_sub(previous.section)).store(&mut self.bytes);
        }
    }

    fn end_block(&mut self) {
        if let Some(start) = self.block.take() {
            let (header, records) = self.bytes[start..].split_at_mut(HEADER_BYTES);
            header[..8].copy_from_slice(&(records.len() as u64).to_le_bytes());
            header[8..].copy_from_slice(&crc32fast::hash(records).to_le_bytes());
        }
    }

    pub fn records(&self) -> u64 {
        self.records
    }

    /// How many bytes it holds.
    pub fn held(&self) -> usize {
        self.bytes.len()
    }

    pub fn is_sorted(&self) -> bool {
        !self.is_unsorted
    }

    /// Takes the bytes so far, for a run that goes to a file.
    pub fn take_bytes(&mut self) -> Vec<u8> {
        self.end_block();
        std::mem::take(&mut self.bytes)
    }

    /// The run, with the bytes that have not been taken. `None` if it has no records.
    pub fn finish(mut self) -> Option<Run> {
        let ([first, last], location) = (self.ids?, Location::Inline(self.take_bytes().into()));
        Some(Run { first, last, is_cut: false, records: self.records, location })
    }
}

/// It holds no file open, since there may be more runs than a process may have files.
pub(super) struct RunReader<'a> {
    run: &'a Run,
    /// Where the next block starts, counted from the start of the run.
    offset: u64,
    block: Vec<u8>,
    /// Where the next record of the block starts.
    position: usize,
    id: RecordId,
    record: Option<Range<usize>>,
}

impl<'a> RunReader<'a> {
    pub fn new(run: &'a Run) -> Self {
        Self {
            run,
            offset: 0,
            block: Vec::new(),
            position: 0,
            id: RecordId::default(),
            record: None,
        }
    }

    /// `None` for a deletion.
    #[inline]
    pub fn record(&self) -> Option<&[u8]> {
        self.record.clone().map(|range| &self.block[range])
    }

    /// Goes to the next record that has not been removed.
    #[inline]
    pub fn advance(&mut self, directory: &Path) -> Result<Option<RecordId>> {
        loop {
            if self.position == self.block.len() && !self.next_block(directory)? {
                return Ok(None);
            }
            if self.parse().is_none() {
                return Err(self.failure(directory, io::ErrorKind::InvalidData.into()));
            } else if self.id >= self.run.first {
                return Ok(Some(self.id));
            }
        }
    }

    #[inline]
    fn parse(&mut self) -> Option<()> {
        let mut rest = &self.block[self.position..];
        let head = u64::load(&mut rest)?;
        let step = (head >> 3) ^ (head >> 2 & 1).wrapping_neg();
        self.id.number = self.id.number.wrapping_add(step);
        if head & HAS_SECTION != 0 {
            self.id.section = self.id.section.wrapping_add(i64::load(&mut rest)?);
        }
        let length =
            if head & IS_DELETION == 0 { Some(load_bytes(&mut rest)?.len()) } else { None };
        self.position = self.block.len() - rest.len();
        self.record = length.map(|length| self.position - length..self.position);
        Some(())
    }

    /// Returns whether there was one.
    #[inline(never)]
    fn next_block(&mut self, directory: &Path) -> Result<bool> {
        (self.position, self.id) = (0, RecordId::default());
        let left = self.run.bytes().saturating_sub(self.offset);
        if left == 0 {
            self.block = Vec::new();
            return Ok(false);
        }
        let read = match &self.run.location {
            Location::Inline(bytes) => {
                read_block(&mut &bytes[self.offset as usize..], left, &mut self.block)
            }
            Location::InBlob(blob, range) => {
                File::open(blob.path(directory)).and_then(|mut file| {
                    file.seek(SeekFrom::Start(range.start + self.offset))?;
                    read_block(&mut file, left, &mut self.block)
                })
            }
        };
        self.offset += (HEADER_BYTES + self.block.len()) as u64;
        read.map(|()| true).map_err(|error| self.failure(directory, error))
    }

    #[cold]
    fn failure(&self, directory: &Path, error: io::Error) -> Error {
        match self.run.blob() {
            Some(blob) => blob.failure(directory, error),
            None => damaged("its records do not add up"),
        }
    }
}

/// The run has `left` more bytes.
fn read_block(source: &mut dyn Read, left: u64, block: &mut Vec<u8>) -> io::Result<()> {
    let mut header = [0; HEADER_BYTES];
    source.read_exact(&mut header)?;
    let [length @ .., a, b, c, d] = header;
    block.resize(u64::from_le_bytes(length).min(left) as usize, 0);
    source.read_exact(block)?;
    let is_whole = crc32fast::hash(block) == u32::from_le_bytes([a, b, c, d]);
    if is_whole { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}

table_core::persist! {
    [] RecordId { section, number }
    [] Blob { name, length, checksum }
    [] Run { first, last, is_cut, records, location }
}

impl Persist for Location {
    fn store(&self, out: &mut Vec<u8>) {
        matches!(self, Self::InBlob(..)).store(out);
        match self {
            Self::Inline(bytes) => bytes.store(out),
            Self::InBlob(blob, range) => (*blob, range.clone()).store(out),
        }
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        if !bool::load(saved)? {
            return Some(Self::Inline(Arc::new(Persist::load(saved)?)));
        }
        let (blob, range): (Blob, Range<u64>) = Persist::load(saved)?;
        (range.start <= range.end && range.end <= blob.length).then_some(Self::InBlob(blob, range))
    }
}
