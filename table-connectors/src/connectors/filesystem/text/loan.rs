//! Lends the rest of a file to the workers of this process, who read and decode a piece each.
//!
//! A piece is cut at a line end, which might be inside quotes. So each is judged before it is decoded,
//! in the file's order. The first that is refused voids all later ones, and the source takes the file
//! back from there.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use table_runtime::io::portion::Portion;

use crate::framing::Place;

/// Smaller pieces cost more messages, and larger ones leave a core's cache before they are decoded.
const PIECE_BYTES: u64 = 1024 * 1024;
/// A piece whose first line starts further before its cut is refused.
const LOOK_BACK: usize = 8 * 1024;

/// The source's side.
pub struct Loan {
    shared: Arc<Shared>,
    heading: Vec<u8>,
    /// The bytes that have no ticket yet.
    rest: Range<u64>,
}

struct Shared {
    file: File,
    is_hashed: bool,
    ledger: Mutex<Ledger>,
    change: Condvar,
}

struct Ledger {
    /// The cut up to which pieces have been accepted.
    accepted: u64,
    is_refused: bool,
    /// The end of the accepted pieces. Its line is that of the first of `open`, if there is one.
    place: Place,
    /// The pieces from the first that is still being decoded on, each with its lines once it is done.
    open: BTreeMap<u64, Option<u64>>,
    source: Option<Waker>,
}

impl Shared {
    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ledger_when(&self, is_ready: impl Fn(&Ledger) -> bool) -> MutexGuard<'_, Ledger> {
        let waited = self.change.wait_while(self.ledger(), |ledger| !is_ready(ledger));
        waited.unwrap_or_else(PoisonError::into_inner)
    }
}

impl Loan {
    /// `place` is the start of a line. `None` if little is left, or if files cannot be shared.
    pub fn new(file: &File, place: Place, length: u64, heading: Vec<u8>) -> Option<Self> {
        let rest = place.offset..length;
        let is_worth_it = cfg!(unix) && rest.start + PIECE_BYTES <= rest.end;
        let file = is_worth_it.then(|| file.try_clone().ok())??;
        let (open, source) = Default::default();
        let ledger = Ledger { accepted: rest.start, is_refused: false, place, open, source };
        let shared = Shared {
            file,
            is_hashed: place.checksum.is_some(),
            ledger: ledger.into(),
            change: Condvar::new(),
        };
        Some(Self { shared: shared.into(), heading, rest })
    }

    /// `None` once the file has come back.
    pub fn poll_portion(&mut self, cx: &mut Context<'_>) -> Poll<Option<Portion>> {
        let (mut ledger, cuts) =
            (self.shared.ledger(), self.rest.start..self.rest.start + PIECE_BYTES);
        if !ledger.is_refused && cuts.end <= self.rest.end {
            self.rest.start = cuts.end;
            let ticket = Box::new(Ticket { shared: self.shared.clone(), cuts, lines: 0 });
            let heading = self.heading.clone();
            return Poll::Ready(Some(Portion { heading, body: Vec::new(), ticket: Some(ticket) }));
        }
        if ledger.open.is_empty() && (ledger.is_refused || ledger.accepted == cuts.start) {
            return Poll::Ready(None);
        }
        ledger.source = Some(cx.waker().clone());
        Poll::Pending
    }

    /// How far the file has been decoded. It is exact while no worker has a ticket.
    pub fn place(&self) -> Place {
        self.shared.ledger().place
    }
}

/// The lines that end between two cuts. To drop it is to be done with them.
pub struct Ticket {
    shared: Arc<Shared>,
    cuts: Range<u64>,
    /// How many have been decoded.
    pub lines: u64,
}

impl Ticket {
    /// Reads the lines. Returns whether they are to be decoded. The source meets any error again.
    pub fn fetch(&self, body: &mut Vec<u8>, stands_alone: impl FnOnce(&[u8]) -> bool) -> bool {
        if self.shared.ledger().is_refused {
            return false;
        }
        let start = self.read(body).filter(|_| stands_alone(body));
        let checksum = self.shared.is_hashed.then(|| crc32fast::hash(body));
        let mut ledger = self
            .shared
            .ledger_when(|ledger| ledger.is_refused || ledger.accepted == self.cuts.start);
        if ledger.is_refused || start != Some(ledger.place.offset) {
            return false;
        }
        ledger.accepted = self.cuts.end;
        ledger.place.pass_hashed(body.len() as u64, checksum);
        ledger.open.insert(self.cuts.start, None);
        drop(ledger);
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

    /// The number of its first line, for which it waits until the earlier pieces are decoded.
    pub fn first_line(&self) -> u64 {
        let is_first = |ledger: &Ledger| ledger.open.keys().next() == Some(&self.cuts.start);
        self.shared.ledger_when(is_first).place.line
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut guard = self.shared.ledger();
        let ledger = &mut *guard;
        match ledger.open.get_mut(&self.cuts.start) {
            Some(lines) => *lines = Some(self.lines),
            None => ledger.is_refused = true,
        }
        while let Some(done) = ledger.open.first_entry().filter(|first| first.get().is_some()) {
            ledger.place.line += done.remove().unwrap_or(0);
        }
        let source = ledger.source.take_if(|_| ledger.open.is_empty());
        drop(guard);
        self.shared.change.notify_all();
        source.into_iter().for_each(Waker::wake);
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
