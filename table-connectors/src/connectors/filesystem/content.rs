//! The text of a file: unpacked, and in UTF-8.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use encoding_rs::Encoding;
use table_runtime::{Error, Result};

use super::charset::{Charset, MARK_BYTES, Transcoded};
use super::failed;
use super::unpack::{Compression, Unpacked};
use crate::framing::{Ending, Place};
use crate::transport::chunks::KEPT_BYTES;

const HEAD_LINES: usize = 3;
const HEAD_BYTES: usize = 1024;

pub struct Content<'a> {
    file: &'a File,
    path: &'a Path,
    /// How many bytes of the file are read.
    limit: u64,
    text: BufReader<UpToFault<'a>>,
    compression: Option<Compression>,
    /// `None` if its bytes stay as they are.
    pub encoding: Option<&'static Encoding>,
}

/// Ends where a file is cut short or cannot be unpacked, since a copy may yet complete it.
struct UpToFault<'a> {
    text: Box<dyn Read + 'a>,
    fault: Option<io::Error>,
}

impl<'a> UpToFault<'a> {
    fn new(text: impl Read + 'a) -> Self {
        Self { text: Box::new(text), fault: None }
    }
}

impl Read for UpToFault<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.fault.is_some() {
            return Ok(0);
        }
        self.text.read(buffer).or_else(|error| {
            // An error of the system says nothing of the file's bytes.
            if error.raw_os_error().is_some() {
                return Err(error);
            }
            self.fault = Some(error);
            Ok(0)
        })
    }
}

impl<'a> Content<'a> {
    /// Reads `file` from where it stands, which is its start.
    pub fn open(file: &'a File, path: &'a Path, limit: u64, charset: Charset) -> Result<Self> {
        let compression = Compression::of(path)?;
        let mut bytes = match compression {
            Some(compression) => UpToFault::new(Unpacked::new(compression, file.take(limit))),
            None => UpToFault::new(file.take(limit)),
        };
        let mut start = Vec::new();
        let read = bytes.by_ref().take(MARK_BYTES).read_to_end(&mut start);
        read.map_err(failed("read the file", path))?;
        let encoding = charset.encoding(&start);
        let whole = Cursor::new(start).chain(bytes.text);
        bytes.text = match encoding {
            Some(encoding) => Box::new(Transcoded::new(encoding, whole)),
            None => Box::new(whole),
        };
        Ok(Self { file, path, limit, text: BufReader::new(bytes), compression, encoding })
    }

    /// Whether its text is the file's bytes.
    pub fn is_plain(&self) -> bool {
        self.compression.is_none() && self.encoding.is_none()
    }

    /// Only for one that is plain.
    pub fn seek(&mut self, offset: u64) -> Result<()> {
        self.file.seek(SeekFrom::Start(offset)).map_err(failed("seek in the file", self.path))?;
        self.text =
            BufReader::new(UpToFault::new(self.file.take(self.limit.saturating_sub(offset))));
        Ok(())
    }

    /// Reads on from `place`, where it stands, and moves that to `offset` or to the end of the text.
    /// Returns the last byte that it has read.
    pub fn pass(&mut self, place: &mut Place, offset: u64) -> Result<Option<u8>> {
        let (mut chunk, mut last) = (Vec::new(), None);
        while place.offset < offset {
            chunk.resize((offset - place.offset).min(KEPT_BYTES as u64) as usize, 0);
            match self.text.read(&mut chunk) {
                Ok(0) => break,
                Ok(count) => {
                    place.pass(&chunk[..count]);
                    last = Some(chunk[count - 1]);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(self.failure(error)),
            }
        }
        Ok(last)
    }

    /// Whether more text follows, or the file goes on in a way that cannot be read.
    pub fn has_more(&mut self) -> Result<bool> {
        Ok(self.peek()?.is_some() || self.text.get_ref().fault.is_some())
    }

    /// Moves `place`, where it stands, past the line end that its last line lacked. Returns `false`
    /// if that line goes on instead.
    pub fn pass_line_end(&mut self, place: &mut Place) -> Result<bool> {
        while place.ending != Ending::Whole
            && let Some(next) = self.peek()?
        {
            match (place.ending, next) {
                (_, b'\n') | (Ending::Missing, b'\r') => {
                    self.text.consume(1);
                    place.pass(&[next]);
                    place.ending = if next == b'\n' { Ending::Whole } else { Ending::Return };
                }
                (Ending::Missing, _) => return Ok(false),
                _ => place.ending = Ending::Whole,
            }
        }
        Ok(true)
    }

    /// Why the text has ended before the file, if it has.
    pub fn take_fault(&mut self) -> Option<Error> {
        self.text.get_mut().fault.take().map(|fault| self.failure(fault))
    }

    fn peek(&mut self) -> Result<Option<u8>> {
        let next = self.text.fill_buf().map(|rest| rest.first().copied());
        next.map_err(|error| self.failure(error))
    }

    fn failure(&self, error: io::Error) -> Error {
        failed(self.compression.map_or("read the file", Compression::action), self.path)(error)
    }
}

impl Read for Content<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.text.read(buffer)
    }
}

/// The checksums of the first few lines of a file. They can show that a file is no copy of a longer
/// one, before it has that one's length.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Head(Vec<u32>);

table_core::persist! {
    [] Head { 0 }
}

impl Head {
    /// `file` stands at its start, and is left there.
    pub fn of(mut file: &File, path: &Path, charset: Charset) -> Result<Self> {
        let (content, mut text) = (Content::open(file, path, u64::MAX, charset)?, Vec::new());
        let read = content.take(HEAD_BYTES as u64).read_to_end(&mut text);
        read.and_then(|_| file.rewind()).map_err(failed("read the file", path))?;
        let lines = text.split_inclusive(|byte| *byte == b'\n');
        // A last line that lacks its end may yet grow, unless the head's own limit has cut it.
        let settled = lines.filter(|line| line.ends_with(b"\n") || text.len() == HEAD_BYTES);
        Ok(Self(settled.take(HEAD_LINES).map(crc32fast::hash).collect()))
    }

    /// Whether one of the two files may be the start of the other.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own == other)
    }
}
