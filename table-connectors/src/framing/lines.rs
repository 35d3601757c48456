//! Whole lines of text, and how far they have been decoded.

use super::marks::{Alphabet, Marked, Marks};

/// Every line in it has its line end, but for the last of a file.
pub struct Lines {
    text: String,
    decoded: usize,
    marks: Marks,
    /// The number of the first line that is still to be decoded, counted from 1.
    pub number: u64,
    pub sequel: Sequel,
}

/// What follows the lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sequel {
    More,
    /// A line that is not UTF-8.
    Other,
    End,
}

impl Default for Lines {
    fn default() -> Self {
        Self {
            text: String::new(),
            decoded: 0,
            marks: Marks::default(),
            number: 1,
            sequel: Sequel::More,
        }
    }
}

impl Lines {
    #[inline]
    pub fn rest(&self) -> &str {
        &self.text[self.decoded..]
    }

    /// How many bytes have been decoded since the last refill.
    #[inline]
    pub fn offset(&self) -> usize {
        self.decoded
    }

    pub fn decoded_since(&self, offset: usize) -> &str {
        &self.text[offset..self.decoded]
    }

    /// Moves past `length` bytes, which hold `lines` lines, and returns them.
    #[inline]
    pub fn take(&mut self, length: usize, lines: u64) -> &str {
        self.number += lines;
        self.decoded += length;
        &self.text[self.decoded - length..self.decoded]
    }

    /// Moves past `length` bytes, which may end within a line, and returns them.
    pub fn take_counting(&mut self, length: usize) -> &str {
        self.take(length, count_line_ends(&self.rest()[..length]))
    }

    /// The next line without its end, unless a part of it has been decoded.
    #[inline]
    pub fn peek_line(&self) -> Option<&str> {
        let (decoded, rest) = self.text.split_at(self.decoded);
        (decoded.is_empty() || decoded.ends_with(['\n', '\r']))
            .then(|| &rest[..memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())])
    }

    /// The next line, without its end.
    #[inline]
    pub fn take_line(&mut self) -> Option<&str> {
        let rest = self.rest().as_bytes();
        let end = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let length = end + line_end_length(&rest[end..]);
        (length > 0).then(|| &self.take(length, 1)[..end])
    }

    /// The next line, if its first break is its end and it `fits`. The alphabet must be the same
    /// throughout a file.
    #[inline(always)]
    pub fn take_marked(
        &mut self,
        alphabet: Alphabet,
        fits: impl FnOnce(Marked<'_>) -> bool,
    ) -> Option<Marked<'_>> {
        let starts = self.marks.at(&self.text, self.decoded, alphabet)?;
        let (line, end) = (Marked { text: &self.text, starts }, *starts.last()? as usize - 1);
        let line_end = line_end_length(&self.text.as_bytes()[end..]);
        if line_end == 0 || !fits(line) {
            return None;
        }
        (self.decoded, self.number) = (end + line_end, self.number + 1);
        Some(line)
    }

    /// Lets go of the text. Nothing may be waiting to be decoded.
    pub fn clear(&mut self) {
        self.text.clear();
        self.marks.clear();
        self.decoded = 0;
    }

    pub fn extend(&mut self, text: &str, sequel: Sequel) {
        self.text.drain(..std::mem::take(&mut self.decoded));
        self.text.push_str(text);
        self.marks.clear();
        self.sequel = sequel;
    }

    /// Moves past whole lines that are decoded elsewhere. Nothing may be waiting to be decoded.
    pub fn pass(&mut self, lines: &[u8]) {
        self.clear();
        self.number += count_line_ends(lines);
    }

    /// Goes on with these lines, once all others are decoded. Returns the memory of those.
    pub fn replace(&mut self, text: String) -> String {
        let old = std::mem::take(&mut self.text);
        self.clear();
        (self.text, self.sequel) = (text, Sequel::More);
        old
    }
}

/// The length of the line end that `bytes` starts with.
#[inline]
pub fn line_end_length(bytes: &[u8]) -> usize {
    match bytes {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

pub fn count_line_ends(text: impl AsRef<[u8]>) -> u64 {
    let bytes = text.as_ref();
    let lone_returns =
        memchr::memchr_iter(b'\r', bytes).filter(|&at| line_end_length(&bytes[at..]) == 1);
    (memchr::memchr_iter(b'\n', bytes).count() + lone_returns.count()) as u64
}
