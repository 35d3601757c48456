//! Paces the slices in which the changes for one checkpoint are copied.
//!
//! A record that changes again after its slice is written again by a later one. The checkpoint is taken at the
//! first slice that leaves no change, so it is of one moment, and the job never stands still for long.

use std::time::{Duration, Instant};

/// How many rows the job reads between two slices. If that makes changes about as fast as the slices take
/// them, it goes on to the next figure.
const ROWS_BETWEEN_SLICES: [u32; 3] = [2048, 128, 0];

/// What follows a slice.
#[derive(Clone, Copy)]
pub(crate) enum NextSlice {
    /// No change is left.
    None,
    AfterRows(u32),
}

#[derive(Default)]
pub(super) struct Copying {
    /// What the last slice has left.
    backlog: Option<u64>,
    setbacks: usize,
    pub started: Option<Instant>,
    /// Since when the job has read no row.
    stalled_since: Option<Instant>,
    pub longest_pause: Duration,
    pub all_pauses: Duration,
}

impl Copying {
    pub fn begin_slice(&mut self) {
        self.started.get_or_insert(*self.stalled_since.get_or_insert_with(Instant::now));
    }

    /// The slice has written so many changes, and left `backlog`.
    pub fn end_slice(&mut self, written: u64, backlog: u64) -> NextSlice {
        let earlier = self.backlog.replace(backlog);
        self.setbacks +=
            usize::from(earlier.is_some_and(|earlier| backlog + written / 4 >= earlier));
        let rows = ROWS_BETWEEN_SLICES.get(self.setbacks).copied().unwrap_or(0);
        if backlog == 0 || rows > 0 {
            self.end_pause();
        }
        if backlog == 0 { NextSlice::None } else { NextSlice::AfterRows(rows) }
    }

    pub fn end_pause(&mut self) {
        let pause = self.stalled_since.take().map_or(Duration::ZERO, |start| start.elapsed());
        (self.longest_pause, self.all_pauses) =
            (self.longest_pause.max(pause), self.all_pauses + pause);
    }
}
