//! `GROUP BY` without a window, against a naive computation.

use std::collections::BTreeMap;

use typed_table::prelude::*;

use crate::trials::{for_trials, stopping, tried};

#[derive(Table, Clone)]
struct Reading {
    sensor: i32,
    level: Option<i32>,
}

#[derive(Table, Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Figures {
    key: i64,
    n: i64,
    known: i64,
    total: Option<i32>,
    low: Option<i32>,
    high: Option<i32>,
    mean: Option<i32>,
}

fn figures(rows: impl IntoIterator<Item = (i64, Option<i32>)>) -> Vec<Figures> {
    let mut groups = BTreeMap::<i64, Vec<Option<i32>>>::new();
    rows.into_iter().for_each(|(key, level)| groups.entry(key).or_default().push(level));
    let of_group = |(key, levels): (i64, Vec<Option<i32>>)| {
        let known = || levels.iter().flatten().copied();
        let total = known().reduce(|sum, level| sum + level);
        let (n, count) = (levels.len() as i64, known().count() as i32);
        Figures {
            key,
            n,
            known: count.into(),
            total,
            low: known().min(),
            high: known().max(),
            mean: total.map(|t| t / count),
        }
    };
    groups.into_iter().map(of_group).collect()
}

/// The table that the changes add up to. A row can be retracted only if it is there.
fn folded<P: Plan<Row = Figures>>(query: impl Fn() -> Query<P>) -> Vec<Figures> {
    let mut table = Vec::new();
    for Change { kind, row } in tried(query).0 {
        if kind.is_retraction() {
            table.remove(table.iter().position(|held| *held == row).expect("an emitted row"));
        } else {
            table.push(row);
        }
    }
    table.sort();
    table
}

fn readings(random: &mut fastrand::Rng) -> Vec<Reading> {
    let count = random.usize(0..40);
    let reading = |_| Reading {
        sensor: random.i32(0..8),
        level: Some(random.i32(-9..10)).filter(|_| random.u8(0..4) > 0),
    };
    (0..count).map(reading).collect()
}

#[test]
fn over_insertions() {
    for_trials(|random| {
        let input = readings(random);
        let query = || {
            sql!(
                "SELECT sensor % 3 AS key, COUNT(*) AS n, COUNT(level) AS known, SUM(level) AS total,
                    MIN(level) AS low, MAX(level) AS high, AVG(level) AS mean
             FROM readings GROUP BY sensor % 3" => Figures,
                readings: Reading = stopping(&input),
            )
        };
        assert_eq!(
            folded(query),
            figures(input.iter().map(|row| ((row.sensor % 3).into(), row.level)))
        );
    });
}

#[test]
fn over_the_updates_of_another() {
    for_trials(|random| {
        let input = readings(random);
        let query = || {
            sql!(
                "SELECT key, COUNT(*) AS n, COUNT(level) AS known, SUM(level) AS total,
                    MIN(level) AS low, MAX(level) AS high, AVG(level) AS mean
             FROM (SELECT COUNT(*) AS key, SUM(level) AS level FROM readings GROUP BY sensor)
             GROUP BY key" => Figures,
                readings: Reading = stopping(&input),
            )
        };
        let inner = figures(input.iter().map(|row| (row.sensor.into(), row.level)));
        assert_eq!(folded(query), figures(inner.iter().map(|group| (group.n, group.total))));
    });
}

#[test]
fn a_grand_total_in_batch_mode_is_there_without_rows() {
    let report = |rows: &[(&str, Option<i32>)], hidden: &str| {
        let query = sql!(
            "SELECT item, COUNT(*), SUM(n) FROM t GROUP BY ROLLUP (item) HAVING COALESCE(item, 'all') <> :hidden",
            t(item, n): (&str, Option<i32>) = rows,
            hidden: &str = hidden,
            batch,
        );
        #[cfg(feature = "parallel")]
        let query = query.with_parallelism(2);
        crate::support::printed(query)
    };
    assert_eq!(report(&[], "tea"), ["+I[null, 0, null]"]);
    assert_eq!(report(&[("tea", Some(3))], "tea"), ["+I[null, 1, 3]"]);
    assert!(report(&[], "all").is_empty());

    let never_null = sql!(
        "SELECT item, SUM(n) FROM t GROUP BY ROLLUP (item)",
        t(item, n): (&str, i32) = Vec::<(&str, i32)>::new(),
        batch,
    );
    assert!(crate::support::printed(never_null).is_empty());
}
