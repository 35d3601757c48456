//! A row that is dated in the future is used and counted, and does not move the watermark.

use std::fmt::Write;
use std::time::{SystemTime, UNIX_EPOCH};

use typed_table::prelude::*;
use typed_table::{Event, LossKind, ManualClock, Summary};

use super::ticks::{WORKERS, on_workers};
use crate::support::{file, quietly, run, warnings};

const HOUR: i64 = 3_600_000;
/// The start of the year 9000.
const FAR: i64 = 221_845_392_000_000;

#[derive(Table, Clone)]
struct Click {
    #[table(rowtime)]
    at: i64,
}

sql! {
    struct Seconds(clicks: Click) =
        "SELECT COUNT(*) AS n FROM clicks GROUP BY TUMBLE(`at`, INTERVAL '1' SECOND)";
}

fn in_hours(hours: i64) -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64 + hours * HOUR
}

/// Two rows of one window, with one of this time between them.
fn around(time: i64) -> [Click; 3] {
    [100, time, 200].map(|at| Click { at })
}

/// How many rows were in the future, and how many were late.
fn counts(summary: &Summary) -> (u64, u64) {
    let future = summary.losses().iter().filter(|loss| loss.kind() == LossKind::Future);
    (future.map(|loss| loss.rows()).sum(), summary.late_rows())
}

#[test]
fn the_default_tolerance_allows_for_any_time_zone() {
    let _warnings = quietly();
    for &workers in WORKERS {
        for (time, first, expected) in
            [(FAR, 2, (1, 0)), (in_hours(16), 2, (1, 0)), (in_hours(14), 1, (0, 1))]
        {
            let (rows, summary) = run(on_workers(Seconds::query(around(time)), workers));
            assert_eq!(rows, [format!("+I[{first}]"), "+I[1]".to_owned()]);
            assert_eq!(counts(&summary.unwrap()), expected);
        }
    }
}

#[test]
fn no_row_is_ahead_of_a_manual_clock() {
    let _warnings = quietly();
    let summary = run(Seconds::query(around(FAR)).with_clock(&ManualClock::default())).1;
    assert_eq!(counts(&summary.unwrap()), (0, 1));
}

#[test]
fn a_setting_changes_the_tolerance() {
    let _warnings = quietly();
    let strict = sql!(
        "SET 'table.exec.source.future-tolerance' = '10 min';
         SELECT COUNT(*) FROM (TABLE t UNION ALL TABLE t) GROUP BY TUMBLE(`at`, INTERVAL '1' SECOND)",
        t: Click = around(in_hours(1)),
    );
    assert_eq!(counts(&run(strict).1.unwrap()), (1, 0));
    let lax = sql!(
        "SET 'table.exec.source.future-tolerance' = 'unlimited';
         SELECT COUNT(*) FROM t GROUP BY TUMBLE(`at`, INTERVAL '1' SECOND)",
        t: Click = around(FAR),
    );
    assert_eq!(counts(&run(lax).1.unwrap()), (0, 1));
}

#[test]
fn the_count_outlasts_a_restart() {
    let (_warnings, mut query) = (quietly(), Seconds::by_hand().unwrap());
    for at in [100, FAR, 200, 1000] {
        query = Seconds::by_hand().unwrap().restore(&query.snapshot().unwrap()).unwrap();
        query.push(Seconds::CLICKS, &Click { at }).unwrap();
    }
    assert_eq!(query.changes().unwrap().map(|change| change.row.n).collect::<Vec<_>>(), [2]);
    assert_eq!(counts(&query.summary()), (1, 0));
}

#[test]
fn a_watermark_that_an_input_sends_is_ignored_in_the_future() {
    let events =
        around(FAR).map(|click| [Event::Row(click.clone()), Event::Watermark(click.at - 1)]);
    let log = warnings(|| {
        let (rows, summary) = run(sql!(
            "SELECT COUNT(*) FROM t GROUP BY TUMBLE(`at`, INTERVAL '1' SECOND)",
            t: Event<Click> = events.concat(),
        ));
        assert_eq!((rows.concat(), counts(&summary.unwrap())), ("+I[2]+I[1]".into(), (1, 0)));
    });
    assert!(log.contains("row 2, whose `at` is 9000-01-01 00:00:00.000"), "{log}");
}

#[test]
fn workers_that_read_a_file_hold_its_watermark_back_too() {
    sql! {
        struct Minutes(path: std::path::PathBuf) =
            "CREATE TABLE t (millis BIGINT, padding STRING, ts AS TO_TIMESTAMP_LTZ(millis, 3),
               WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)
             WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'csv');
             SELECT COUNT(*) AS n FROM t GROUP BY TUMBLE(ts, INTERVAL '1' MINUTE)";
    }
    let mut text = String::new();
    for row in 0..30_000 {
        writeln!(text, "{},{:x<100}", if row == 20_000 { FAR } else { row * 4 }, "").unwrap();
    }
    let input = file("clicks.csv", text);
    for &workers in WORKERS {
        let query = || on_workers(Minutes::query(input.path.clone()), workers);
        let log = warnings(|| {
            let (rows, summary) = run(query());
            assert_eq!(rows, ["+I[15000]", "+I[14999]", "+I[1]"]);
            assert_eq!(counts(&summary.unwrap()), (1, 0));
        });
        assert!(log.contains("whose `ts` is 9000-01-01 00:00:00.000"), "{log}");

        let log = warnings(|| {
            let summary = run(query().with_clock(&ManualClock::default())).1;
            assert_eq!(counts(&summary.unwrap()), (0, 9999));
        });
        assert!(log.contains("is 8999-12-31 23:59:59.000, set by"), "{log}");
    }
}
