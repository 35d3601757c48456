//! Framing cuts a stream of bytes, such as a file or a connection, into what a codec decodes.

pub(crate) mod lines;
pub(crate) mod marks;
mod place;
mod window;

pub use lines::{Lines, Sequel};
pub use place::{Ending, Place};
use table_runtime::{Error, ErrorKind, Result};
pub use window::Window;

/// A longer record is refused, so that a file without line ends cannot fill the memory.
const MAX_RECORD_BYTES: usize = 16 << 20;

/// How the records of a format follow each other in a stream. A message needs no framing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    /// Lines of text, each of which ends with one of these bytes.
    Lines([u8; 2]),
    /// Any bytes. The codec finds where each of its frames ends.
    Binary,
}

impl Framing {
    /// Lines that end with `\n`, `\r` or both.
    pub const LINES: Self = Self::Lines(*b"\n\r");

    pub fn line_ends(self) -> [u8; 2] {
        match self {
            Self::Lines(ends) => ends,
            Self::Binary => *b"\n\n",
        }
    }
}

pub fn check_size(record_bytes: usize, hint: &str) -> Result<()> {
    if record_bytes > MAX_RECORD_BYTES {
        let cause =
            format!("this record is longer than the limit of {} MiB{hint}", MAX_RECORD_BYTES >> 20);
        return Err(Error::new(ErrorKind::Data, cause));
    }
    Ok(())
}
