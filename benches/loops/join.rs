//! Equi-joins: beside a plain loop, and the cost of one change as the rows held grow.

use std::time::Instant;

use foldhash::HashMap;
use typed_table::__private::Manual;
use typed_table::prelude::*;

use crate::measure::{Bench, Digest};

const ROWS: usize = 1_000_000;
const UPDATES: usize = 100_000;

type Row = (i64, i64);

pub fn run(bench: &mut Bench) {
    enrich(bench);
    if bench.wants("join change") {
        println!("join change");
        for (name, keys) in [("distinct keys", i64::MAX), ("one hot key", 1)] {
            for held in [ROWS / 10, ROWS] {
                println!(
                    "  {name:<16}{:8.1} ns/change, {held} rows held",
                    cost_of_change(held, keys)
                );
            }
        }
    }
}

/// Many orders meet few customers.
fn enrich(bench: &mut Bench) {
    let mut random = fastrand::Rng::with_seed(3);
    let customers: Vec<(i64, String)> =
        (0..1000).map(|id| (id, format!("customer {id}"))).collect();
    let orders: Vec<Row> = (0..ROWS).map(|_| (random.i64(0..1000), random.i64(1..100))).collect();
    let plain = || {
        let (mut digest, mut names) = (Digest::default(), HashMap::<i64, Vec<String>>::default());
        customers.iter().for_each(|(id, name)| names.entry(*id).or_default().push(name.clone()));
        for (customer, amount) in &orders {
            names.get(customer).into_iter().flatten().for_each(|name| digest.add(name, *amount));
        }
        digest
    };
    let lent = || {
        let mut digest = Digest::default();
        let query = sql!(
            "SELECT name, amount FROM orders JOIN customers ON customer = id",
            orders(customer, amount): (i64, i64) = &orders,
            customers(id, name): (i64, String) = &customers,
        );
        query
            .for_each(|change| digest.add(change.row.name, change.row.amount))
            .run_blocking()
            .unwrap();
        digest
    };
    bench.compare("join", ROWS, &[("loop", &plain), ("for_each", &lent)]);
}

/// Nanoseconds for each half of an update to a random left row, which has one match.
fn cost_of_change(held: usize, keys: i64) -> f64 {
    let query = sql!(
        "SELECT l.v, r.v FROM l JOIN r ON l.k = r.k" => (i64, i64),
        l(k, v): Change<(i64, i64)> = Vec::<Change<Row>>::new(),
        r(k, v): Change<(i64, i64)> = Vec::<Change<Row>>::new(),
    );
    let mut graph = Manual::new(query).unwrap();
    let mut rows: Vec<Row> = (0..held as i64).map(|at| (at % keys, at)).collect();
    for key in 0..keys.min(held as i64) {
        graph.push::<1, _>(&Change::new(ChangeKind::Insert, (key, 0))).unwrap();
    }
    let mut push = |kind, row: Row| {
        assert_eq!(graph.push::<0, _>(&Change::new(kind, row)).unwrap().len(), 1);
    };
    rows.iter().for_each(|row| push(ChangeKind::Insert, *row));

    let mut random = fastrand::Rng::with_seed(4);
    let mut round = || {
        let start = Instant::now();
        for _ in 0..UPDATES {
            let row = &mut rows[random.usize(..held)];
            push(ChangeKind::UpdateBefore, *row);
            row.1 += held as i64;
            push(ChangeKind::UpdateAfter, *row);
        }
        start.elapsed().as_secs_f64() * 1e9 / (2 * UPDATES) as f64
    };
    (0..10).map(|_| round()).fold(f64::MAX, f64::min)
}
