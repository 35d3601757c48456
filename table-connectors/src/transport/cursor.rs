//! Where a reader stands in its split. It is the part that does not depend on the row's type.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};

use table_core::persist::{Persist, State};
use table_runtime::flow::damaged::DamageLog;
use table_runtime::io::source::Locality;
use table_runtime::{Error, ErrorKind, LossKind, Result};

use super::chunks::{KEPT_BYTES, SUBSPLIT_BYTES};
use super::ranges::FileRanges;
use super::subsplit::{Text, TextSubsplit};
use super::{INVALID_BYTE, Piece, ReadAhead, Supply, TextSplit};
use crate::codec::Decoder;
use crate::framing::{Framing, Place, Sequel, Window};

/// After the workers have given a file back, the reader reads this much of it before it tries them
/// again, since each return stalls them.
const BYTES_BETWEEN_RANGES: u64 = 4 << 20;

pub struct Cursor {
    /// The path or address, for the summary.
    pub name: String,
    pub window: Window,
    pub damaged: DamageLog,
    /// `None` unless the splits are files.
    pub files: Option<Arc<ReadAhead>>,
    /// That of the split which is being read.
    extent: Option<Range<u64>>,
    /// The decoder's state in the split that was last brought up to date.
    last_state: Arc<[u8]>,
    /// What must be added to each of the decoder's counts of losses. It wraps.
    uncounted: Vec<u64>,
    /// While workers read ranges of the file, the window stands still.
    ranges: Option<FileRanges>,
    /// The offset before which the file is not cut into ranges again.
    next_ranges: u64,
}

/// Where the next bytes of a split have gone.
pub enum Refill {
    Window,
    /// They are to be handed off.
    Worker(TextSubsplit),
    /// The split has no more, at least for now.
    Finished,
}

impl Cursor {
    pub fn new(
        name: String,
        table: &'static str,
        files: Option<Arc<ReadAhead>>,
        framing: Framing,
    ) -> Self {
        Self {
            name,
            window: Window::new(framing),
            damaged: DamageLog::new(table),
            files,
            extent: None,
            last_state: Arc::default(),
            uncounted: Vec::new(),
            ranges: None,
            next_ranges: 0,
        }
    }

    /// Goes on in a file with what the decoder knew when it left that file, such as its header.
    pub fn enter<D: Decoder>(&mut self, split: &TextSplit, decoder: &mut D) -> Result<()> {
        if let Some(state) = split.decoder.as_ref().filter(|_| split.place.offset > 0) {
            let counted = self.losses(decoder);
            decoder.restore(&mut &state[..]).ok_or_else(|| {
                let cause = "the rest of this file cannot be read, since the table's columns or \
                             format do not fit its start; take the file away, or undo that change";
                Error::new(ErrorKind::Checkpoint, cause).at(split.origin.clone())
            })?;
            let pairs = counted.into_iter().zip(decoder.losses());
            self.uncounted = pairs.map(|((_, all), (_, own))| all.wrapping_sub(own)).collect();
        }
        (self.window, self.extent, self.next_ranges) =
            (Window::new(D::FRAMING), split.extent.clone(), 0);
        self.window.start_at(split.place);
        Ok(())
    }

    /// Reads on, once the window has no whole record. `workers` is `None` if none may decode this split.
    #[inline(never)]
    pub fn poll_refill(
        &mut self,
        split: &mut TextSplit,
        decoder: &mut impl Decoder,
        workers: Option<Locality>,
        cx: &mut Context<'_>,
    ) -> Poll<Result<Refill>> {
        if let Some(range) = ready!(self.poll_range(split, cx))? {
            return Poll::Ready(Ok(Refill::Worker(range)));
        }
        let has_ended = self.window.lines.sequel == Sequel::End;
        if has_ended {
            self.update(split, decoder);
            decoder.end_file().map_err(|error| error.at(split.origin.clone()))?;
            (split.is_whole, self.extent) = (true, None);
        }
        self.window.check_size().map_err(|error| split.located(error, self.window.lines.number))?;
        if has_ended {
            return Poll::Ready(Ok(Refill::Finished));
        }
        let size = if workers.is_some() { SUBSPLIT_BYTES } else { KEPT_BYTES };
        match ready!(self.poll_piece(split, cx, size))? {
            Piece::Bytes(bytes)
                if workers.is_some()
                    && self.window.is_all_lines(&bytes)
                    && !(split.invalid_line.is_some() && bytes.contains(&INVALID_BYTE))
                    && decoder.can_hand_over(&bytes) =>
            {
                let subsplit = self.cut_off(split, bytes, decoder);
                // Only a file that has had such a chunk is likely to have more.
                if workers == Some(Locality::SameProcess) {
                    self.start_ranges(split, &subsplit);
                }
                return Poll::Ready(Ok(Refill::Worker(subsplit)));
            }
            Piece::Bytes(bytes) => self.append(bytes),
            Piece::End => self.window.end(),
            // The file may still be being written. What is not a whole record yet is read again.
            Piece::Pause { is_cut_short } => {
                self.update(split, decoder);
                split.is_whole =
                    decoder.end_file().is_ok() && !is_cut_short && self.window.undecoded() == 0;
                self.extent = None;
                return Poll::Ready(Ok(Refill::Finished));
            }
        }
        Poll::Ready(Ok(Refill::Window))
    }

    /// Brings the split's position up to date.
    pub fn update(&mut self, split: &mut TextSplit, decoder: &dyn State) {
        let mut state = Vec::new();
        decoder.save(&mut state);
        // Most files of a table have the same header, and so share one copy of it.
        if *self.last_state != state {
            self.last_state = state.into();
        }
        (split.place, split.decoder) = (self.place(), Some(Arc::clone(&self.last_state)));
    }

    /// Where the next record starts.
    fn place(&self) -> Place {
        self.ranges.as_ref().map_or_else(|| self.window.place(), FileRanges::place)
    }

    /// `size` is that of a chunk, if the job reads the file itself.
    fn poll_piece(
        &self,
        split: &mut TextSplit,
        cx: &mut Context<'_>,
        size: usize,
    ) -> Poll<Result<Piece>> {
        let file = match &mut split.supply {
            Supply::Thread(pieces) => {
                return pieces.poll_next(cx).map_ok(|piece| piece.unwrap_or(Piece::End));
            }
            Supply::File(file) => file,
        };
        let chunk = file
            .next(self.files.as_ref().map(|files| files.take_spare()).unwrap_or_default(), size);
        let chunk =
            chunk.map_err(|error| Error::io("read the file", error).at(split.origin.clone()))?;
        Poll::Ready(Ok(if chunk.is_empty() { Piece::End } else { Piece::Bytes(chunk) }))
    }

    fn append(&mut self, bytes: Vec<u8>) {
        let spare = self.window.append(bytes);
        if let Some(files) = &self.files {
            files.put_spare(spare);
        }
    }

    /// Moves past whole lines, and returns them for a worker.
    fn cut_off(
        &mut self,
        split: &mut TextSplit,
        lines: Vec<u8>,
        decoder: &dyn State,
    ) -> TextSubsplit {
        let (mut state, first_line) = (Vec::new(), self.window.lines.number);
        decoder.save(&mut state);
        self.window.pass(&lines);
        let text = Text::Read { lines, first_line };
        TextSubsplit { path: split.origin.to_string(), decoder: state, text }
    }

    /// Has workers read the rest of the file themselves, if that is possible and worth it.
    fn start_ranges(&mut self, split: &TextSplit, last: &TextSubsplit) {
        let place = self.window.place();
        if let (Supply::File(chunks), Some(extent)) = (&split.supply, &split.extent)
            && place.offset >= self.next_ranges
        {
            self.ranges = FileRanges::new(
                chunks.file(),
                place,
                extent.end - extent.start,
                last.decoder.clone(),
            );
        }
    }

    /// `None` unless workers are reading the file.
    fn poll_range(
        &mut self,
        split: &mut TextSplit,
        cx: &mut Context<'_>,
    ) -> Poll<Result<Option<TextSubsplit>>> {
        let (Some(ranges), Supply::File(chunks)) = (&mut self.ranges, &mut split.supply) else {
            return Poll::Ready(Ok(None));
        };
        if let Some(range) = ready!(ranges.poll_next(cx)) {
            let (path, decoder) = (split.origin.to_string(), ranges.decoder.clone());
            return Poll::Ready(Ok(Some(TextSubsplit {
                path,
                decoder,
                text: Text::Unread(range),
            })));
        }
        let place = ranges.place();
        chunks
            .seek(place.offset)
            .map_err(|error| Error::io("seek in the file", error).at(split.origin.clone()))?;
        self.window.start_at(place);
        (self.ranges, self.next_ranges) = (None, place.offset + BYTES_BETWEEN_RANGES);
        Poll::Ready(Ok(None))
    }

    /// The decoder's counts, corrected for the times at which it went back to an earlier state.
    pub fn losses(&self, decoder: &impl Decoder) -> Vec<(LossKind, u64)> {
        let mut losses = decoder.losses();
        for ((_, rows), uncounted) in losses.iter_mut().zip(&self.uncounted) {
            *rows = rows.wrapping_add(*uncounted);
        }
        losses
    }

    pub fn progress(&self) -> Option<(u64, u64)> {
        let files = self.files.as_ref()?;
        // The thread's own count runs ahead.
        let decoded = self.extent.as_ref().map(|extent| extent.start + self.place().offset);
        Some((decoded.unwrap_or(files.bytes_read.load(Relaxed)), files.total_bytes.load(Relaxed)))
            .filter(|(_, total)| *total > 0)
    }

    /// Writes the counts of losses, and what the decoder has learned from all files so far.
    pub fn save(&self, decoder: &dyn State, out: &mut Vec<u8>) {
        self.uncounted.store(out);
        self.damaged.save(out);
        decoder.save(out);
    }

    /// Unless it succeeds, it changes nothing.
    pub fn restore(&mut self, decoder: &mut dyn State, saved: &[u8]) -> Option<()> {
        let mut blank = Vec::new();
        self.save(decoder, &mut blank);
        let mut load = |mut bytes: &[u8]| {
            self.uncounted.restore(&mut bytes)?;
            self.damaged.restore(&mut bytes)?;
            decoder.restore(&mut bytes).filter(|()| bytes.is_empty())
        };
        load(saved).or_else(|| load(&blank).and(None))
    }
}
