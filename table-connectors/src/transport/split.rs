//! One file or connection, as a split.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use table_core::Datum;
use table_runtime::flow::late::Origin;
use table_runtime::io::background::Worker;
use table_runtime::io::source::Split;
use table_runtime::{Error, RecordPlace};

use super::chunks::Chunks;
use crate::framing::Place;

/// In text that was converted to UTF-8, it stands for bytes that are no character. No UTF-8 has it,
/// so their line is a damaged record.
pub const INVALID_BYTE: u8 = 0xFF;

pub struct TextSplit {
    /// The file or the address.
    pub origin: RecordPlace,
    /// The values of its rows' metadata columns.
    pub metadata: Vec<Datum>,
    /// The bytes from the first `place` on.
    pub supply: Supply,
    /// Where the next record starts. It is brought up to date for a checkpoint, and at the end.
    pub place: Place,
    /// The decoder's state at `place`, such as the file's header.
    pub decoder: Option<Arc<[u8]>>,
    /// Whether it has been read to an end that left no half of a record.
    pub is_whole: bool,
    /// If its text was converted to UTF-8, the error for a line with an [`INVALID_BYTE`].
    pub invalid_line: Option<Error>,
    /// If its text is the bytes of a file: how many bytes other files had before it, and after it too.
    pub extent: Option<Range<u64>>,
}

/// Where the bytes of a split come from.
pub enum Supply {
    Thread(Worker<Piece>),
    /// A plain file that the job reads itself, which it does only if it may block.
    File(Chunks<File>),
}

/// What a thread hands over.
pub enum Piece {
    Bytes(Vec<u8>),
    End,
    /// In the place of the end of a file that may still be being written. It is cut short if the
    /// thread knows that the bytes so far are not all.
    Pause {
        is_cut_short: bool,
    },
}

impl TextSplit {
    /// A stream that is read from its start, as it is.
    pub fn new(origin: RecordPlace, supply: Supply) -> Self {
        Self {
            origin,
            metadata: Vec::new(),
            supply,
            place: Place::UNHASHED_START,
            decoder: None,
            is_whole: false,
            invalid_line: None,
            extent: None,
        }
    }

    #[cold]
    pub(super) fn origin_of(&self, line: u64, record: &[u8]) -> Origin {
        let text = String::from_utf8_lossy(record).into_owned();
        Origin::Record { place: self.origin.clone().at_line(line), text }
    }

    #[cold]
    pub(super) fn located(&self, error: Error, line: u64) -> Error {
        error.at(self.origin.clone().at_line(line))
    }
}

impl AsMut<Self> for TextSplit {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

/// By itself it is a connection, to which no job can come back. A file's split wraps it.
impl Split for TextSplit {
    type Position = ();

    fn position(&self) {}

    fn seek(&mut self, (): ()) {}
}
