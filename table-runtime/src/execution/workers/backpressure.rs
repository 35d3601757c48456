//! The limits on what a job with workers has in flight.
//!
//! A sender ends a piece when its buffers are full, even in the middle of a row, and timely's
//! frontier then moves to that place in the epoch. The piece counts against the sender until the
//! caller has delivered all results up to there. So the slowest stage or sink sets everyone's pace.

use std::collections::VecDeque;

use super::position::Position;

/// A sender ends a piece once it has buffered this much. Most epochs are smaller.
pub const PIECE_BYTES: usize = 2 << 20;
/// Whoever reads an input waits while this much of it is in flight: a worker, or the caller for each worker.
pub const INPUT_BYTES: usize = 8 << 20;
/// A subtask of a higher level waits at this much. It is less, since a job may have many levels.
pub const STAGE_BYTES: usize = 4 << 20;
/// No input is read while this many epochs for each worker are in flight. With fewer, a worker runs
/// dry while the caller or another worker waits for a core.
pub const EPOCHS_PER_WORKER: usize = 16;
/// At most this many of them hold rows that the caller has read, so that a slow sink soon holds a stream back.
pub const EPOCHS_OF_ROWS_PER_WORKER: usize = 8;

/// The pieces of one sender whose results the caller has not yet delivered.
#[derive(Default)]
pub struct InFlight {
    /// The end and the size of each.
    pieces: VecDeque<(Position, usize)>,
    bytes: usize,
}

impl InFlight {
    pub fn add(&mut self, end: Position, bytes: usize) {
        self.pieces.push_back((end, bytes));
        self.bytes += bytes;
    }

    /// The size of the pieces that are left once those whose end `is_delivered` are forgotten.
    pub fn bytes(&mut self, is_delivered: impl Fn(&Position) -> bool) -> usize {
        while let Some((_, bytes)) = self.pieces.front().filter(|(end, _)| is_delivered(end)) {
            self.bytes -= bytes;
            self.pieces.pop_front();
        }
        self.bytes
    }
}
