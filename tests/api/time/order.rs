//! `OVER`, `ORDER BY` and deduplication on a stream.

use std::collections::BTreeMap;

use futures::executor::block_on_stream;
use typed_table::prelude::*;

use super::ticks::*;
use crate::trials::{for_trials, stopping, tried};

/// The rows of the key of `row`, by their time and then their arrival.
fn partition(input: &[Tick], row: &Tick) -> Vec<Tick> {
    let mut rows: Vec<Tick> = input.iter().filter(|other| other.k == row.k).copied().collect();
    rows.sort_by_key(|row| row.ts);
    rows
}

/// The rows of its partition up to this one.
fn up_to(input: &[Tick], row: &Tick) -> Vec<Tick> {
    partition(input, row)
        .into_iter()
        .filter(|other| (other.ts, other.b) <= (row.ts, row.b))
        .collect()
}

/// The query selects `b` and then what `$results` gives for a row among the rows that are used.
macro_rules! check_over {
    ($sql:literal, $results:expr) => {
        for_trials(|random| {
            let query = |input: &[Tick]| Outcome::tried(|| sql!($sql, t: Tick = stopping(input)));
            let results: fn(&[Tick], &Tick) -> Vec<i64> = $results;
            let input = punctual(random);
            let outcome = query(&input);
            outcome.has(input.iter().map(|row| [vec![row.b], results(&input, row)].concat())).is_on_time();
            let time = |b: i64| input.iter().find(|row| row.b == b).unwrap().ts;
            assert!(outcome.rows.is_sorted_by_key(|row| time(row[0])));

            let input = unpunctual(random);
            query(&input).accounts_for(&input, 0);
        })
    };
}

#[test]
fn over_all_earlier_rows() {
    check_over!(
        "SELECT b, SUM(b) OVER (PARTITION BY k ORDER BY ts ROWS UNBOUNDED PRECEDING),
                ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts) FROM t",
        |input, row| vec![bits(&up_to(input, row)), up_to(input, row).len() as i64]
    );
}

#[test]
fn over_some_earlier_rows() {
    check_over!(
        "SELECT b, SUM(b) OVER w, MIN(b) OVER w FROM t WINDOW w AS (PARTITION BY k ORDER BY ts ROWS 3 PRECEDING)",
        |input, row| {
            let frame = || up_to(input, row).into_iter().rev().take(4).map(|row| row.b);
            vec![frame().sum(), frame().min().unwrap()]
        }
    );
}

#[test]
fn over_all_earlier_times() {
    check_over!(
        "SELECT b, SUM(b) OVER w, RANK() OVER w, DENSE_RANK() OVER w, LAG(b, 2, -1) OVER w
         FROM t WINDOW w AS (PARTITION BY k ORDER BY ts)",
        |input, row| {
            let frame: Vec<Tick> =
                partition(input, row).into_iter().filter(|other| other.ts <= row.ts).collect();
            let rank = frame.iter().filter(|other| other.ts < row.ts).count() + 1;
            let dense = frame.chunk_by(|a, b| a.ts == b.ts).count();
            vec![
                bits(&frame),
                rank as i64,
                dense as i64,
                up_to(input, row).iter().nth_back(2).map_or(-1, |row| row.b),
            ]
        }
    );
}

#[test]
fn over_some_earlier_times() {
    check_over!(
        "SELECT b, SUM(b) OVER (PARTITION BY k ORDER BY ts RANGE INTERVAL '0.015' SECOND PRECEDING) FROM t",
        |input, row| vec![bits(
            partition(input, row).iter().filter(|other| (row.ts - 15..=row.ts).contains(&other.ts))
        )]
    );
}

#[test]
fn a_row_whose_range_reaches_forgotten_rows_is_partly_late() {
    let after = |last: (i64, i64)| {
        let rows = [(8000, 0), (10_000, 0), (30_000, 1), last].into_iter().zip([1, 2, 4, 8]);
        let outcome = Outcome::of(sql!(
            "SELECT SUM(b) OVER (PARTITION BY k ORDER BY ts RANGE INTERVAL '5' SECOND PRECEDING) FROM t",
            t: Tick = rows.map(|((ts, k), b)| Tick { ts, k, b }),
        ));
        (outcome.has([1, 3, 4, 8].map(|sum| vec![sum])).late, outcome.partly_late)
    };
    assert_eq!([(9000, 0), (15_000, 0), (15_001, 0)].map(after), [(0, 1), (0, 1), (0, 0)]);
}

#[test]
fn a_stream_is_sorted_by_its_time() {
    for_trials(|random| {
        for mut input in [punctual(random), unpunctual(random)] {
            let outcome = Outcome::tried(
                || sql!("SELECT b FROM t ORDER BY ts, k DESC", t: Tick = stopping(&input)),
            );
            let behind = with_watermarks(&input).filter(|(row, watermark)| row.ts <= *watermark);
            assert_eq!(outcome.accounts_for(&input, 0).late & !bits(behind.map(|(row, _)| row)), 0);
            input.retain(|row| outcome.late & row.b == 0);
            input.sort_by_key(|row| (row.ts, -row.k));
            assert_eq!(outcome.rows.concat(), input.iter().map(|row| row.b).collect::<Vec<_>>());
        }
    });
}

#[test]
fn the_first_row_of_each_key_by_its_time() {
    for_trials(|random| {
        for input in [punctual(random), unpunctual(random)] {
            let query = || {
                sql!(
                    "SELECT b FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k, MOD(b, 7) ORDER BY ts) = 1",
                    t: Tick = stopping(&input),
                )
            };
            let (late, used): (Vec<_>, Vec<_>) =
                with_watermarks(&input).partition(|(row, watermark)| row.ts < *watermark);
            let mut first: Vec<&Tick> = used.into_iter().map(|(row, _)| row).collect();
            first.sort_by_key(|row| (row.k, row.b % 7, row.ts));
            first.dedup_by_key(|row| (row.k, row.b % 7));
            let outcome = Outcome::tried(query);
            assert_eq!(
                outcome.has(first.iter().map(|row| vec![row.b])).late,
                bits(late.into_iter().map(|(row, _)| row))
            );
        }
    });
}

#[test]
fn a_row_that_is_late_after_waiting_is_given_as_it_then_is() {
    // The second row is behind the watermark, and leaves its `OVER` when the third moves that on.
    let input = [(5000, 1), (100, 2), (9000, 4)].map(|(ts, b)| Tick { ts, k: 0, b });
    let mut query = sql!(
        "WITH counted AS (SELECT *, COUNT(*) OVER (ORDER BY ts ROWS 1 PRECEDING) AS n FROM t)
         SELECT SUM(b) FROM counted WHERE n > 0 GROUP BY TUMBLE(ts, INTERVAL '1' SECOND)",
        t: Tick = input,
    );
    let late = block_on_stream(query.late_rows());
    assert_eq!(Outcome::of(query).rows, [[1], [4]]);
    let [late] = &late.collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!((late.row()["b"].as_i64(), late.position()), (Some(2), None));
    assert!(
        late.table().starts_with("the `OVER` at ") && late.operator().starts_with("the window at "),
        "{late:?}"
    );
}

#[test]
fn over_a_plain_value_follows_every_change() {
    for_trials(|random| {
        let (mut changes, mut left) = (Vec::new(), Vec::new());
        for Tick { k, b, .. } in punctual(random) {
            left.push((k, random.i64(0..9), b));
            changes.push(Change::new(ChangeKind::Insert, left[left.len() - 1]));
            if random.u8(..3) == 0 {
                changes
                    .push(Change::new(ChangeKind::Delete, left.remove(random.usize(..left.len()))));
            }
        }
        let query = || {
            sql!(
                "SELECT b, SUM(b) OVER (PARTITION BY k ORDER BY v) FROM t" => (i64, i64),
                t(k, v, b): Change<(i64, i64, i64)> = stopping(&changes),
            )
        };
        let mut sums = BTreeMap::new();
        for Change { kind, row: (b, sum) } in tried(query).0 {
            match kind.is_retraction() {
                true => assert_eq!(sums.remove(&b), Some(sum)),
                false => assert_eq!(sums.insert(b, sum), None),
            }
        }
        let sum = |k, v| left.iter().filter(|row| row.0 == k && row.1 <= v).map(|row| row.2).sum();
        assert_eq!(sums, left.iter().map(|&(k, v, b)| (b, sum(k, v))).collect());
    });
}
