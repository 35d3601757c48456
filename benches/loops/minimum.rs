//! The cost of one change to a `MIN` that takes retractions, as the rows that it holds grow tenfold.

use std::cell::RefCell;

use typed_table::__private::Manual;
use typed_table::prelude::*;

use crate::measure::{Bench, Digest};

const CHANGES: usize = 200_000;

pub fn run(bench: &mut Bench) {
    for (name, keys) in [("retracting min, 1,000 keys", 1000), ("retracting min, one hot key", 1)] {
        if bench.wants(name) {
            let (small, large) = (churn(100_000, keys), churn(1_000_000, keys));
            bench.compare(name, CHANGES, &[("100,000 rows", &small), ("1,000,000 rows", &large)]);
        }
    }
}

/// Fills a query with rows. Each run then deletes rows and puts them back: in turn a group's least
/// value, and any other.
fn churn(rows: i64, keys: i64) -> impl Fn() -> Digest {
    let query = sql!(
        "SELECT k, MIN(v) FROM t GROUP BY k" => (i64, i64),
        t(k, v): Change<(i64, i64)> = Vec::<Change<(i64, i64)>>::new(),
    );
    let graph = RefCell::new(Manual::new(query).unwrap());
    let push = move |kind, value: i64| {
        graph.borrow_mut().push::<0, _>(&Change::new(kind, (value % keys, value))).unwrap()
    };
    let mut values: Vec<i64> = (0..rows).collect();
    fastrand::Rng::with_seed(3).shuffle(&mut values);
    values.into_iter().for_each(|value| drop(push(ChangeKind::Insert, value)));
    move || {
        let (mut digest, mut random) = (Digest::default(), fastrand::Rng::with_seed(4));
        for turn in 0..CHANGES / 2 {
            let value = random.i64(if turn % 2 == 0 { 0..keys } else { keys..rows });
            for kind in [ChangeKind::Delete, ChangeKind::Insert] {
                digest.add("", push(kind, value).len() as i64);
            }
        }
        digest
    }
}
