//! The `spool` connector: a directory of segments, each a file of messages that never changes.
//!
//! In a segment, each message follows its length in four bytes. A segment is written under a hidden
//! name, and the rename is its commit.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use typed_table::Datum;
use typed_table::connector::{
    BoxError, ConnectorDescriptor, Next, SinkRecord, SinkWriter, SourceRecord, SplitReader,
    TableContext, TwoPhaseCommit,
};

/// A directory of messages in any format, which is read as it is when the job starts.
///
/// Only one `INSERT` of a job may write to a directory.
#[derive(ConnectorDescriptor)]
#[connector(name = "spool", format, reader = SegmentReader, bounded, writer = SegmentWriter, exactly_once)]
#[connector(metadata("segment" = "STRING NOT NULL", "offset" = "BIGINT NOT NULL"))]
pub struct Spool {
    path: PathBuf,
    /// A longer message is neither written nor read, since its length is more likely damaged.
    #[option(size, default = "1 MB")]
    max_message_size: u64,
}

fn names_in(directory: &Path) -> Result<Vec<String>, BoxError> {
    let entries = fs::read_dir(directory)
        .map_err(|error| format!("cannot list {}: {error}", directory.display()))?;
    entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
}

fn check_size(length: u64, limit: u64) -> Result<(), BoxError> {
    if length > limit {
        return Err(format!("a message of {length} bytes is above 'max-message-size'").into());
    }
    Ok(())
}

/// Each segment is a split, and a position is an offset in it.
struct SegmentReader {
    name: String,
    file: BufReader<File>,
    offset: u64,
    limit: u64,
}

impl SplitReader for SegmentReader {
    type Connector = Spool;

    fn origin(spool: &Spool) -> String {
        spool.path.display().to_string()
    }

    fn splits(spool: &Spool) -> Result<Vec<String>, BoxError> {
        let mut names = names_in(&spool.path)?;
        names.retain(|name| !name.starts_with('.'));
        names.sort();
        Ok(names)
    }

    fn open(
        spool: &Spool,
        _: &TableContext,
        name: &str,
        position: Option<&[u8]>,
    ) -> Result<Self, BoxError> {
        let offset = position.map_or(Ok(0), |bytes| bytes.try_into().map(u64::from_le_bytes))?;
        let mut file = BufReader::new(File::open(spool.path.join(name))?);
        file.seek(SeekFrom::Start(offset))?;
        Ok(Self { name: name.to_owned(), file, offset, limit: spool.max_message_size })
    }

    fn read(&mut self) -> Result<Next, BoxError> {
        if self.file.fill_buf()?.is_empty() {
            return Ok(Next::End);
        }
        let mut length = [0; 4];
        self.read_exact(&mut length)?;
        let length = u32::from_le_bytes(length);
        check_size(length.into(), self.limit)?;
        let mut message = vec![0; length as usize];
        self.read_exact(&mut message)?;
        let record = SourceRecord::message(message)
            .with_metadata("segment", Datum::Text(self.name.clone()))
            .with_metadata("offset", Datum::Integer(self.offset.try_into()?));
        self.offset += 4 + u64::from(length);
        Ok(Next::Record(record))
    }

    fn position(&self) -> Vec<u8> {
        self.offset.to_le_bytes().into()
    }
}

impl SegmentReader {
    fn read_exact(&mut self, bytes: &mut [u8]) -> Result<(), BoxError> {
        self.file.read_exact(bytes).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => "the segment ends within this message".into(),
            _ => error.into(),
        })
    }
}

struct SegmentWriter {
    directory: PathBuf,
    limit: u64,
    /// What the names of this job's segments end with.
    suffix: String,
    /// The time in the last name, in microseconds.
    last_time: u128,
    /// The name and the hidden file of the rows since the last `prepare`.
    open: Option<(String, BufWriter<File>)>,
}

impl SegmentWriter {
    fn hidden(&self, name: &str) -> PathBuf {
        self.directory.join(format!(".{name}"))
    }

    /// Names sort in the order of writing.
    fn create(&mut self) -> Result<(String, BufWriter<File>), BoxError> {
        self.last_time =
            SystemTime::now().duration_since(UNIX_EPOCH)?.as_micros().max(self.last_time + 1);
        let name = format!("{}{}", self.last_time, self.suffix);
        let file = File::create_new(self.hidden(&name))?;
        Ok((name, BufWriter::new(file)))
    }

    /// A new name survives a power cut only once its directory is synced.
    fn sync_directory(&self) -> Result<(), BoxError> {
        if cfg!(unix) {
            File::open(&self.directory)?.sync_all()?;
        }
        Ok(())
    }
}

impl SinkWriter for SegmentWriter {
    type Connector = Spool;

    fn open(spool: &Spool, table: &TableContext) -> Result<Self, BoxError> {
        fs::create_dir_all(&spool.path)?;
        Ok(Self {
            directory: spool.path.clone(),
            limit: spool.max_message_size,
            suffix: format!("-{}.segment", table.job_id().unwrap_or_default()),
            last_time: 0,
            open: None,
        })
    }

    fn write(&mut self, record: SinkRecord) -> Result<(), BoxError> {
        let message = record.message.ok_or("a spool cannot hold a row that has no message")?;
        check_size(message.len() as u64, self.limit)?;
        let open = self.open.take().map_or_else(|| self.create(), Ok)?;
        let (_, file) = self.open.insert(open);
        file.write_all(&u32::try_from(message.len())?.to_le_bytes())?;
        Ok(file.write_all(&message)?)
    }

    /// No reader sees a segment before its commit, so `prepare` is soon enough.
    fn flush(&mut self) -> Result<(), BoxError> {
        Ok(())
    }
}

impl TwoPhaseCommit for SegmentWriter {
    fn prepare(&mut self) -> Result<Option<Vec<u8>>, BoxError> {
        let Some((name, file)) = self.open.take() else { return Ok(None) };
        file.into_inner()?.sync_all()?;
        self.sync_directory().map(|()| Some(name.into_bytes()))
    }

    fn commit(&mut self, prepared: &[u8]) -> Result<(), BoxError> {
        let name = str::from_utf8(prepared)?;
        match fs::rename(self.hidden(name), self.directory.join(name)) {
            // An earlier run has committed it.
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            renamed => renamed.map_err(BoxError::from).and_then(|()| self.sync_directory()),
        }
    }

    fn abort(&mut self) -> Result<(), BoxError> {
        let is_left = |name: &&String| name.starts_with('.') && name.ends_with(&self.suffix);
        let names = names_in(&self.directory)?;
        Ok(names
            .iter()
            .filter(is_left)
            .try_for_each(|name| fs::remove_file(self.directory.join(name)))?)
    }
}
