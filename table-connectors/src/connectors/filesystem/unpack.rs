//! Reads compressed files.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::{GzDecoder, ZlibDecoder};
use table_runtime::{Error, ErrorKind, Result};

/// Those of the names of files that can be unpacked.
pub const EXTENSIONS: [&str; 3] = ["gz", "gzip", "deflate"];

const BUFFER_BYTES: usize = 32 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zlib,
}

impl Compression {
    /// The one that the file's name stands for.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "gz" | "gzip" => Ok(Some(Self::Gzip)),
            "deflate" => Ok(Some(Self::Zlib)),
            kind @ ("bz2" | "lz4" | "snappy" | "xz" | "zip" | "zst") => {
                let cause = format!(
                    "`.{kind}` files are not supported yet; unpack the file, or compress it as `.gz`"
                );
                Err(Error::new(ErrorKind::Data, cause).in_file(path))
            }
            _ => Ok(None),
        }
    }

    /// Continues "cannot".
    pub fn action(self) -> &'static str {
        match self {
            Self::Gzip => "read the file as gzip",
            Self::Zlib => "read the file as deflate",
        }
    }
}

/// The contents of compressed streams that follow each other. Zeros after a stream are padding, as
/// tapes and some archivers add it. Anything else must be another stream.
pub struct Unpacked<R>(Option<Stream<R>>);

enum Stream<R> {
    Gzip(GzDecoder<BufReader<R>>),
    Zlib(ZlibDecoder<BufReader<R>>),
}

impl<R: Read> Unpacked<R> {
    pub fn new(compression: Compression, packed: R) -> Self {
        Self(Some(Stream::new(compression, BufReader::with_capacity(BUFFER_BYTES, packed))))
    }
}

impl<R: Read> Stream<R> {
    fn new(compression: Compression, packed: BufReader<R>) -> Self {
        match compression {
            Compression::Gzip => Self::Gzip(GzDecoder::new(packed)),
            Compression::Zlib => Self::Zlib(ZlibDecoder::new(packed)),
        }
    }

    /// The stream after this one, which has ended.
    fn next(self) -> io::Result<Option<Self>> {
        let (compression, mut packed) = match self {
            Self::Gzip(decoder) => (Compression::Gzip, decoder.into_inner()),
            Self::Zlib(decoder) => (Compression::Zlib, decoder.into_inner()),
        };
        loop {
            let rest = packed.fill_buf()?;
            match rest.iter().take_while(|byte| **byte == 0).count() {
                _ if rest.is_empty() => return Ok(None),
                0 => return Ok(Some(Self::new(compression, packed))),
                zeros => packed.consume(zeros),
            }
        }
    }
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = match &mut self.0 {
                Some(Stream::Gzip(decoder)) => decoder.read(buffer)?,
                Some(Stream::Zlib(decoder)) => decoder.read(buffer)?,
                None => return Ok(0),
            };
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            self.0 = self.0.take().map_or(Ok(None), Stream::next)?;
        }
    }
}
