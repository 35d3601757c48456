//! One table's part of the log.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use super::{EVENT_TIMES, Mover, Subject, WatermarkLog};
use crate::flow::Watermark;
use crate::{LossKind, Summary};

/// The handle through which the operator that makes a table's watermarks uses the log.
pub struct Logbook {
    pub(super) log: WatermarkLog,
    pub(super) table: Arc<Table>,
    /// The table's number in the log. A table that is scanned twice has two operators, which see
    /// the same rows, so only the first has a number and speaks for it.
    pub(super) number: Option<usize>,
}

pub(super) struct Table {
    pub name: &'static str,
    /// The name of the event time.
    pub column: &'static str,
    /// How many milliseconds a row may be ahead of the system's clock.
    pub tolerance: i64,
    /// The watermark and what has set it. They change with nearly every row, so they are behind no lock.
    last_move: [AtomicI64; 3],
}

impl Table {
    pub fn new(name: &'static str, column: &'static str, tolerance: i64) -> Self {
        let table = Self { name, column, tolerance, last_move: Default::default() };
        table.note_move(Watermark::START, Mover::Checkpoint);
        table
    }

    #[inline(always)]
    pub fn note_move(&self, watermark: Watermark, mover: Mover) {
        let (kind, time) = mover.to_words();
        self.last_move[0].store(watermark.to_bits(), Relaxed);
        self.last_move[1].store(kind, Relaxed);
        self.last_move[2].store(time, Relaxed);
    }

    pub fn last_move(&self) -> (Watermark, Mover) {
        let [watermark, kind, time] = self.last_move.each_ref().map(|word| word.load(Relaxed));
        (Watermark::from_bits(watermark), Mover::from_words((kind, time)))
    }
}

impl Logbook {
    pub(crate) fn column(&self) -> &'static str {
        self.table.column
    }

    /// The latest event time that may move the watermark now. It reads the clock.
    pub(crate) fn horizon(&self) -> i64 {
        self.log.horizon(&self.table).min(EVENT_TIMES.end - 1)
    }

    pub(crate) fn read_clock(&self) -> i64 {
        self.log.clock.read_clock()
    }

    #[inline(always)]
    pub(crate) fn note_move(&self, watermark: Watermark, mover: Mover) {
        self.table.note_move(watermark, mover);
    }

    pub(crate) fn mover(&self) -> Mover {
        self.table.last_move().1
    }

    /// `mover` is beyond the horizon, and so has not moved the watermark.
    pub(crate) fn note_future(&self, mover: Mover) {
        if let Some(table) = self.number {
            self.log.note(Subject::Future(table), 1, Some(mover));
        }
    }

    pub(crate) fn report(&self, future_rows: u64, summary: &mut Summary) {
        if self.number.is_some() {
            let place = format_args!("the table `{}`", self.table.name);
            summary.add_loss(LossKind::Future, place, future_rows);
        }
    }
}
