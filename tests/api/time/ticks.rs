//! Rows for the property tests of time, and results as plain numbers.

use std::cell::Cell;

use futures::executor::block_on_stream;
use typed_table::prelude::*;
use typed_table::{Datum, LossKind, Row};

use crate::trials::restarting;

/// The watermark's delay in milliseconds.
pub const DELAY: i64 = 20;

#[derive(Table, Clone, Copy, Debug)]
pub struct Tick {
    #[table(rowtime, delay = "20ms")]
    pub ts: i64,
    pub k: i64,
    /// Each row has a bit of its own, so a sum tells which rows are in it.
    pub b: i64,
}

/// Times that rise with some pauses, each up to `disorder` early. No two are the same if `is_unique`.
pub fn ticks(random: &mut fastrand::Rng, disorder: i64, is_unique: bool) -> Vec<Tick> {
    let (mut now, mut rows) = (random.i64(-200..0), Vec::<Tick>::new());
    for bit in 0..random.u32(0..60) {
        now += if random.u8(..15) == 0 { random.i64(0..150) } else { random.i64(0..8) };
        let ts = now - random.i64(0..=disorder);
        if !is_unique || rows.iter().all(|row| row.ts != ts) {
            rows.push(Tick { ts, k: random.i64(0..3), b: 1 << bit });
        }
    }
    rows
}

pub fn punctual(random: &mut fastrand::Rng) -> Vec<Tick> {
    ticks(random, DELAY - 1, false)
}

pub fn unpunctual(random: &mut fastrand::Rng) -> Vec<Tick> {
    ticks(random, DELAY * 6, false)
}

pub fn bits<'a>(rows: impl IntoIterator<Item = &'a Tick>) -> i64 {
    rows.into_iter().map(|row| row.b).sum()
}

/// The numbers of workers that a test runs on.
pub const WORKERS: &[usize] = if cfg!(feature = "parallel") { &[1, 3] } else { &[1] };

#[cfg_attr(not(feature = "parallel"), expect(unused_variables))]
pub fn on_workers<P: Plan>(query: Query<P>, workers: usize) -> Query<P> {
    #[cfg(feature = "parallel")]
    let query = query.with_parallelism(workers);
    query
}

/// Each row with the watermark that it meets.
pub fn with_watermarks(rows: &[Tick]) -> impl Iterator<Item = (&Tick, i64)> {
    rows.iter().scan(i64::MIN, |watermark, row| {
        Some((row, std::mem::replace(watermark, (*watermark).max(row.ts - DELAY))))
    })
}

#[derive(Debug)]
pub struct Outcome {
    /// In the order of their emission. A time is its milliseconds, and NULL is 0.
    pub rows: Vec<Vec<i64>>,
    /// The bits of the rows in the stream of late ones.
    pub late: i64,
    pub partly_late: u64,
}

impl Outcome {
    pub fn of<P: Plan + AppendOnly>(query: Query<P>) -> Self {
        let query = Cell::new(Some(query));
        Self::tried(|| query.take().unwrap())
    }

    /// That of all runs of a query, under the current trial.
    pub fn tried<P: Plan + AppendOnly>(query: impl Fn() -> Query<P>) -> Self {
        let (mut rows, mut late) = (Vec::new(), Vec::new());
        let summary = restarting(query, |mut query| {
            let late_rows = block_on_stream(query.late_rows());
            let mut stream = block_on_stream(query.dynamic().rows());
            rows.extend(stream.by_ref().map(|row| numbers(&row.unwrap())));
            late.extend(late_rows.map(|late| late.row()["b"].as_i64().unwrap()));
            stream.summary()
        });
        assert_eq!(summary.late_rows(), late.len() as u64);
        let partly = summary.losses().iter().filter(|loss| loss.kind() == LossKind::PartlyLate);
        Self {
            rows,
            late: late.into_iter().fold(0, |all, b| all | b),
            partly_late: partly.map(|loss| loss.rows()).sum(),
        }
    }

    /// The rows, in any order, are these.
    #[track_caller]
    pub fn has(&self, expected: impl IntoIterator<Item = Vec<i64>>) -> &Self {
        let (mut rows, mut expected) = (self.rows.clone(), Vec::from_iter(expected));
        rows.sort();
        expected.sort();
        assert_eq!(rows, expected);
        self
    }

    #[track_caller]
    pub fn is_on_time(&self) {
        assert_eq!((self.late, self.partly_late), (0, 0));
    }

    /// The bits in this column of any row.
    pub fn used(&self, column: usize) -> i64 {
        self.rows.iter().fold(0, |all, row| all | row[column])
    }

    /// Each row of the input is in this column of the result, or else is reported late.
    #[track_caller]
    pub fn accounts_for(&self, input: &[Tick], column: usize) -> &Self {
        assert_eq!(
            (self.used(column) | self.late, self.used(column) & self.late),
            (bits(input), 0)
        );
        self
    }
}

pub fn numbers(row: &Row) -> Vec<i64> {
    let number = |datum: &Datum| match datum {
        Datum::Timestamp(time) => time.epoch_millis(),
        Datum::TimestampLtz(time) => time.epoch_millis(),
        Datum::Null => 0,
        other => other.as_i64().unwrap(),
    };
    row.values().iter().map(number).collect()
}
