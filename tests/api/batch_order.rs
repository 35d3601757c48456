//! `ORDER BY` and `OVER` in batch mode, each against a naive computation.

use std::cmp::Reverse;

use fastrand::Rng;
use typed_table::prelude::*;

use crate::changes::maybe;
use crate::support::rows;
use crate::trials::{for_trials, tried_batch};

/// Its position in the input, a partition, a sort key and a value.
type Row = (i32, i32, Option<i32>, Option<i32>);

fn table(random: &mut Rng, most: i32) -> Vec<Row> {
    (0..random.i32(0..most))
        .map(|id| (id, random.i32(0..2), maybe(random, 30), maybe(random, 99)))
        .collect()
}

/// The row's partition in ascending order, and its position there.
fn partition(table: &[Row], row: &Row) -> (Vec<Row>, usize) {
    let mut rows: Vec<Row> = table.iter().filter(|other| other.1 == row.1).copied().collect();
    rows.sort_by_key(|row| row.2);
    let position = rows.iter().position(|other| other == row).unwrap();
    (rows, position)
}

#[test]
fn a_sort_is_stable_and_a_limit_is_a_slice_of_it() {
    for_trials(|random| {
        let (table, skipped, shown) =
            (table(random, 150), random.usize(0..50), random.usize(0..90));
        let mut sorted = table.clone();
        sorted.sort_by_key(|row| (Reverse(row.1), row.2.is_none(), row.2));
        let expected: Vec<(i32,)> = sorted.iter().map(|row| (row.0,)).collect();
        let whole = || {
            sql!(
                "SELECT id FROM t ORDER BY k DESC, s NULLS LAST" => (i32,),
                t(id, k, s, v): (i32, i32, Option<i32>, Option<i32>) = &table, batch,
            )
        };
        assert_eq!(tried_batch!(whole, 0 => table), expected);
        let slice = || {
            sql!(
                "SELECT id FROM t ORDER BY -k, -s DESC LIMIT :shown OFFSET :skipped" => (i32,),
                t(id, k, s, v): (i32, i32, Option<i32>, Option<i32>) = &table, batch,
                shown: i64 = shown as i64, skipped: i64 = skipped as i64,
            )
        };
        assert_eq!(
            tried_batch!(slice, 0 => table),
            expected.into_iter().skip(skipped).take(shown).collect::<Vec<_>>()
        );
    });
}

#[test]
fn ranks_tiles_and_neighbours() {
    for_trials(|random| {
        let (table, tiles) = (table(random, 30), random.usize(1..9));
        let query = || {
            sql!(
                "SELECT ROW_NUMBER() OVER w, RANK() OVER w, DENSE_RANK() OVER w, PERCENT_RANK() OVER w,
               CUME_DIST() OVER w, NTILE(:tiles) OVER w, LAG(v, 2) OVER w, LEAD(v, k + 1, id) OVER w
             FROM t WINDOW w AS (PARTITION BY k ORDER BY s) ORDER BY id"
                    => (i64, i64, i64, f64, f64, i64, Option<i32>, Option<i32>),
                t(id, k, s, v): (i32, i32, Option<i32>, Option<i32>) = &table, batch,
                tiles: i64 = tiles as i64,
            )
        };
        let expected = table.iter().map(|row| {
            let (rows, at) = partition(&table, row);
            let mut before: Vec<_> =
                rows.iter().map(|other| other.2).filter(|s| *s < row.2).collect();
            let (lower, through) =
                (before.len(), rows.iter().filter(|other| other.2 <= row.2).count());
            before.dedup();
            let mut dealt: Vec<usize> = (0..rows.len()).map(|card| card % tiles + 1).collect();
            dealt.sort();
            (
                at as i64 + 1,
                lower as i64 + 1,
                before.len() as i64 + 1,
                if lower == 0 { 0.0 } else { lower as f64 / (rows.len() - 1) as f64 },
                through as f64 / rows.len() as f64,
                dealt[at] as i64,
                at.checked_sub(2).and_then(|at| rows[at].3),
                rows.get(at + 1 + row.1 as usize).map_or(Some(row.0), |other| other.3),
            )
        });
        assert_eq!(tried_batch!(query, 0 => table), expected.collect::<Vec<_>>());
    });
}

#[test]
fn frames_of_any_length_slide() {
    for_trials(|random| {
        let table = table(random, 200);
        let query = || {
            sql!(
                "SELECT SUM(v) OVER (w ROWS BETWEEN 30 PRECEDING AND 10 FOLLOWING),
               FIRST_VALUE(v) OVER (w ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING),
               LAST_VALUE(v) OVER (w ROWS BETWEEN 40 PRECEDING AND 3 PRECEDING),
               MIN(v) OVER (w ROWS 2 PRECEDING),
               MAX(v) OVER w,
               SUM(v) OVER (w RANGE BETWEEN 12 PRECEDING AND 4 FOLLOWING),
               SUM(v) OVER (PARTITION BY k ORDER BY s DESC RANGE BETWEEN 1 FOLLOWING AND 2.5 FOLLOWING)
             FROM t WINDOW w AS (PARTITION BY k ORDER BY s) ORDER BY id"
                    => (Option<i32>, Option<i32>, Option<i32>, Option<i32>, Option<i32>, Option<i32>, Option<i32>),
                t(id, k, s, v): (i32, i32, Option<i32>, Option<i32>) = &table, batch,
            )
        };
        let expected = table.iter().map(|row| {
            let (rows, at) = partition(&table, row);
            let by_rows = |start: i32, end: i32| {
                let numbered = rows.iter().zip(-(at as i32)..);
                numbered
                    .filter(move |(_, ahead)| (start..=end).contains(ahead))
                    .filter_map(|(other, _)| other.3)
            };
            let by_value = |start: i32, end: i32| {
                let is_near = move |other: &&Row| match (other.2, row.2) {
                    (Some(other), Some(own)) => (start..=end).contains(&(other - own)),
                    (other, own) => other == own && (start..=end).contains(&0),
                };
                rows.iter().filter(is_near).filter_map(|other| other.3).reduce(|a, b| a + b)
            };
            (
                by_rows(-30, 10).reduce(|a, b| a + b),
                by_rows(2, i32::MAX).next(),
                by_rows(-40, -3).last(),
                by_rows(-2, 0).min(),
                rows.iter().filter(|other| other.2 <= row.2).filter_map(|other| other.3).max(),
                by_value(-12, 4),
                by_value(-2, -1),
            )
        });
        assert_eq!(tried_batch!(query, 0 => table), expected.collect::<Vec<_>>());
    });
}

#[test]
fn a_batch_heeds_each_rows_own_bound_and_can_keep_the_last_row() {
    let table = [(1, 1), (2, 3), (3, 2), (4, 9)];
    let bounded = sql!(
        "SELECT id FROM t QUALIFY ROW_NUMBER() OVER (ORDER BY id) <= most" => (i32,),
        t(id, most): (i32, i32) = table, batch,
    );
    assert_eq!(rows(bounded), [(1,), (2,), (4,)]);
    let last = sql!(
        "SELECT id FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY id % 2 ORDER BY PROCTIME() DESC) = 1" => (i32,),
        t(id, most): (i32, i32) = table, batch,
    );
    assert_eq!(rows(last), [(4,), (3,)]);
}

#[test]
fn a_random_value_is_sorted_as_it_is_shown() {
    let query = sql!("SELECT RAND() AS a, RAND() AS b FROM t ORDER BY b" => (f64, f64), t: (i32,) = [(0,); 50], batch);
    assert!(rows(query).is_sorted_by_key(|row| row.1));
}
