//! State that was kept for one length is never resumed with another.

use std::time::Duration;

use futures::executor::block_on_stream;
use typed_table::prelude::*;
use typed_table::{Checkpoints, ErrorKind};

use super::super::ticks::Tick;
use super::ms;
use crate::checkpoints::numbered;

const TICK: Tick = Tick { ts: 5, k: 0, b: 1 };

/// A test for each query over `t` with the parameter `n`.
macro_rules! refused {
    ($($name:ident: $sql:literal;)*) => {$(
        #[test]
        fn $name() {
            sql! { struct Given(t: Tick, n: i32) = $sql; }
            let mut first = Given::by_hand(2).unwrap();
            first.push(Given::T, &TICK).unwrap();
            first.changes().unwrap().for_each(drop);
            let snapshot = first.snapshot().unwrap();
            let restored = |n| Given::by_hand(n).unwrap().restore(&snapshot).err();
            assert_eq!(restored(2).map(|error| error.to_string()), None);
            assert_eq!(restored(4).map(|error| error.kind()), Some(ErrorKind::Checkpoint));
        }
    )*};
}

refused! {
    tumble: "SELECT SUM(b) AS b FROM t GROUP BY TUMBLE(ts, :n * INTERVAL '1' SECOND)";
    offset: "SELECT SUM(b) AS b FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' HOUR, :n * INTERVAL '1' SECOND)
        GROUP BY window_start, window_end";
    hop: "SELECT SUM(b) AS b FROM t GROUP BY HOP(ts, INTERVAL '1' SECOND, :n * INTERVAL '1' SECOND)";
    session: "SELECT SUM(b) AS b FROM t GROUP BY SESSION(ts, :n * INTERVAL '1' SECOND)";
    rows_of_sessions: "SELECT b, window_end FROM SESSION(TABLE t, DESCRIPTOR(ts), :n * INTERVAL '1' SECOND)";
    open_windows: "SELECT SUM(b) AS b FROM TUMBLE(TABLE t, DESCRIPTOR(ts), :n * INTERVAL '1' SECOND)
        GROUP BY window_start";
    window_top_n: "SELECT b FROM HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '1' SECOND, :n * INTERVAL '1' SECOND)
        QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY k) = 1";
    range: "SELECT SUM(b) OVER (ORDER BY ts RANGE :n * INTERVAL '1' SECOND PRECEDING) AS b FROM t";
    rows: "SELECT SUM(b) OVER (ORDER BY ts ROWS :n PRECEDING) AS b FROM t";
    interval_join: "SELECT x.b FROM t AS x JOIN t AS y ON y.ts BETWEEN x.ts AND x.ts + :n * INTERVAL '1' SECOND";
}

#[test]
fn another_delay_resumes() {
    sql! {
        struct Sums(#[table(delay = wait)] t: Tick, wait: Duration) =
            "SELECT SUM(b) AS b FROM t GROUP BY TUMBLE(ts, INTERVAL '1' SECOND)";
    }
    let mut patient = Sums::by_hand(ms(60_000)).unwrap();
    [5, 2000].into_iter().for_each(|ts| patient.push(Sums::T, &Tick { ts, ..TICK }).unwrap());
    assert_eq!(patient.changes().unwrap().count(), 0);
    let mut hasty = Sums::by_hand(ms(10)).unwrap().restore(&patient.snapshot().unwrap()).unwrap();
    hasty.push(Sums::T, &Tick { ts: 2001, ..TICK }).unwrap();
    assert_eq!(hasty.changes().unwrap().map(|change| change.row.b).collect::<Vec<_>>(), [1]);
}

#[test]
fn windows_that_one_query_assigns_and_another_holds() {
    sql! {
        struct Assigned(t: Tick, size: Duration) =
            "SELECT window_start, window_end, window_time, b FROM TUMBLE(TABLE t, DESCRIPTOR(ts), :size)";
    }
    let directory = tempfile::tempdir().unwrap();
    let first_sum = |size| {
        let ticks = (0..10).map(|at| Tick { ts: at * 500, k: 0, b: 1 << at }).collect();
        let query = sql!(
            "SELECT SUM(b) AS b FROM w GROUP BY window_start, window_end",
            w: Assigned = Assigned::query(numbered(ticks), size),
        );
        let (handle, query) =
            (query.handle(), query.with_checkpoints(Checkpoints::new(directory.path())));
        let mut sums = block_on_stream(query.assume_stored().rows());
        let first = sums.next().unwrap();
        handle.stop();
        sums.for_each(drop);
        first.map(|row| row.b)
    };
    assert_eq!(first_sum(ms(1000)).unwrap(), 0b11);
    let refusal = first_sum(ms(2000)).unwrap_err().to_string();
    assert!(refusal.contains("windows of another length"), "{refusal}");
    assert_eq!(first_sum(ms(1000)).unwrap(), 0b1100);
}
