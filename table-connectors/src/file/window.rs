//! The part of a file that has been read and not yet decoded.

use table_runtime::{Error, ErrorKind, Result};

use crate::MAX_RECORD_BYTES;
use crate::format::Lines;

#[derive(Default)]
pub struct Window {
    pub lines: Lines,
    /// The bytes after the last whole line.
    tail: Vec<u8>,
    /// Whether the line after `lines` is not UTF-8.
    has_bad_line: bool,
}

impl Window {
    /// Fails if reading more will not complete the record that the format is waiting for.
    pub fn check(&self) -> Result<()> {
        if self.has_bad_line {
            return Err(Error::new(
                ErrorKind::Data,
                "this line is not UTF-8; save the file as UTF-8, without compression",
            ));
        }
        if self.lines.rest().len() + self.tail.len() > MAX_RECORD_BYTES {
            let limit = MAX_RECORD_BYTES >> 20;
            let cause = format!(
                "this record is longer than the limit of {limit} MiB; a closing quote or a line end may be missing"
            );
            return Err(Error::new(ErrorKind::Data, cause));
        }
        Ok(())
    }

    pub fn append(&mut self, chunk: &[u8], is_last: bool) {
        let is_first =
            self.lines.number == 1 && self.lines.rest().is_empty() && self.tail.is_empty();
        let chunk = chunk.strip_prefix("\u{feff}".as_bytes()).filter(|_| is_first).unwrap_or(chunk);
        let mut bytes = self.lines.take_rest().into_bytes();
        bytes.append(&mut self.tail);
        bytes.extend_from_slice(chunk);
        if !is_last {
            // A carriage return at the very end may be the first half of a line end.
            self.tail = bytes.split_off(whole_lines(bytes.strip_suffix(b"\r").unwrap_or(&bytes)));
        }
        let text = String::from_utf8(bytes).unwrap_or_else(|error| {
            self.has_bad_line = true;
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            String::from_utf8_lossy(&valid[..whole_lines(valid)]).into_owned()
        });
        self.lines.refill(text, is_last && !self.has_bad_line);
    }
}

/// The length up to and with the last line end.
fn whole_lines(bytes: &[u8]) -> usize {
    memchr::memrchr2(b'\n', b'\r', bytes).map_or(0, |end| end + 1)
}
