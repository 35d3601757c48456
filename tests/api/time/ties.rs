//! With no delay, a row that is as new as the newest so far is never late.

use typed_table::prelude::*;

use super::ticks::{Outcome, WORKERS, numbers, on_workers};
use crate::support::{at, printed};
use crate::trials::{for_trials, stopping, tried};

#[derive(Table, Clone, Copy, Debug)]
struct Beat {
    #[table(rowtime)]
    ts: i64,
    k: i64,
    /// Each row has a bit of its own.
    b: i64,
}

/// In order, and most of them at the time of the one before.
fn beats(random: &mut fastrand::Rng) -> Vec<Beat> {
    let mut ts = random.i64(-20..0);
    let beat = |bit: u32| {
        ts += random.i64(-4..4).max(0);
        Beat { ts, k: random.i64(0..3), b: 1 << bit }
    };
    (0..50).map(beat).collect()
}

fn sum(input: &[Beat], is_wanted: impl Fn(&Beat) -> bool) -> i64 {
    input.iter().filter(|row| is_wanted(row)).map(|row| row.b).sum()
}

/// The query gives the rows that `$expected` works out, on any number of workers, and also if it is
/// restored from a snapshot after each row.
macro_rules! check {
    ($sql:literal, $expected:expr) => {{
        sql! { struct Q(t: Beat) = $sql; }
        let expected: fn(&[Beat]) -> Vec<Vec<i64>> = $expected;
        for_trials(|random| {
            let input = beats(random);
            let workers = random.choice(WORKERS).unwrap();
            let (rows, summary) =
                tried(|| on_workers(Q::query(stopping(&input)), *workers).dynamic());
            let given = rows.iter().map(|change| numbers(&change.row)).collect();
            assert_eq!(summary.losses(), []);
            Outcome { rows: given, late: 0, partly_late: 0 }.has(expected(&input));

            let [unbroken, broken] = [false, true].map(|breaks| {
                let (mut query, mut changes) = (Q::by_hand().unwrap(), Vec::new());
                for row in &input {
                    query.push(Q::T, row).unwrap();
                    changes
                        .extend(query.changes().unwrap().map(|change| (row.b, change.to_string())));
                    if breaks {
                        query = Q::by_hand().unwrap().restore(&query.snapshot().unwrap()).unwrap();
                    }
                }
                changes
            });
            assert_eq!(broken, unbroken);
        })
    }};
}

#[test]
fn peers_of_a_range_all_count_each_other() {
    check!(
        "WITH whole AS (SELECT *, SUM(b) OVER (PARTITION BY k ORDER BY ts) AS so_far FROM t)
         SELECT b, so_far,
           SUM(b) OVER (PARTITION BY k ORDER BY ts RANGE INTERVAL '0.002' SECOND PRECEDING) AS near
         FROM whole",
        |input| {
            let since = |row: &Beat, first| {
                sum(input, |other| other.k == row.k && (first..=row.ts).contains(&other.ts))
            };
            input
                .iter()
                .map(|row| vec![row.b, since(row, i64::MIN), since(row, row.ts - 2)])
                .collect()
        }
    );
}

#[test]
fn peers_among_rows_follow_each_other_by_arrival() {
    check!(
        "WITH whole AS (SELECT *, SUM(b) OVER (PARTITION BY k ORDER BY ts ROWS UNBOUNDED PRECEDING) AS so_far FROM t)
         SELECT b, so_far, SUM(b) OVER (PARTITION BY k ORDER BY ts ROWS 1 PRECEDING) AS two FROM whole",
        |input| {
            let results = |row: &Beat| {
                let before = input.iter().rfind(|other| other.k == row.k && other.b < row.b);
                let so_far = sum(input, |other| other.k == row.k && other.b <= row.b);
                vec![row.b, so_far, row.b + before.map_or(0, |other| other.b)]
            };
            input.iter().map(results).collect()
        }
    );
}

#[test]
fn a_window_waits_for_all_rows_of_its_last_millisecond() {
    check!(
        "SELECT window_end, SUM(b) AS rows_in
         FROM HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '0.002' SECOND, INTERVAL '0.004' SECOND)
         GROUP BY window_start, window_end",
        |input| {
            let window = |end| vec![end, sum(input, |row| (end - 4..end).contains(&row.ts))];
            (-30..200).step_by(2).map(window).filter(|window| window[1] != 0).collect()
        }
    );
}

#[test]
fn a_row_at_the_end_of_a_session_joins_it_after_a_peer_of_another_key() {
    check!(
        "WITH s AS (
           SELECT k, window_time AS ended, SUM(b) AS rows_in
           FROM SESSION(TABLE t PARTITION BY k, DESCRIPTOR(ts), INTERVAL '0.002' SECOND)
           GROUP BY k, window_start, window_end, window_time)
         SELECT SUM(rows_in) AS rows_in FROM s GROUP BY k, TUMBLE(ended, INTERVAL '0.001' SECOND)",
        |input| {
            let mut rows = input.to_vec();
            rows.sort_by_key(|row| row.k);
            let sessions = rows.chunk_by(|a, b| a.k == b.k && b.ts - a.ts <= 2);
            sessions.map(|rows| vec![sum(rows, |_| true)]).collect()
        }
    );
}

#[test]
fn an_interval_join_of_first_rows_finds_all_peers() {
    check!(
        "WITH firsts AS (SELECT * FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k, MOD(b, 11) ORDER BY ts) = 1)
         SELECT f.b AS own, t.b AS peer FROM firsts f JOIN t
         ON f.k = t.k AND t.ts BETWEEN f.ts AND f.ts + INTERVAL '0.001' SECOND",
        |input| {
            let key = |row: &Beat| (row.k, row.b % 11);
            let firsts = input.iter().filter(|row| sum(input, |o| key(o) == key(row) && o.b < row.b) == 0);
            let pairs = firsts.flat_map(|first| input.iter().map(move |row| (first, row)));
            let near = pairs.filter(|(first, row)| first.k == row.k && (0..=1).contains(&(row.ts - first.ts)));
            near.map(|(first, row)| vec![first.b, row.b]).collect()
        }
    );
}

#[test]
fn a_temporal_join_takes_the_last_version_of_its_millisecond() {
    check!(
        "WITH v AS (SELECT * FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) = 1)
         SELECT t.b AS own, v.b AS version FROM t JOIN v FOR SYSTEM_TIME AS OF t.ts ON t.k = v.k",
        |input| {
            let version = |row: &Beat| input.iter().rfind(|v| v.k == row.k && v.ts <= row.ts).unwrap().b;
            input.iter().map(|row| vec![row.b, version(row)]).collect()
        }
    );
}

#[test]
fn a_sort_orders_all_peers() {
    for_trials(|random| {
        let mut input = beats(random);
        let bits = |rows: &[Beat]| rows.iter().map(|row| vec![row.b]).collect::<Vec<_>>();
        assert_eq!(
            Outcome::tried(|| sql!("SELECT b FROM t ORDER BY ts", t: Beat = stopping(&input))).rows,
            bits(&input)
        );
        let sorted = Outcome::tried(
            || sql!("SELECT b FROM t ORDER BY ts, k DESC", t: Beat = stopping(&input)),
        );
        input.sort_by_key(|row| (row.ts, -row.k));
        assert_eq!(sorted.rows, bits(&input));
    });
}

#[test]
fn a_frame_of_rows_does_not_wait_for_a_newer_row() {
    sql! {
        struct Totals(t: Beat) =
            "SELECT SUM(b) OVER (ORDER BY ts ROWS UNBOUNDED PRECEDING) AS total, CURRENT_WATERMARK(ts) IS NULL AS is_first FROM t";
    }
    let mut totals = Totals::by_hand().unwrap();
    for (b, total) in [(1, 1), (2, 3), (4, 7)] {
        totals.push(Totals::T, &Beat { ts: 5, k: 0, b }).unwrap();
        assert_eq!(
            totals.changes().unwrap().map(|change| change.row.total).collect::<Vec<_>>(),
            [total]
        );
    }
}

#[test]
fn rows_within_one_millisecond_reach_the_next_query_in_time() {
    sql! {
        struct Readings(#[table(rowtime = ts)] t(ts): (chrono::NaiveDateTime,)) = "SELECT ts FROM t";
    }
    let times = [100, 500, 900].map(|micros| (at(999) + chrono::TimeDelta::microseconds(micros),));
    let query = sql!(
        "SELECT COUNT(*) FROM r GROUP BY TUMBLE(ts, INTERVAL '1' SECOND)",
        r: Readings = Readings::query(times),
    );
    assert_eq!(printed(query), ["+I[3]"]);
}
