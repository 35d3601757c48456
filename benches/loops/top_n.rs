//! Top-N: beside a plain loop, and the cost of one change as the rows held grow.

use std::time::Instant;

use foldhash::HashMap;
use typed_table::__private::Manual;
use typed_table::prelude::*;

use crate::measure::{Bench, Digest};

const ROWS: usize = 1_000_000;
const UPDATES: usize = 50_000;

/// A partition, a score and an id.
type Row = (i64, i64, i64);

pub fn run(bench: &mut Bench) {
    over_insertions(bench);
    if !bench.wants("top-n change") {
        return;
    }
    println!("top-n change");
    let shapes =
        [("1000 keys", 1000, i64::MAX), ("one hot key", 1, i64::MAX), ("all rows tie", 1, 1)];
    for (name, keys, scores) in shapes {
        for held in [ROWS / 10, ROWS] {
            let cost = cost_of_change(held, keys, scores);
            println!("  {name:<16}{cost:8.1} ns/change, {held} rows held");
        }
    }
}

fn over_insertions(bench: &mut Bench) {
    let mut random = fastrand::Rng::with_seed(5);
    let scores: Vec<(i64, i64)> =
        (0..ROWS).map(|_| (random.i64(0..1000), random.i64(0..))).collect();
    let plain = || {
        let (mut digest, mut tops) = (Digest::default(), HashMap::<i64, Vec<i64>>::default());
        for &(game, points) in &scores {
            let top = tops.entry(game).or_default();
            if top.get(9).is_none_or(|last| points > *last) {
                top.insert(top.partition_point(|held| *held >= points), points);
                top.drain(top.len().min(10)..).for_each(|gone| digest.add("", gone));
                digest.add("", points);
            }
        }
        digest
    };
    let lent = || {
        let mut digest = Digest::default();
        let query = sql!(
            "SELECT points FROM t
             QUALIFY ROW_NUMBER() OVER (PARTITION BY game ORDER BY points DESC) <= 10",
            t(game, points): (i64, i64) = &scores,
        );
        query.for_each(|change| digest.add("", change.row.points)).run_blocking().unwrap();
        digest
    };
    bench.compare("top-n", ROWS, &[("loop", &plain), ("for_each", &lent)]);
}

/// Nanoseconds for each half of an update that gives a random row a random score.
fn cost_of_change(held: usize, keys: i64, scores: i64) -> f64 {
    let query = sql!(
        "SELECT id, ROW_NUMBER() OVER (PARTITION BY game ORDER BY points DESC) AS place FROM t
         QUALIFY place <= 10" => (i64, i64),
        t(game, points, id): Change<(i64, i64, i64)> = Vec::<Change<Row>>::new(),
    );
    let (mut graph, mut random) = (Manual::new(query).unwrap(), fastrand::Rng::with_seed(6));
    let mut apply = |kind, row: Row| drop(graph.push::<0, _>(&Change::new(kind, row)).unwrap());
    let mut table: Vec<Row> =
        (0..held as i64).map(|id| (id % keys, random.i64(0..scores), id)).collect();
    table.iter().for_each(|row| apply(ChangeKind::Insert, *row));
    let rounds = (0..10).map(|_| {
        let start = Instant::now();
        for _ in 0..UPDATES {
            let row = &mut table[random.usize(..held)];
            apply(ChangeKind::UpdateBefore, *row);
            row.1 = random.i64(0..scores);
            apply(ChangeKind::UpdateAfter, *row);
        }
        start.elapsed()
    });
    let best = rounds.min().unwrap_or_default();
    assert_eq!(graph.summary().state_entries(), held as u64);
    best.as_secs_f64() * 1e9 / (2 * UPDATES) as f64
}
