//! Turns the bytes of a file into UTF-8.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use super::descriptor as filesystem;
use crate::codec::Codec;
use crate::transport::INVALID_BYTE;
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use table_core::connector::{Objection, Options};
use table_runtime::io::source::Scan;
use table_runtime::{Error, ErrorKind};

/// The longest byte order mark.
pub const MARK_BYTES: u64 = 4;

/// It starts as that of UTF-16LE does.
const UTF_32_MARK: &[u8] = b"\xFF\xFE\0\0";

const BUFFER_BYTES: usize = 32 * 1024;

/// How a table's files are turned into text.
#[derive(Debug, Clone, Copy)]
pub enum Charset {
    /// The format takes bytes, or has a character set of its own.
    Untouched,
    /// As the file's byte order mark says, and in this encoding if it has none.
    Unmarked(&'static Encoding),
}

impl Charset {
    /// The options have been checked.
    pub fn of(options: &Options, scan: &Scan) -> Result<Self, Objection> {
        let codec = Codec::of(options)?;
        let why_bytes = codec.takes_bytes(options, scan);
        let option = filesystem::CHARSET.name;
        match (options.text(filesystem::CHARSET), why_bytes) {
            (None, Some(_)) => Ok(Self::Untouched),
            (None, None) => Ok(Self::Unmarked(UTF_8)),
            (Some(_), Some(why)) => Err(Objection::new(
                option,
                format!("with the {} format, '{option}' {why}", codec.descriptor.name),
            )),
            (Some(name), None) => Encoding::for_label(name.as_bytes())
                .map(Self::Unmarked)
                .ok_or_else(|| Objection::new(option, format!("'{name}' is no character set"))),
        }
    }

    /// The encoding of a file that starts with these bytes. `None` if its bytes stay as they are.
    pub fn encoding(self, start: &[u8]) -> Option<&'static Encoding> {
        let Self::Unmarked(unmarked) = self else { return None };
        let encoding = Encoding::for_bom(start).map_or(unmarked, |(marked, _)| marked);
        Some(encoding).filter(|encoding| *encoding != UTF_8 && start != UTF_32_MARK)
    }
}

/// The error for a line with [`INVALID_BYTE`].
pub fn invalid_line(encoding: &'static Encoding) -> Error {
    Error::new(ErrorKind::Data, format!("this line is not valid {}", with_cure(encoding)))
}

fn with_cure(encoding: &'static Encoding) -> String {
    format!(
        "{}; mend the file, or name its character set with '{}' or `.charset(…)`",
        encoding.name(),
        filesystem::CHARSET.name
    )
}

pub struct Transcoded<R> {
    bytes: BufReader<R>,
    /// `None` after the end.
    decoder: Option<Decoder>,
    text: Cursor<Vec<u8>>,
}

impl<R: Read> Transcoded<R> {
    pub fn new(encoding: &'static Encoding, bytes: R) -> Self {
        Self {
            bytes: BufReader::with_capacity(BUFFER_BYTES, bytes),
            decoder: Some(encoding.new_decoder_with_bom_removal()),
            text: Cursor::default(),
        }
    }
}

impl<R: Read> Read for Transcoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let (Some(decoder), []) = (&mut self.decoder, self.text.fill_buf()?) {
            let bytes = self.bytes.fill_buf()?;
            let (is_last, mut text) =
                (bytes.is_empty(), std::mem::take(&mut self.text).into_inner());
            text.resize(BUFFER_BYTES, 0);
            let (result, read, written) =
                decoder.decode_to_utf8_without_replacement(bytes, &mut text, is_last);
            self.bytes.consume(read);
            text.truncate(written);
            match result {
                DecoderResult::Malformed(..) if is_last => {
                    let cause =
                        format!("it ends inside a character of {}", with_cure(decoder.encoding()));
                    return Err(io::Error::new(io::ErrorKind::UnexpectedEof, cause));
                }
                DecoderResult::Malformed(..) => text.push(INVALID_BYTE),
                DecoderResult::InputEmpty if is_last => self.decoder = None,
                DecoderResult::InputEmpty | DecoderResult::OutputFull => {}
            }
            self.text = Cursor::new(text);
        }
        self.text.read(buffer)
    }
}
