//! Whole lines of text, and how far they have been decoded.

/// Every line in it has its line end, but for the last of a file.
pub struct Lines {
    text: String,
    decoded: usize,
    /// The number of the first line that is still to be decoded, counted from 1.
    pub number: u64,
    /// Whether the file ends here.
    pub is_last: bool,
}

impl Default for Lines {
    fn default() -> Self {
        Self { text: String::new(), decoded: 0, number: 1, is_last: false }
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

    /// The next line, without its end.
    #[inline]
    pub fn take_line(&mut self) -> Option<&str> {
        let rest = self.rest().as_bytes();
        let end = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let length = end + line_end_length(&rest[end..]);
        (length > 0).then(|| &self.take(length, 1)[..end])
    }

    /// The text that is still to be decoded, in the allocation of the whole.
    pub fn take_rest(&mut self) -> String {
        self.text.drain(..std::mem::take(&mut self.decoded));
        std::mem::take(&mut self.text)
    }

    pub fn refill(&mut self, text: String, is_last: bool) {
        (self.text, self.decoded, self.is_last) = (text, 0, is_last);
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
