//! Each partition has a watermark of its own.

use std::time::Duration;

use futures::executor::block_on_stream;
use typed_table::Checkpoints;
use typed_table::connector::Csv;
use typed_table::prelude::*;

use crate::broker::Broker;
use crate::support::run;

#[derive(Table)]
struct Click {
    #[table(rowtime, delay = "0s")]
    at: i64,
}

macro_rules! per_second {
    ($source:expr) => {
        sql!(
            "SELECT COUNT(*) AS clicks FROM TUMBLE(TABLE t, DESCRIPTOR(`at`), INTERVAL '1' SECOND) GROUP BY window_start, window_end",
            t: Click = $source.format(Csv::new()),
        )
    };
}

#[test]
fn a_partition_that_is_ahead_makes_no_row_of_another_late() {
    let broker = Broker::new(3);
    broker.send(0, &["100", "1100", "2100"]);
    broker.send(1, &["200", "300", "1200", "2200"]);
    let (counts, summary) = run(per_second!(broker.bounded()));
    assert_eq!(
        (counts, summary.unwrap().late_rows()),
        (["+I[3]", "+I[2]", "+I[2]"].map(String::from).to_vec(), 0)
    );
}

#[test]
fn a_row_that_is_late_in_its_own_partition_is_set_aside() {
    let broker = Broker::new(1);
    broker.send(0, &["100", "1100", "200"]);
    let mut query = per_second!(broker.bounded());
    let late = query.late_rows();
    assert_eq!(run(query).0, ["+I[1]", "+I[1]"]);
    let late: Vec<_> = block_on_stream(late).collect();
    let told: Vec<_> = late
        .iter()
        .map(|row| (row.topic(), row.partition(), row.position(), row.record()))
        .collect();
    assert_eq!(told, [(Some("t"), Some(0), Some(2), Some("200"))]);
}

#[test]
fn windows_close_when_the_slowest_partition_has_passed_them() {
    let broker = Broker::new(2);
    broker.send(0, &["100", "5000"]);
    let mut counts =
        block_on_stream(per_second!(broker.topic()).rows()).map(|row| row.unwrap().clicks);
    std::thread::scope(|scope| {
        let first = scope.spawn(|| counts.next());
        for at in ["200", "300", "1000"] {
            std::thread::sleep(Duration::from_millis(300));
            broker.send(1, &[at]);
        }
        assert_eq!(first.join().unwrap(), Some(3));
    });
}

#[test]
fn an_idle_partition_holds_nothing_back() {
    let broker = Broker::new(2);
    broker.send(0, &["100", "200", "1100"]);
    let query = per_second!(broker.topic().idle_timeout(Duration::from_millis(100)));
    let mut counts = block_on_stream(query.rows()).map(|row| row.unwrap().clicks);
    assert_eq!(counts.next(), Some(2));
    broker.send(1, &["1200", "2100"]);
    assert_eq!(counts.next(), Some(2));
}

#[test]
fn a_row_in_the_future_does_not_move_the_watermark_of_its_partition() {
    let broker = Broker::new(1);
    broker.send(0, &["100", "221845392000000", "999", "999"]);
    let (counts, summary) = run(per_second!(broker.bounded()));
    assert_eq!((counts.concat(), summary.unwrap().late_rows()), ("+I[3]+I[1]".to_owned(), 0));
}

#[test]
fn a_reset_reaches_the_watermark_of_a_partition() {
    let (broker, directory) = (Broker::new(1), tempfile::tempdir().unwrap());
    let first_window = |checkpoints: Checkpoints| {
        let query = per_second!(broker.topic()).with_checkpoints(checkpoints).assume_stored();
        let (handle, mut rows) = (query.handle(), block_on_stream(query.rows()));
        let clicks = rows.next().unwrap().unwrap().clicks;
        handle.stop();
        assert!(rows.next().is_none());
        clicks
    };
    broker.send(0, &["100", "86400000"]);
    assert_eq!(first_window(Checkpoints::new(directory.path())), 1);
    broker.send(0, &["1100", "1200", "2100"]);
    let reset = Checkpoints::new(directory.path()).reset_watermark(std::time::UNIX_EPOCH);
    assert_eq!(first_window(reset), 2);
}

#[test]
fn a_partition_that_stays_quiet_after_a_restart_has_its_old_watermark() {
    let (broker, directory) = (Broker::new(2), tempfile::tempdir().unwrap());
    let next_window = || crate::checkpoints::run(per_second!(broker.topic()), &directory, 1);
    broker.send(0, &["100", "5000"]);
    broker.send(1, &["200", "1100"]);
    assert_eq!(next_window(), ["+I[2]"]);
    broker.send(1, &["2100"]);
    assert_eq!(next_window(), ["+I[1]"]);
}

#[test]
fn time_follows_the_clock_once_all_partitions_are_read_to_their_ends() {
    let broker = Broker::new(3);
    broker.send(0, &["100", "200"]);
    broker.send(1, &["300"]);
    // The client's timeout also sets how often the brokers are asked about quiet partitions.
    let topic = broker.topic().timeout(Duration::from_secs(2));
    let query = sql!(
        "SELECT COUNT(*) AS clicks FROM t GROUP BY TUMBLE(`at`, INTERVAL '1' SECOND)",
        t: Click = topic.format(Csv::new()),
        SET "table.exec.source.follow-clock-after" = "1 ms",
    );
    assert_eq!(block_on_stream(query.rows()).next().unwrap().unwrap().clicks, 3);
}
