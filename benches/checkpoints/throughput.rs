//! What a checkpoint each second adds to the time of a busy job.

use std::time::{Duration, Instant};

use futures::stream;
use typed_table::prelude::*;
use typed_table::{Checkpoints, Resumable};

use crate::totals::{Purchase, directory, names, totals};

const ROUNDS: usize = 3;

pub fn measure() {
    let (names, rows, mut best) = (names(100_000), 40_000_000, [Duration::MAX; 2]);
    for _ in 0..ROUNDS {
        let directory = directory();
        let plain = run(&names, rows, None);
        let checked = run(
            &names,
            rows,
            Some(Checkpoints::new(directory.path()).interval(Duration::from_secs(1))),
        );
        assert_eq!(plain.1, checked.1);
        best = [best[0].min(plain.0), best[1].min(checked.0)];
    }
    let [plain, checked] = best;
    println!(
        "100,000 keys: {plain:.2?} without checkpoints, {checked:.2?} with one a second, {:.3}x, or {:.0?} more for a row",
        checked.div_duration_f64(plain),
        checked.saturating_sub(plain) / rows as u32
    );
}

/// Sums `rows` purchases by name. Returns the time, and a digest of the changes.
fn run(names: &[String], rows: u64, settings: Option<Checkpoints>) -> (Duration, i64) {
    // The stride is prime, so that every name comes up, and in no order that a cache would like.
    let purchase = |row: u64| {
        (
            row,
            Purchase {
                name: &names[(row * 7919 % names.len() as u64) as usize],
                price: row as i64 % 100,
            },
        )
    };
    let purchases = Resumable::new(|last: Option<u64>| {
        stream::iter((last.map_or(0, |last| last + 1)..rows).map(purchase))
    });
    let query = settings.into_iter().fold(totals!(purchases), Query::with_checkpoints);
    let (start, mut digest) = (Instant::now(), 0_i64);
    query.for_each(|change| digest = digest.wrapping_add(change.row.total)).run_blocking().unwrap();
    (start.elapsed(), digest)
}
