//! A saved watermark that a wrong time has moved too far is set back.

use std::time::{Duration, UNIX_EPOCH};

use futures::channel::mpsc;
use futures::executor::block_on_stream;
use typed_table::prelude::*;
use typed_table::{Checkpoints, ManualClock};

use super::ticks::{WORKERS, on_workers};
use crate::support::{for_seeds, quietly, warnings};

#[derive(Table, Clone)]
struct Click {
    #[table(rowtime)]
    at: i64,
    k: i64,
}

/// A day after the others. It is in the past, so no tolerance catches it.
const WRONG: i64 = 86_400_000;

#[test]
fn a_reset_happens_once_and_opens_only_the_windows_after_its_time() {
    sql! {
        struct Inner(t: Click) = "SELECT `at` FROM (TABLE t UNION ALL (SELECT * FROM t WHERE k < 0))";
        struct Seconds(t: Inner) = "SELECT TUMBLE_END(`at`, INTERVAL '1' SECOND) AS ended, COUNT(*) AS n
                                    FROM t GROUP BY TUMBLE(`at`, INTERVAL '1' SECOND)";
    }
    let _warnings = quietly();
    for &workers in WORKERS {
        let directory = tempfile::tempdir().unwrap();
        // The input stays open, and the job is stopped once its last row has closed a window.
        let run = |reset: Option<u64>, times: &[i64], windows: usize| {
            let (clicks, input) = mpsc::unbounded();
            times.iter().for_each(|&at| clicks.unbounded_send(Click { at, k: 0 }).unwrap());
            let checkpoints =
                reset.into_iter().fold(Checkpoints::new(directory.path()), |own, to| {
                    own.reset_watermark(UNIX_EPOCH + Duration::from_millis(to))
                });
            let query = on_workers(Seconds::query(Inner::query(input)), workers);
            let (handle, query) =
                (query.handle(), query.with_checkpoints(checkpoints).assume_stored());
            let mut rows = block_on_stream(query.rows());
            let given = rows.by_ref().take(windows).map(Result::unwrap);
            let given: Vec<_> = given.map(|row| (row.ended.epoch_millis(), row.n)).collect();
            handle.stop();
            assert!(rows.next().is_none());
            (given, rows.summary().late_rows())
        };
        assert_eq!(run(None, &[500, 1500, WRONG], 2), (vec![(1000, 1), (2000, 1)], 0));
        // The second window had fired, and fires again with only its new rows.
        assert_eq!(run(Some(1000), &[600, 1600, 1700, 2500], 1), (vec![(2000, 2)], 1));
        assert_eq!(run(Some(1000), &[1800, 2600, 3500], 1), (vec![(3000, 2)], 2));
        assert_eq!(run(Some(2000), &[2700, 3600], 1), (vec![(3000, 1)], 2));
    }
}

/// After a reset to before all rows, and a restart with it after each of them, the query gives what
/// it gives without the wrong row. The results leave out that row's key.
macro_rules! check {
    ($($name:ident $sql:literal;)*) => {$(
        #[test]
        fn $name() {
            sql! { struct Q(t: Click) = $sql; }
            let fresh = || Q::by_hand().unwrap();
            let snapshot = include_bytes!(concat!("format_1/", stringify!($name)));
            for_seeds(|random| {
                let (mut clean, mut reset, mut at) = (fresh(), fresh().restore(snapshot).unwrap(), 2000);
                let mut count = 0;
                for _ in 0..30 {
                    at += random.i64(0..9);
                    let click = Click { at, k: random.i64(0..2) };
                    reset = fresh().restore(&reset.snapshot().unwrap()).unwrap();
                    let [expected, given] = [&mut clean, &mut reset].map(|query| {
                        query.push(Q::T, &click).unwrap();
                        let mut changes: Vec<_> = query.changes().unwrap().map(|c| c.to_string()).collect();
                        changes.sort();
                        changes
                    });
                    count += given.len();
                    assert_eq!(given, expected);
                }
                assert!(count > 0 && reset.summary().losses().is_empty());
            });
        }
    )*};
}

// Each snapshot is of format 1, after one row at `WRONG` with the key 0 or, where that row rightly
// counts in later results, with the key 9.
check! {
    hops "SET 'execution.state-recovery.watermark' = '1970-01-01 00:00:01';
          SET 'table.local-time-zone' = 'Asia/Tokyo';
          SELECT k, window_end, COUNT(*) AS n FROM HOP(TABLE t, DESCRIPTOR(`at`), INTERVAL '0.01' SECOND, INTERVAL '0.02' SECOND)
          GROUP BY k, window_start, window_end";
    sessions "SET 'execution.state-recovery.watermark' = '1970-01-01 01:00:01+01:00';
          SELECT k, COUNT(*) AS n FROM t GROUP BY k, SESSION(`at`, INTERVAL '0.003' SECOND)";
    sorted_ranges "SET 'execution.state-recovery.watermark' = '1970-01-01 00:00:01';
          SELECT `at`, COUNT(*) OVER (PARTITION BY k ORDER BY `at` RANGE INTERVAL '0.02' SECOND PRECEDING) AS n FROM t ORDER BY `at`";
    joins "SET 'execution.state-recovery.watermark' = '1970-01-01 00:00:01';
          WITH f AS (SELECT * FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY `at`) = 1),
               v AS (SELECT * FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY `at` DESC) = 1),
               j AS (SELECT t.k, t.`at` FROM f JOIN t ON f.k = t.k AND t.`at` BETWEEN f.`at` AND f.`at` + INTERVAL '0.02' SECOND)
          SELECT j.k, v.k AS version FROM j JOIN v FOR SYSTEM_TIME AS OF j.`at` ON j.k = v.k";
}

#[test]
fn a_saved_watermark_in_the_future_is_named_with_its_cure() {
    sql! {
        struct Seconds(t: Click) = "SELECT COUNT(*) AS n FROM t GROUP BY TUMBLE(`at`, INTERVAL '1' SECOND)";
    }
    let mut first = Seconds::by_hand().unwrap().with_clock(&ManualClock::default());
    first.push(Seconds::T, &Click { at: WRONG * 1_000_000, k: 0 }).unwrap();
    let mut resumed = Seconds::by_hand().unwrap().restore(&first.snapshot().unwrap()).unwrap();
    let log = warnings(|| resumed.push(Seconds::T, &Click { at: 0, k: 0 }).unwrap());
    assert!(
        log.contains("in the future, so restart with 'execution.state-recovery.watermark'"),
        "{log}"
    );
}
