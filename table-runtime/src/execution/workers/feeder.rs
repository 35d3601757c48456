//! Sends the caller's epochs into the dataflow, as fast as their results are delivered.
//!
//! The caller cannot wait for room in the middle of a row, since it also delivers the results. So the
//! pieces that a row fills are spilled, and sent once the row has ended.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::backpressure::{INPUT_BYTES, InFlight};
use super::dataflow::Dataflow;
use super::exchanges::Downstream;
use super::packet::{Packet, Payload, Piece};
use super::position::Position;
use crate::Result;
use crate::flow::lock;
use crate::flow::spill::Spill;

/// The full pieces of one epoch, each with the stamp of its last message.
#[derive(Default)]
struct FullPieces {
    /// The first full piece ends the epoch, so there are more only if one row has filled them.
    first: Option<(Piece, Vec<u64>)>,
    rest: Spill,
}

/// Where the caller's graph leaves the full pieces of the open epoch.
#[derive(Default)]
pub struct Overflow {
    has_pieces: AtomicBool,
    pieces: Mutex<FullPieces>,
}

impl Overflow {
    #[inline(always)]
    pub fn has_pieces(&self) -> bool {
        self.has_pieces.load(Relaxed)
    }

    pub fn downstream(self: Arc<Self>) -> Downstream {
        Box::new(move |piece, last_stamp| {
            if self.has_pieces.swap(true, Relaxed) {
                return lock(&self.pieces).rest.push(&(piece, last_stamp));
            }
            lock(&self.pieces).first = Some((piece, last_stamp));
            Ok(())
        })
    }
}

pub struct Feeder {
    caller_level: usize,
    limit: usize,
    /// The epochs that wait for room, each with its last piece apart.
    waiting: VecDeque<(FullPieces, Piece)>,
    position: Position,
    in_flight: InFlight,
}

impl Feeder {
    pub fn new(caller_level: usize, workers: usize) -> Self {
        let (waiting, position, in_flight) = Default::default();
        Self { caller_level, limit: INPUT_BYTES * workers, waiting, position, in_flight }
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Queues the epoch that ends with `last`.
    pub fn push(&mut self, overflow: &Overflow, last: Piece) {
        overflow.has_pieces.store(false, Relaxed);
        self.waiting.push_back((std::mem::take(&mut *lock(&overflow.pieces)), last));
    }

    /// Sends as much as there is room for, now that the results are `delivered` that far.
    pub fn feed(&mut self, dataflow: &Dataflow, delivered: &Position) -> Result<()> {
        while self.in_flight.bytes(|end| end <= delivered) < self.limit
            && let Some((mut piece, end)) = self.next_piece()?
        {
            piece.packets.push(Packet::new(0, self.caller_level, Payload::Marker));
            dataflow.send(piece.packets, end.clone());
            self.in_flight.add(end.clone(), piece.bytes);
            self.position = end;
        }
        Ok(())
    }

    fn next_piece(&mut self) -> Result<Option<(Piece, Position)>> {
        let Some((FullPieces { first, rest }, _)) = self.waiting.front_mut() else {
            return Ok(None);
        };
        let full = if first.is_some() { first.take() } else { rest.pop()? };
        if let Some((piece, last_stamp)) = full {
            return Ok(Some((piece, self.position.after(&last_stamp))));
        }
        Ok(self.waiting.pop_front().map(|(_, last)| (last, Position::end_of(self.position.epoch))))
    }
}
