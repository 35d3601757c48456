//! Cuts the rest of a file into ranges, which the workers of this process read and decode.
//!
//! A range is cut at a line end, which might be inside quotes. So each is checked before it is decoded,
//! in the file's order. The first that is refused voids all later ones, and the source's own reader
//! goes on from there.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use crate::framing::Place;

/// Smaller ranges cost more messages, and larger ones leave a core's cache before they are decoded.
const RANGE_BYTES: u64 = 1024 * 1024;
/// A range whose first line starts further before its cut is refused.
const LOOK_BACK: usize = 8 * 1024;

/// The side of the source's own reader.
pub struct FileRanges {
    shared: Arc<Shared>,
    /// The decoder's state, which is the same before each range.
    pub decoder: Vec<u8>,
    /// The bytes that are in no range yet.
    rest: Range<u64>,
}

struct Shared {
    file: File,
    is_hashed: bool,
    progress: Mutex<Progress>,
    change: Condvar,
}

struct Progress {
    /// The cut up to which ranges have been accepted.
    accepted: u64,
    is_refused: bool,
    /// The end of the accepted ranges. Its line is that of the first of `open`, if there is one.
    place: Place,
    /// The ranges from the first that is still being decoded on, each with its lines once it is done.
    open: BTreeMap<u64, Option<u64>>,
    reader: Option<Waker>,
}

impl Shared {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn progress_when(&self, is_ready: impl Fn(&Progress) -> bool) -> MutexGuard<'_, Progress> {
        let waited = self.change.wait_while(self.progress(), |progress| !is_ready(progress));
        waited.unwrap_or_else(PoisonError::into_inner)
    }
}

impl FileRanges {
    /// `place` is the start of a line. `None` if little is left, or if files cannot be shared.
    pub fn new(file: &File, place: Place, length: u64, decoder: Vec<u8>) -> Option<Self> {
        let rest = place.offset..length;
        let is_worth_it = cfg!(unix) && rest.start + RANGE_BYTES <= rest.end;
        let file = is_worth_it.then(|| file.try_clone().ok())??;
        let (open, reader) = Default::default();
        let progress = Progress { accepted: rest.start, is_refused: false, place, open, reader };
        let shared = Shared {
            file,
            is_hashed: place.checksum.is_some(),
            progress: progress.into(),
            change: Condvar::new(),
        };
        Some(Self { shared: shared.into(), decoder, rest })
    }

    /// `None` once the workers are done with the file.
    pub fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Option<FileRange>> {
        let (mut progress, cuts) =
            (self.shared.progress(), self.rest.start..self.rest.start + RANGE_BYTES);
        if !progress.is_refused && cuts.end <= self.rest.end {
            self.rest.start = cuts.end;
            return Poll::Ready(Some(FileRange { shared: self.shared.clone(), cuts, lines: 0 }));
        }
        if progress.open.is_empty() && (progress.is_refused || progress.accepted == cuts.start) {
            return Poll::Ready(None);
        }
        progress.reader = Some(cx.waker().clone());
        Poll::Pending
    }

    /// How far the file has been decoded. It is exact while no worker has a range.
    pub fn place(&self) -> Place {
        self.shared.progress().place
    }
}

/// The lines that end between two cuts. To drop it is to be done with them.
pub struct FileRange {
    shared: Arc<Shared>,
    cuts: Range<u64>,
    /// How many have been decoded.
    pub lines: u64,
}

impl FileRange {
    /// Reads the lines. Returns whether they are to be decoded. The source's reader meets any error again.
    pub fn fetch(&self, body: &mut Vec<u8>, stands_alone: impl FnOnce(&[u8]) -> bool) -> bool {
        if self.shared.progress().is_refused {
            return false;
        }
        let start = self.read(body).filter(|_| stands_alone(body));
        let checksum = self.shared.is_hashed.then(|| crc32fast::hash(body));
        let mut progress = self
            .shared
            .progress_when(|progress| progress.is_refused || progress.accepted == self.cuts.start);
        if progress.is_refused || start != Some(progress.place.offset) {
            return false;
        }
        progress.accepted = self.cuts.end;
        progress.place.pass_hashed(body.len() as u64, checksum);
        progress.open.insert(self.cuts.start, None);
        drop(progress);
        self.shared.change.notify_all();
        true
    }

    /// Returns where they start.
    fn read(&self, body: &mut Vec<u8>) -> Option<u64> {
        let mut before = [0; LOOK_BACK];
        let earlier = self.cuts.start.checked_sub(LOOK_BACK as u64)?;
        read_at(&self.shared.file, &mut before, earlier).ok()?;
        let start = earlier + memchr::memrchr(b'\n', &before)? as u64 + 1;
        body.resize((self.cuts.end - start) as usize, 0);
        read_at(&self.shared.file, body, start).ok()?;
        body.truncate(memchr::memrchr(b'\n', body)? + 1);
        Some(start)
    }

    /// The number of its first line, for which it waits until the earlier ranges are decoded.
    pub fn first_line(&self) -> u64 {
        let is_first = |progress: &Progress| progress.open.keys().next() == Some(&self.cuts.start);
        self.shared.progress_when(is_first).place.line
    }
}

impl Drop for FileRange {
    fn drop(&mut self) {
        let mut guard = self.shared.progress();
        let progress = &mut *guard;
        match progress.open.get_mut(&self.cuts.start) {
            Some(lines) => *lines = Some(self.lines),
            None => progress.is_refused = true,
        }
        while let Some(done) = progress.open.first_entry().filter(|first| first.get().is_some()) {
            progress.place.line += done.remove().unwrap_or(0);
        }
        let reader = progress.reader.take_if(|_| progress.open.is_empty());
        drop(guard);
        self.shared.change.notify_all();
        reader.into_iter().for_each(Waker::wake);
    }
}

#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(not(unix))]
fn read_at(_: &File, _: &mut [u8], _: u64) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
