//! The part of a file or connection that has been read and not yet decoded.

use table_runtime::Result;

use super::{Ending, Framing, Lines, Place, Sequel, check_size};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Window {
    /// With binary framing it has no text, and its line number is 0, which stands for no line.
    pub lines: Lines,
    framing: Framing,
    /// From `start` on, the bytes after `lines`.
    tail: Vec<u8>,
    start: usize,
    /// Where the whole lines among them end.
    whole: usize,
    is_complete: bool,
    /// The place that `lines` was at when it had decoded `passed` bytes, but for the line.
    place: Place,
    passed: usize,
    /// If the text has ended without a line feed: how, and the number that a next line would have.
    open_end: Option<(Ending, u64)>,
}

impl Window {
    pub fn new(framing: Framing) -> Self {
        let mut window = Self {
            lines: Lines::default(),
            framing,
            tail: Vec::new(),
            start: 0,
            whole: 0,
            is_complete: false,
            place: Place::UNHASHED_START,
            passed: 0,
            open_end: None,
        };
        window.start_at(Place::UNHASHED_START);
        window
    }

    /// For a file that is read from this place on.
    pub fn start_at(&mut self, place: Place) {
        let line = if self.framing == Framing::Binary { 0 } else { place.line };
        (self.place, self.passed, self.lines.number) = (place, 0, line);
        self.lines.clear();
    }

    /// Where in the file the next record starts.
    pub fn place(&self) -> Place {
        let mut place = Place { line: self.lines.number, ..self.place };
        place.pass(self.lines.decoded_since(self.passed).as_bytes());
        if let Some(open_end) = self.open_end.filter(|_| self.undecoded() == 0) {
            (place.ending, place.line) = open_end;
        }
        place
    }

    /// Moves `place` past what has been decoded, before `lines` lets go of that.
    fn catch_up(&mut self) {
        self.place.pass(self.lines.decoded_since(self.passed).as_bytes());
        self.passed = self.lines.offset();
    }

    pub fn undecoded(&self) -> usize {
        self.lines.rest().len() + self.tail.len() - self.start
    }

    /// With binary framing, the offset of the first byte that is not decoded, and all from there on.
    pub fn bytes(&self) -> (u64, &[u8]) {
        (self.place.offset, &self.tail[self.start..])
    }

    /// With binary framing, moves past a frame that has been decoded.
    pub fn pass_frame(&mut self, length: usize) {
        self.place.pass(&self.tail[self.start..][..length]);
        self.start += length;
    }

    /// Fails if the record that the decoder is waiting for is already too long.
    pub fn check_size(&self) -> Result<()> {
        let hint = match self.framing {
            Framing::Lines(_) => {
                "; a closing quote may be missing, or the line ends between records"
            }
            Framing::Binary => "; its length may be damaged",
        };
        check_size(self.undecoded(), hint)
    }

    /// Most chunks are whole lines of UTF-8, and are not copied. Returns memory that is free again.
    pub fn append(&mut self, mut chunk: Vec<u8>) -> Vec<u8> {
        if self.is_all_lines(&chunk) {
            match String::from_utf8(chunk) {
                Ok(text) => {
                    self.catch_up();
                    self.passed = 0;
                    return self.lines.replace(text).into_bytes();
                }
                Err(error) => chunk = error.into_bytes(),
            }
        }
        self.copy(&chunk, false);
        chunk
    }

    /// Whether the chunk, which comes next, starts and ends with a line.
    pub fn is_all_lines(&self, chunk: &[u8]) -> bool {
        self.undecoded() == 0
            && (self.place.offset > 0 || self.lines.offset() > 0)
            && chunk.ends_with(b"\n")
            && matches!(self.framing, Framing::Lines(ends) if ends.contains(&b'\n'))
    }

    /// Moves past such a chunk, which is decoded elsewhere.
    pub fn pass(&mut self, chunk: &[u8]) {
        self.catch_up();
        self.place.pass(chunk);
        self.lines.pass(chunk);
        self.passed = 0;
    }

    pub fn end(&mut self) {
        if self.framing == Framing::Binary {
            self.lines.sequel = Sequel::End;
            return;
        }
        self.copy(&[], true);
        let rest = [self.lines.rest().as_bytes(), &self.tail[self.start..]].concat();
        let ending = rest.last().map(|last| Ending::of(*last, self.framing.line_ends()));
        self.open_end = ending.filter(|ending| *ending != Ending::Whole).map(|ending| {
            (ending, self.lines.number + memchr::memchr_iter(b'\n', &rest).count() as u64 + 1)
        });
    }

    fn copy(&mut self, chunk: &[u8], is_last: bool) {
        self.catch_up();
        self.tail.drain(..std::mem::take(&mut self.start));
        // A carriage return at the very end may be the first half of a line end.
        let searched = self.tail.len().saturating_sub(1);
        self.tail.extend_from_slice(chunk);
        if self.framing == Framing::Binary {
            return;
        }
        let ([first, second], unsearched) = (self.framing.line_ends(), &self.tail[searched..]);
        let last_end =
            memchr::memrchr2(first, second, unsearched.strip_suffix(b"\r").unwrap_or(unsearched));
        self.whole =
            if is_last { self.tail.len() } else { last_end.map_or(0, |end| searched + end + 1) };
        if self.lines.number == 1
            && self.lines.rest().is_empty()
            && self.tail[..self.whole].starts_with(BYTE_ORDER_MARK)
        {
            self.start = BYTE_ORDER_MARK.len();
            self.place.pass(BYTE_ORDER_MARK);
        }
        self.is_complete = is_last;
        self.extend_lines();
    }

    /// Takes the line that is not UTF-8, with the start of its record, if that is on earlier lines.
    /// Returns the line's number too.
    pub fn take_other(&mut self) -> (u64, Vec<u8>) {
        let mut record = self.lines.take_counting(self.lines.rest().len()).as_bytes().to_vec();
        self.catch_up();
        let ([first, second], rest) =
            (self.framing.line_ends(), &self.tail[self.start..self.whole]);
        let end = memchr::memchr2(first, second, rest).unwrap_or(rest.len());
        let has_two = rest[end..].starts_with(b"\r\n");
        record.extend(
            rest[..end].strip_suffix(b"\r").filter(|_| end < rest.len()).unwrap_or(&rest[..end]),
        );
        let line = &rest[..rest.len().min(end + 1 + usize::from(has_two))];
        self.place.pass(line);
        self.start += line.len();
        self.lines.number += 1;
        self.lines.clear();
        self.extend_lines();
        (self.lines.number - 1, record)
    }

    /// Moves the whole lines over, up to the first that is not UTF-8. `place` has caught up.
    fn extend_lines(&mut self) {
        let ([first, second], bytes) =
            (self.framing.line_ends(), &self.tail[self.start..self.whole]);
        let (valid, sequel) = match str::from_utf8(bytes) {
            Ok(text) => (text, if self.is_complete { Sequel::End } else { Sequel::More }),
            Err(error) => {
                let length = memchr::memrchr2(first, second, &bytes[..error.valid_up_to()])
                    .map_or(0, |end| end + 1);
                (str::from_utf8(&bytes[..length]).unwrap_or_default(), Sequel::Other)
            }
        };
        self.start += valid.len();
        self.lines.extend(valid, sequel);
        self.passed = 0;
    }
}
