//! Files and generated rows, which workers read in subsplits, and streams, which the caller reads.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use futures::executor::{block_on, block_on_stream};
use futures::{StreamExt, channel::mpsc};
use typed_table::ManualClock;
use typed_table::prelude::*;

use super::table;
use crate::support::{Sale, file, printed, quietly, rows, run};

#[typed_table::function]
fn is_on_worker(_text: &str) -> bool {
    std::thread::current().name().is_some_and(|name| name.starts_with("timely"))
}

/// Some 4 MB, with late rows, and with line ends in quotes.
fn bids(broken_line: usize) -> String {
    let (mut random, mut text) = (fastrand::Rng::with_seed(10), String::new());
    for number in 0..20_000 {
        let note = if number % 3 == 0 && number > 12_000 {
            format!("\"{0}\n\"\"{0}\"", "y".repeat(99))
        } else {
            "x".repeat(200)
        };
        let item =
            if number + 1 == broken_line { "five".into() } else { random.u8(..50).to_string() };
        writeln!(text, "{item},{},{note}", 100 + number as i32 - random.i32(0..90)).unwrap();
    }
    text
}

sql! {
    struct Windows(path: PathBuf, fn is_on_worker) =
        "CREATE TABLE bids (item INT, millis BIGINT, note STRING, t AS TO_TIMESTAMP_LTZ(millis, 3), WATERMARK FOR t AS t - INTERVAL '0.02' SECOND)
           WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'csv');
         SELECT item, window_end, SUM(CHAR_LENGTH(note)) AS letters, COUNT(*) FILTER (WHERE is_on_worker(note)) AS shared
         FROM TUMBLE(TABLE bids, DESCRIPTOR(t), INTERVAL '0.1' SECOND) GROUP BY item, window_start, window_end";
}

#[test]
fn workers_decode_a_file_and_the_same_rows_are_late() {
    let (_warnings, bids) = (quietly(), file("bids.csv", bids(0)));
    let outcome = |workers, takes_late_rows: bool| {
        let mut query = Windows::query(bids.path.clone()).with_parallelism(workers);
        let late = takes_late_rows.then(|| query.late_rows());
        let mut rows = block_on_stream(query.rows());
        let (mut windows, shared): (Vec<_>, Vec<_>) = rows
            .by_ref()
            .map(Result::unwrap)
            .map(|row| ((row.window_end, row.item, row.letters), row.shared))
            .unzip();
        windows.sort_unstable();
        let late = late
            .into_iter()
            .flat_map(block_on_stream)
            .map(|late| (late.position(), format!("{:?}", late.row())));
        (windows, rows.summary().late_rows(), late.collect::<Vec<_>>(), shared.iter().sum::<i64>())
    };
    let (alone, spread, exact) = (outcome(1, true), outcome(3, false), outcome(2, true));
    assert!(alone.1 > 1000 && alone.2.len() as u64 == alone.1);
    assert!(
        (&spread.0, spread.1) == (&alone.0, alone.1) && spread.3 > 5000,
        "{} late, {} shared",
        spread.1,
        spread.3
    );
    assert!(exact == alone);
}

#[test]
fn a_row_that_is_late_for_two_uses_of_a_view_is_streamed_as_on_one_worker() {
    let (_warnings, bids) = (quietly(), file("bids.csv", "1,1000\n2,5000\n3,1000\n"));
    let [alone, spread] = [1, 2].map(|workers| {
        let query = sql!(
            "CREATE TABLE bids (item INT, millis BIGINT, t AS TO_TIMESTAMP_LTZ(millis, 3), WATERMARK FOR t AS t)
               WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'csv');
             CREATE VIEW counts AS SELECT item, COUNT(*) AS n
               FROM TUMBLE(TABLE bids, DESCRIPTOR(t), INTERVAL '1' SECOND) GROUP BY item, window_start, window_end;
             SELECT * FROM counts UNION ALL SELECT * FROM counts",
            path: PathBuf = bids.path.clone(),
        );
        let mut query = query.with_parallelism(workers);
        let mut late = query.late_rows();
        assert_eq!(rows(query).len(), 4);
        late.try_iter().map(|late| format!("{:?}", late.row())).collect::<Vec<_>>()
    });
    assert_eq!((alone.len(), &spread), (2, &alone));
}

#[test]
fn a_bad_record_in_a_subsplit_has_its_line_and_follows_the_earlier_results() {
    let (_warnings, bids) = (quietly(), file("bids.csv", bids(9000)));
    let [(alone, expected), (spread, error)] =
        [1, 2].map(|workers| run(Windows::query(bids.path.clone()).with_parallelism(workers)));
    let error = error.unwrap_err();
    assert_eq!(
        (error.line(), error.to_string(), spread.len()),
        (Some(9000), expected.unwrap_err().to_string(), alone.len())
    );
}

#[test]
fn a_sequence_is_shared_out_and_keeps_its_order() {
    let query = sql!(
        "CREATE TABLE t (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '100000000',
           'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '20000');
         SELECT n, is_on_worker(CAST(n AS STRING)) AS shared FROM t",
        fn is_on_worker,
    );
    let rows = rows(query.with_parallelism(3));
    assert!(
        rows.iter().map(|row| (row.n, row.shared)).eq((1..=20_000).map(|n| (Some(n), Some(true))))
    );
}

#[test]
fn batch_mode_sorts_what_workers_have_summed() {
    let sales: Vec<_> =
        (0..9000).map(|amount| Sale { name: (amount % 70).to_string(), amount }).collect();
    let totals = |workers| {
        let query = sql!("SELECT name, SUM(amount) AS total FROM t GROUP BY name ORDER BY total DESC", t: Sale = &sales, batch);
        printed(query.with_parallelism(workers))
    };
    assert_eq!((totals(3), table(&totals(2)).len()), (totals(1), 70));
}

#[test]
fn a_quiet_stream_has_its_results_and_the_clock_closes_its_windows() {
    let ((sender, sales), clock) =
        (mpsc::unbounded(), ManualClock::starting_at(std::time::UNIX_EPOCH));
    let query = sql!(
        "SELECT name, COUNT(*) FROM (SELECT *, PROCTIME() AS pt FROM t) GROUP BY name, TUMBLE(pt, INTERVAL '1' SECOND)
         UNION ALL SELECT name, 0 FROM t",
        t: Sale = sales,
    );
    let mut changes = query.with_clock(&clock).with_parallelism(2).changelog();
    let mut next = || block_on(changes.next()).unwrap().unwrap().to_string();
    sender.unbounded_send(Sale { name: "Ann".into(), amount: 1 }).unwrap();
    assert_eq!(next(), "+I[Ann, 0]");
    clock.advance(Duration::from_secs(2));
    assert_eq!(next(), "+I[Ann, 1]");
}

#[test]
fn a_slow_consumer_holds_the_input_back() {
    let read = AtomicU64::new(0);
    let endless = std::iter::repeat_with(|| Sale {
        name: "hot".into(),
        amount: read.fetch_add(1, Relaxed) as i32,
    });
    let query = sql!("SELECT name, COUNT(*) FROM t GROUP BY name", t: Sale = endless);
    let mut changes = block_on_stream(query.with_parallelism(2).changelog());
    for _ in 0..50 {
        changes.next().unwrap().unwrap();
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(read.load(Relaxed) < 100_000, "{read:?}");
}

#[test]
fn the_figures_are_those_of_all_workers() {
    let sales = (0..500).map(|amount| Sale { name: (amount % 70).to_string(), amount });
    let query = sql!("SELECT DISTINCT name FROM t", t: Sale = sales).with_parallelism(3);
    let handle = query.handle();
    printed(query);
    let stats = handle.stats();
    let distinct = stats
        .operators
        .iter()
        .find(|operator| operator.name.starts_with("GroupAggregate"))
        .unwrap();
    assert_eq!((distinct.rows_in, distinct.rows_out, distinct.state_entries), (500, 70, 70));
}
