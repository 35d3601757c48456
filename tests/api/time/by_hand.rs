//! Each operator that waits fires by hand just when it does in a live job.

use std::time::Duration;

use futures::channel::mpsc;
use typed_table::ManualClock;
use typed_table::prelude::*;

use crate::support::{for_seeds, ready};

#[derive(Table, Clone)]
#[table(proctime = seen)]
struct Reading {
    k: i32,
    #[table(rowtime, delay = "1s")]
    ts: i64,
}

fn sorted(changes: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    let mut printed: Vec<_> = changes.into_iter().map(|change| change.to_string()).collect();
    printed.sort();
    printed
}

/// A test for each query over the tables `a` and `b`. The live job is polled after each step, and
/// the query by hand is asked for its changes only when the clock has moved.
macro_rules! compare {
    ($($name:ident: $sql:literal;)*) => {$(
        #[test]
        fn $name() {
            sql! {
                struct Waiting(
                    a: Reading,
                    b: Reading,
                    SET "table.exec.source.idle-timeout" = "5 s",
                    SET "table.exec.source.follow-clock-after" = "12 s",
                    SET "table.exec.state.ttl" = "30 s",
                ) = $sql;
            }
            let mut fired_by_clock = 0;
            for_seeds(|random| {
                let (clock, [(a, for_a), (b, for_b)]) =
                    (ManualClock::default(), [(); 2].map(|()| mpsc::unbounded::<Reading>()));
                let mut live = Waiting::query(for_a, for_b).with_clock(&clock).changelog();
                let mut by_hand = Waiting::by_hand().unwrap().with_clock(&clock);
                let (mut now, mut expected) = (0, ready(&mut live));
                for _ in 0..10 {
                    for _ in 0..random.usize(0..4) {
                        let row = Reading { k: random.i32(0..2), ts: now - random.i64(0..2000) };
                        if random.bool() {
                            by_hand.push(Waiting::A, &row).unwrap();
                            a.unbounded_send(row).unwrap();
                        } else {
                            by_hand.push(Waiting::B, &row).unwrap();
                            b.unbounded_send(row).unwrap();
                        }
                        expected.extend(ready(&mut live));
                    }
                    let seconds = random.choice([1, 3, 5, 13, 40]).unwrap();
                    clock.advance(Duration::from_secs(seconds));
                    now += seconds as i64 * 1000;
                    let fired = ready(&mut live);
                    fired_by_clock += fired.len();
                    expected.extend(fired);
                    assert_eq!(sorted(by_hand.changes().unwrap()), sorted(expected.drain(..)));
                }
                assert_eq!(by_hand.summary().late_rows(), live.summary().late_rows());
            });
            assert!(fired_by_clock > 0);
        }
    )*};
}

compare! {
    temporal_join: "CREATE VIEW latest AS
        SELECT k, ts FROM b QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) = 1;
        SELECT a.ts, r.ts FROM a LEFT JOIN latest FOR SYSTEM_TIME AS OF a.ts AS r ON a.k = r.k";
    interval_join: "SELECT a.ts, b.ts FROM a FULL JOIN b
        ON a.k = b.k AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '4' SECOND";
    interval_join_of_processing_time: "SELECT a.ts, b.ts FROM a FULL JOIN b
        ON a.k = b.k AND b.seen BETWEEN a.seen AND a.seen + INTERVAL '4' SECOND";
    window_join: "SELECT x.ts, y.ts
        FROM TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '4' SECOND) AS x
        FULL JOIN TUMBLE(TABLE b, DESCRIPTOR(ts), INTERVAL '4' SECOND) AS y
        ON x.k = y.k AND x.window_start = y.window_start AND x.window_end = y.window_end";
    window_aggregates: "WITH t AS (TABLE a UNION ALL TABLE b)
        SELECT 1, window_end, COUNT(*) FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '4' SECOND)
        GROUP BY window_start, window_end
        UNION ALL SELECT 2, window_end, COUNT(*)
        FROM HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '6' SECOND)
        GROUP BY window_start, window_end
        UNION ALL SELECT 3, window_end, COUNT(*)
        FROM CUMULATE(TABLE t, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '6' SECOND)
        GROUP BY window_start, window_end
        UNION ALL SELECT 4, window_end, COUNT(*) FROM SESSION(TABLE t, DESCRIPTOR(ts), INTERVAL '4' SECOND)
        GROUP BY window_start, window_end";
    window_aggregates_of_processing_time: "WITH counts AS (
          SELECT window_time AS closed, COUNT(*) AS n
          FROM HOP(TABLE a, DESCRIPTOR(seen), INTERVAL '2' SECOND, INTERVAL '6' SECOND)
          GROUP BY window_start, window_end, window_time)
        SELECT window_end, SUM(n) FROM TUMBLE(TABLE counts, DESCRIPTOR(closed), INTERVAL '4' SECOND)
        GROUP BY window_start, window_end
        UNION ALL SELECT window_end, COUNT(*) FROM SESSION(TABLE b, DESCRIPTOR(seen), INTERVAL '4' SECOND)
        GROUP BY window_start, window_end";
    sessions_and_window_top_n: "WITH t AS (TABLE a UNION ALL TABLE b)
        SELECT ts, window_end FROM SESSION(TABLE t PARTITION BY k, DESCRIPTOR(ts), INTERVAL '4' SECOND)
        UNION ALL (SELECT ts, window_end FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '4' SECOND)
        QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY k) = 1)";
    over: "SELECT ts, COUNT(*) OVER (PARTITION BY k ORDER BY ts RANGE INTERVAL '4' SECOND PRECEDING)
        FROM (TABLE a UNION ALL TABLE b)
        UNION ALL SELECT ts, COUNT(*) OVER (ORDER BY seen RANGE INTERVAL '4' SECOND PRECEDING) FROM a";
    sort: "SELECT ts, k FROM (TABLE a UNION ALL TABLE b) ORDER BY ts, k";
    first_row: "SELECT ts, k FROM (TABLE a UNION ALL TABLE b)
        QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts) = 1";
}

#[test]
fn an_input_is_quiet_from_its_last_push_and_not_from_the_first_look_at_the_changes() {
    sql! {
        struct Priced(a: Reading, #[table(primary_key(k))] b: Reading, SET "table.exec.source.idle-timeout" = "5 s") =
            "SELECT a.k FROM a JOIN b FOR SYSTEM_TIME AS OF a.ts ON a.k = b.k";
    }
    let clock = ManualClock::default();
    let mut priced = Priced::by_hand().unwrap().with_clock(&clock);
    priced.push(Priced::B, &Reading { k: 1, ts: 0 }).unwrap();
    priced.push(Priced::A, &Reading { k: 1, ts: 100 }).unwrap();
    priced.push(Priced::A, &Reading { k: 2, ts: 9000 }).unwrap();
    clock.advance(Duration::from_secs(5));
    assert_eq!(sorted(priced.changes().unwrap()), ["+I[1]"]);
}
