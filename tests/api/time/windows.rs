//! Hopping, cumulating and session windows, each against a naive account of them.

use std::collections::{BTreeMap, BTreeSet};

use typed_table::prelude::*;
use typed_table::{Aggregate, LossKind, aggregate};

use super::ticks::*;
use crate::support::{at, printed, run};
use crate::trials::{for_trials, stopping};

type Bounds = (i64, i64);

pub fn hops(slide: i64, size: i64, offset: i64) -> impl Fn(i64) -> Vec<Bounds> {
    move |ts| {
        let starts = (ts - size + 1..=ts).filter(|start| (start - offset).rem_euclid(slide) == 0);
        starts.map(|start| (start, start + size)).collect()
    }
}

fn steps(ts: i64) -> Vec<Bounds> {
    let start = (ts - 3).div_euclid(60) * 60 + 3;
    (1..=6).map(|step| (start, start + step * 10)).filter(|(_, end)| *end > ts).collect()
}

/// The rows of each window and key, without those that came after it had closed.
pub fn groups(
    input: &[Tick],
    windows: impl Fn(i64) -> Vec<Bounds>,
) -> BTreeMap<(Bounds, i64), Vec<Tick>> {
    let mut groups = BTreeMap::<_, Vec<Tick>>::new();
    for (row, watermark) in with_watermarks(input) {
        for window in windows(row.ts).into_iter().filter(|(_, end)| end - 1 > watermark) {
            groups.entry((window, row.k)).or_default().push(*row);
        }
    }
    groups
}

fn sums(groups: BTreeMap<(Bounds, i64), Vec<Tick>>) -> impl Iterator<Item = Vec<i64>> {
    groups.into_iter().map(|(((start, end), k), rows)| vec![start, end, k, bits(&rows)])
}

/// A sum that has no `merge`.
#[derive(Default, Clone)]
struct Total(i64);

#[aggregate]
impl Aggregate<i64> for Total {
    type Output = i64;

    fn add(&mut self, value: i64) {
        self.0 += value;
    }

    fn result(&self) -> i64 {
        self.0
    }

    fn save(&self) -> Option<Vec<u8>> {
        Some(self.0.to_le_bytes().into())
    }

    fn restore(bytes: &[u8]) -> Option<Self> {
        Some(Self(i64::from_le_bytes(bytes.try_into().ok()?)))
    }
}

/// Checks a sum over aligned windows, on rows within the delay and on rows far beyond it.
macro_rules! check_sums {
    ($windows:expr, $sql:literal) => {{
        let mut late = 0;
        for_trials(|random| {
            let query = |input: &[Tick]| Outcome::tried(|| sql!($sql, t: Tick = stopping(input)));
            let input = punctual(random);
            query(&input).has(sums(groups(&input, $windows))).is_on_time();

            let input = unpunctual(random);
            let outcome = query(&input);
            outcome.has(sums(groups(&input, $windows))).accounts_for(&input, 3);
            assert!(outcome.rows.is_sorted_by_key(|row| row[1]));
            let missed = with_watermarks(&input).filter(|(row, watermark)| {
                outcome.late & row.b == 0 && $windows(row.ts).iter().any(|(_, end)| end - 1 <= *watermark)
            });
            assert_eq!(outcome.partly_late, missed.count() as u64);
            late += outcome.late.count_ones();
        });
        assert!(late > 0);
    }};
}

#[test]
fn hopping_windows() {
    check_sums!(
        hops(10, 30, 4),
        "SELECT window_start, window_end, k, SUM(b)
         FROM HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '0.01' SECOND, INTERVAL '0.03' SECOND, INTERVAL '0.004' SECOND)
         GROUP BY window_start, window_end, k"
    );
}

#[test]
fn hopping_windows_of_many_slices() {
    check_sums!(
        hops(2, 91, 0),
        "SELECT HOP_START(ts, INTERVAL '0.002' SECOND, INTERVAL '0.091' SECOND),
                HOP_END(ts, INTERVAL '0.002' SECOND, INTERVAL '0.091' SECOND), k, SUM(b)
         FROM t GROUP BY HOP(ts, INTERVAL '0.002' SECOND, INTERVAL '0.091' SECOND), k"
    );
}

#[test]
fn cumulating_windows() {
    check_sums!(
        steps,
        "SELECT window_start, window_end, k, SUM(DISTINCT b)
         FROM CUMULATE(TABLE t, DESCRIPTOR(ts), INTERVAL '0.01' SECOND, INTERVAL '0.06' SECOND, INTERVAL '0.003' SECOND)
         GROUP BY window_start, window_end, k"
    );
}

#[test]
fn an_aggregate_without_merge_gets_each_window_by_itself() {
    for_trials(|random| {
        let input = unpunctual(random);
        let query = || {
            sql!(
                "SELECT window_start, window_end, k, total(b)
             FROM HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '0.01' SECOND, INTERVAL '0.03' SECOND)
             GROUP BY window_start, window_end, k",
                t: Tick = stopping(&input),
                fn Total,
            )
        };
        let outcome = Outcome::tried(query);
        outcome.has(sums(groups(&input, hops(10, 30, 0)))).accounts_for(&input, 3);
    });
}

#[test]
fn a_window_of_windows_has_the_rows_of_its_parts() {
    for_trials(|random| {
        let input = punctual(random);
        let query = || {
            sql!(
                "WITH parts AS (
               SELECT window_time AS part, k, SUM(b) AS b FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '0.005' SECOND)
               GROUP BY window_start, window_end, window_time, k)
             SELECT window_start, window_end, k, SUM(b)
             FROM HOP(TABLE parts, DESCRIPTOR(part), INTERVAL '0.01' SECOND, INTERVAL '0.03' SECOND)
             GROUP BY window_start, window_end, k",
                t: Tick = stopping(&input),
            )
        };
        Outcome::tried(query).has(sums(groups(&input, hops(10, 30, 0)))).is_on_time();
    });
}

#[test]
fn windows_of_changes_have_the_rows_that_are_left() {
    for_trials(|random| {
        let (input, mut changes, mut left) = (ticks(random, 9, false), Vec::new(), Vec::new());
        for row in input {
            changes.push(Change::new(ChangeKind::Insert, row));
            left.push(row);
            let recent = left.len() - 1 - random.usize(..left.len().min(3));
            let latest = changes.iter().map(|change| change.row.ts).max().unwrap();
            if random.bool() && left[recent].ts > latest - DELAY {
                changes.push(Change::new(ChangeKind::Delete, left.remove(recent)));
            }
        }
        let query = || {
            sql!(
                "SELECT window_start, window_end, k, MAX(b)
             FROM CUMULATE(TABLE t, DESCRIPTOR(ts), INTERVAL '0.01' SECOND, INTERVAL '0.06' SECOND, INTERVAL '0.003' SECOND)
             GROUP BY window_start, window_end, k",
                t: Change<Tick> = stopping(&changes),
            )
        };
        let greatest =
            |(((start, end), k), rows): (_, Vec<Tick>)| vec![start, end, k, rows[rows.len() - 1].b];
        Outcome::tried(query).has(groups(&left, steps).into_iter().map(greatest)).is_on_time();
    });
}

/// The session of each row, among those with its key.
fn sessions(input: &[Tick]) -> BTreeMap<(Bounds, i64), Vec<Tick>> {
    let mut sorted = input.to_vec();
    sorted.sort_by_key(|row| (row.k, row.ts));
    let runs = sorted.chunk_by(|a, b| a.k == b.k && b.ts - a.ts <= 12);
    runs.map(|rows| (((rows[0].ts, rows[rows.len() - 1].ts + 12), rows[0].k), rows.to_vec()))
        .collect()
}

macro_rules! check_sessions {
    ($sql:literal $(, fn $function:ident)?) => {
        for_trials(|random| {
            let query = |input: &[Tick]| Outcome::tried(|| sql!($sql, t: Tick = stopping(input) $(, fn $function)?));
            // A row also joins a session that ends a millisecond before it.
            let input = ticks(random, DELAY - 2, false);
            query(&input).has(sums(sessions(&input))).is_on_time();
            let input = unpunctual(random);
            query(&input).accounts_for(&input, 3);
        })
    };
}

#[test]
fn session_windows() {
    check_sessions!(
        "SELECT window_start, window_end, k, SUM(b)
         FROM SESSION(TABLE t PARTITION BY k, DESCRIPTOR(ts), INTERVAL '0.012' SECOND)
         GROUP BY window_start, window_end, k"
    );
}

#[test]
fn sessions_hold_their_rows_for_an_aggregate_without_merge() {
    check_sessions!(
        "SELECT SESSION_START(ts, INTERVAL '0.012' SECOND), SESSION_END(ts, INTERVAL '0.012' SECOND), k, total(b)
         FROM t GROUP BY SESSION(ts, INTERVAL '0.012' SECOND), k",
        fn Total
    );
}

#[test]
fn a_top_n_of_each_window() {
    for_trials(|random| {
        let input = unpunctual(random);
        let query = || {
            sql!(
                "SELECT window_end, k, b, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, k ORDER BY ts DESC) AS n
                 FROM HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '0.02' SECOND, INTERVAL '0.04' SECOND) QUALIFY n <= 2",
                t: Tick = stopping(&input),
            )
        };
        let groups = groups(&input, hops(20, 40, 0));
        let ranked: BTreeSet<i64> = groups.values().flatten().map(|row| row.b).collect();
        let best = groups.into_iter().flat_map(|(((_, end), k), mut rows)| {
            rows.sort_by_key(|row| -row.ts);
            rows.into_iter().zip(1..=2).map(move |(row, n)| vec![end, k, row.b, n])
        });
        assert_eq!(Outcome::tried(query).has(best).late | ranked.iter().sum::<i64>(), bits(&input));
    });
}

#[test]
fn the_last_row_of_each_window() {
    for_trials(|random| {
        let input = punctual(random);
        let query = || {
            sql!(
                "SELECT window_end, b FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '0.02' SECOND)
                 QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start, window_end, k ORDER BY ts DESC) = 1",
                t: Tick = stopping(&input),
            )
        };
        let last = |(((_, end), _), rows): (_, Vec<Tick>)| {
            vec![end, rows.iter().max_by_key(|row| row.ts).unwrap().b]
        };
        Outcome::tried(query)
            .has(groups(&input, hops(20, 20, 0)).into_iter().map(last))
            .is_on_time();
    });
}

#[test]
fn batch_mode_has_sessions_and_counts_the_rows_without_a_time() {
    let (rows, summary) = run(sql!(
        "SELECT window_end, COUNT(*) FROM SESSION(TABLE t, DESCRIPTOR(ts), INTERVAL '2' SECOND)
         GROUP BY window_start, window_end",
        t(ts): (Option<chrono::NaiveDateTime>,) = [Some(9000), None, Some(1000), Some(3000)].map(|ts| (ts.map(at),)),
        batch,
    ));
    assert_eq!(rows, ["+I[1970-01-01T00:00:05, 2]", "+I[1970-01-01T00:00:11, 1]"]);
    let summary = summary.unwrap();
    assert_eq!(
        summary.losses().iter().map(|loss| (loss.kind(), loss.rows())).collect::<Vec<_>>(),
        [(LossKind::NoTime, 1)]
    );
}

#[test]
fn first_and_last_values_go_by_the_order_of_slices() {
    let input = [(1000, 1), (0, 2), (1500, 4)].map(|(ts, b)| Tick { ts, k: 0, b });
    let query = sql!(
        "SELECT FIRST_VALUE(b), LAST_VALUE(b) FROM HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '2' SECOND)
         GROUP BY window_start, window_end",
        t: Tick = input,
    );
    assert_eq!(printed(query), ["+I[2, 2]", "+I[2, 4]", "+I[1, 4]"]);
}

#[test]
fn times_at_the_ends_of_their_range_end_the_job() {
    let (year_0, year_10_000) = (-62_167_219_200_000, 253_402_300_800_000);
    let input = [year_0, 0, year_10_000 - 1, 5].map(|ts| Tick { ts, k: 0, b: 1 });
    let query = sql!(
        "SELECT COUNT(*) FROM t GROUP BY HOP(ts, INTERVAL '1' SECOND, INTERVAL '2' SECOND)
         UNION ALL SELECT COUNT(*) FROM t GROUP BY SESSION(ts, INTERVAL '1' SECOND)
         UNION ALL SELECT COUNT(*) FROM t GROUP BY TUMBLE(ts, INTERVAL '1' SECOND)",
        t: Tick = input,
    );
    // Under this clock, the year 9999 moves the watermark too.
    let query = query.with_clock(&typed_table::ManualClock::default());
    assert!(run(query).1.is_ok_and(|summary| summary.late_rows() >= 3));
}
