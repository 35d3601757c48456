//! Watermarks, tumbling windows, and unions that feed them.

use std::collections::BTreeMap;

use chrono::NaiveDateTime;
use futures::executor::block_on_stream;
use typed_table::prelude::*;

use crate::support::{at, printed, run};
use crate::trials::{Pushed, for_trials, stopping, tried, tried_rows};

#[derive(Table, Clone)]
struct Click {
    #[table(rowtime, delay = "20ms")]
    at: NaiveDateTime,
    page: i32,
}

#[derive(Table, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Count {
    window_start: NaiveDateTime,
    page: i32,
    n: i64,
}

/// Times that rise, each up to `disorder` milliseconds early.
fn clicks(random: &mut fastrand::Rng, disorder: i64) -> Vec<Click> {
    let mut now = random.i64(-200..0);
    let count = random.usize(0..80);
    let click = |_| {
        now += random.i64(0..12);
        Click { at: at(now - random.i64(0..=disorder)), page: random.i32(0..3) }
    };
    (0..count).map(click).collect()
}

fn start_of(click: &Click) -> i64 {
    click.at.and_utc().timestamp_millis().div_euclid(50) * 50
}

fn counted<'a>(clicks: impl IntoIterator<Item = &'a Click>) -> Vec<Count> {
    let mut counts = BTreeMap::new();
    clicks
        .into_iter()
        .for_each(|click| *counts.entry((start_of(click), click.page)).or_default() += 1);
    counts
        .into_iter()
        .map(|((start, page), n)| Count { window_start: at(start), page, n })
        .collect()
}

#[test]
fn each_row_is_in_its_window_or_counted_as_late() {
    let mut all_late = 0;
    for_trials(|random| {
        let input = clicks(random, 70);
        let mut watermark = i64::MIN;
        let (punctual, late): (Vec<&Click>, Vec<&Click>) = input.iter().partition(|click| {
            let is_punctual = start_of(click) + 49 > watermark;
            watermark = watermark.max(click.at.and_utc().timestamp_millis() - 20);
            is_punctual
        });
        let query = || {
            sql!(
                "SELECT TUMBLE_START(at, INTERVAL '0.05' SECOND) AS window_start, page, COUNT(*) AS n
                 FROM clicks GROUP BY TUMBLE(at, INTERVAL '0.05' SECOND), page" => Count,
                clicks: Click = stopping(&input),
            )
        };
        let (changes, summary) = tried(query);
        let mut rows: Vec<Count> = changes.into_iter().map(|change| change.row).collect();
        assert!(rows.is_sorted_by_key(|row| row.window_start));
        rows.sort();
        assert_eq!((rows, summary.late_rows()), (counted(punctual), late.len() as u64));
        all_late += late.len();
    });
    assert!(all_late > 0);
}

macro_rules! union_into_window {
    ($left:expr, $right:expr) => {
        sql!(
            "WITH both_sides AS (SELECT * FROM a UNION ALL SELECT * FROM b)
             SELECT window_start, page, COUNT(*) AS n
             FROM TUMBLE(TABLE both_sides, DESCRIPTOR(at), INTERVAL '0.05' SECOND)
             GROUP BY window_start, window_end, page" => Count,
            a: Click = $left,
            b: Click = $right,
        )
    };
}

#[test]
fn a_union_into_a_window_is_the_same_from_the_driver_and_by_hand() {
    for_trials(|random| {
        let (left, right) = (clicks(random, 19), clicks(random, 19));
        let query = || union_into_window!(stopping(&left), stopping(&right));
        let mut driven: Vec<Count> = tried_rows(query);

        let mut graph = Pushed::of_two(|| union_into_window!(&left, &right));
        let (mut pushed, mut rest) = (Vec::new(), (left.iter(), right.iter()));
        while rest.0.len() + rest.1.len() > 0 {
            let changes = if random.bool() {
                rest.0.next().map(|click| graph.push::<0, _>(click))
            } else {
                rest.1.next().map(|click| graph.push::<1, _>(click))
            };
            pushed.extend(changes.into_iter().flat_map(Result::unwrap));
        }
        pushed.extend([graph.end::<0>(), graph.end::<1>()].into_iter().flat_map(Result::unwrap));
        let mut by_hand: Vec<Count> = pushed.into_iter().map(|change| change.row).collect();

        driven.sort();
        by_hand.sort();
        assert_eq!(driven, by_hand);
        assert_eq!(driven, counted(left.iter().chain(&right)));
    });
}

#[test]
fn a_window_closes_while_its_input_goes_on() {
    let endless = (0..).map(|millis| Click { at: at(millis), page: 1 });
    let query = sql!("SELECT COUNT(*) AS n FROM clicks GROUP BY TUMBLE(at, INTERVAL '1' SECOND)", clicks: Click = endless);
    let counts: Vec<i64> =
        block_on_stream(query.rows()).take(2).map(|row| row.unwrap().n).collect();
    assert_eq!(counts, [1000, 1000]);
}

#[test]
fn a_filter_on_the_windows_bounds_keeps_it_a_window() {
    let input = [0, 1500, 1600, 2500].map(|millis| Click { at: at(millis), page: 1 });
    let query = sql!(
        "SELECT window_end, COUNT(*) FROM TUMBLE(TABLE clicks, DESCRIPTOR(at), INTERVAL '1' SECOND)
         WHERE window_start > TIMESTAMP '1970-01-01 00:00:00' GROUP BY window_start, window_end",
        clicks: Click = input,
    );
    assert_eq!(printed(query), ["+I[1970-01-01T00:00:02, 2]", "+I[1970-01-01T00:00:03, 1]"]);
}

#[test]
fn a_null_event_time_names_its_row() {
    #[derive(Table)]
    struct Vague {
        #[table(rowtime)]
        at: Option<NaiveDateTime>,
    }
    let (rows, outcome) =
        run(sql!("SELECT 1 FROM t", t: Vague = [Some(at(0)), None].map(|at| Vague { at })));
    assert_eq!(rows, ["+I[1]"]);
    assert!(
        outcome.unwrap_err().to_string().starts_with("row 2 of `t`: the event time `at` is NULL")
    );
}
