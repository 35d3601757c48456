//! Event time follows the clock while an input is silent.

use std::fs;
use std::time::{Duration, Instant, UNIX_EPOCH};

use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use futures::executor::block_on;
use futures::{FutureExt, Stream, StreamExt};
use typed_table::connector::FileSystem;
use typed_table::prelude::*;
use typed_table::{Checkpoints, Error, ManualClock, durable_channel};

use crate::support::{for_seeds, quietly, ready, warnings};

const MINUTE: i64 = 60_000;
const HOUR: i64 = 60 * MINUTE;
const NONE: [i32; 0] = [];

#[derive(Table, Clone)]
pub struct Usage {
    #[table(rowtime)]
    at: i64,
    units: i32,
}

fn usage(minute: i64, units: i32) -> Usage {
    Usage { at: minute * MINUTE, units }
}

sql! {
    struct Bills(usage: Usage, SET "table.exec.source.follow-clock-after" = "5 min") =
        "SELECT SUM(units) AS units FROM usage GROUP BY TUMBLE(`at`, INTERVAL '1' HOUR)";
    struct Hours(usage: Usage) =
        "SELECT window_time, SUM(units) AS units FROM TUMBLE(TABLE usage, DESCRIPTOR(`at`), INTERVAL '1' HOUR)
         GROUP BY window_start, window_end, window_time";
}

fn minutes(count: u64) -> Duration {
    Duration::from_secs(60 * count)
}

fn clock_at(millis: i64) -> ManualClock {
    ManualClock::starting_at(UNIX_EPOCH + Duration::from_millis(millis.unsigned_abs()))
}

fn channel(rows: &[Usage]) -> (UnboundedSender<Usage>, UnboundedReceiver<Usage>) {
    let (sender, receiver) = mpsc::unbounded();
    rows.iter().for_each(|row| sender.unbounded_send(row.clone()).unwrap());
    (sender, receiver)
}

fn billed(bills: &mut (impl Stream<Item = Result<Bills, Error>> + Unpin)) -> Vec<i32> {
    ready(bills).iter().map(|bill| bill.units).collect()
}

/// For a job with threads: polls it until it gives a bill, and calls `step` in between.
fn next_bill(
    bills: &mut (impl Stream<Item = Result<Bills, Error>> + Unpin),
    mut step: impl FnMut(),
) -> i32 {
    let deadline = Instant::now() + minutes(1);
    loop {
        if let Some(bill) = bills.next().now_or_never() {
            return bill.unwrap().unwrap().units;
        }
        assert!(Instant::now() < deadline, "no bill has come");
        step();
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn the_last_hour_is_billed_once_the_silence_has_covered_it() {
    let (clock, (sender, rows)) = (clock_at(50 * MINUTE), channel(&[usage(10, 1), usage(50, 2)]));
    let mut bills = Bills::query(rows).with_clock(&clock).rows();
    assert_eq!(billed(&mut bills), NONE);
    clock.advance(minutes(15) - Duration::from_millis(1));
    assert_eq!(billed(&mut bills), NONE);
    clock.advance(Duration::from_millis(1));
    assert_eq!(billed(&mut bills), [3]);

    sender.unbounded_send(usage(59, 4)).unwrap();
    let warned = warnings(|| assert_eq!(billed(&mut bills), NONE));
    assert!(warned.contains("set by the clock"), "{warned}");
    sender.unbounded_send(usage(65, 8)).unwrap();
    assert_eq!(billed(&mut bills), NONE);
    clock.advance(minutes(60));
    assert_eq!((billed(&mut bills), bills.summary().late_rows()), (vec![8], 1));
}

#[test]
fn a_backlog_is_not_late_however_slowly_it_is_read() {
    for_seeds(|random| {
        let (clock, (sender, rows)) = (clock_at(1000 * HOUR), channel(&[]));
        let mut bills = Bills::query(rows).with_clock(&clock).rows();
        let (mut minute, mut total) = (0, 0);
        for _ in 0..20 {
            // The senders pause for less than the setting, and the consumer for any time.
            clock.advance(minutes(random.u64(0..5)));
            total += billed(&mut bills).iter().sum::<i32>();
            for _ in 0..5 {
                minute += random.i64(0..40);
                sender.unbounded_send(usage(minute, 1)).unwrap();
            }
            clock.advance(minutes(random.u64(0..600)));
            while let Some(bill) = bills.next().now_or_never() {
                total += bill.unwrap().unwrap().units;
                sender.unbounded_send(usage(minute, 0)).unwrap();
                clock.advance(minutes(random.u64(0..600)));
            }
        }
        clock.advance(minutes(65));
        total += billed(&mut bills).iter().sum::<i32>();
        assert_eq!((total, bills.summary().late_rows()), (100, 0));
    });
}

#[test]
fn a_restart_goes_on_from_the_checkpoint_and_an_outage_does_not_count() {
    let _warnings = quietly();
    for workers in if cfg!(feature = "parallel") { 1..3 } else { 1..2 } {
        let (directory, clock) = (tempfile::tempdir().unwrap(), clock_at(10 * MINUTE));
        let start = || {
            let (sender, rows) = durable_channel();
            let query = Bills::query(rows).with_clock(&clock).assume_stored();
            #[cfg(feature = "parallel")]
            let query = query.with_parallelism(workers);
            (sender, query.with_checkpoints(Checkpoints::new(directory.path())).rows())
        };
        for row in [usage(10, 1), usage(20, 2)] {
            let (sender, mut bills) = start();
            let sent = futures::future::select(Box::pin(sender.send(row)), bills.next());
            assert!(matches!(block_on(sent), futures::future::Either::Left((Ok(()), _))));
            clock.advance(minutes(600));
        }
        let (_sender, mut bills) = start();
        assert_eq!(next_bill(&mut bills, || clock.advance(minutes(10))), 3, "on {workers}");
        assert_eq!(bills.summary().late_rows(), 0);
    }
}

#[test]
fn a_sender_that_waits_for_its_checkpoint_is_not_silent() {
    let (directory, clock) = (tempfile::tempdir().unwrap(), clock_at(100 * HOUR));
    let (sender, rows) = durable_channel();
    let query = Bills::query(rows).with_checkpoints(Checkpoints::new(directory.path()));
    let (mut bills, job) = query.with_clock(&clock).rows().acknowledged();
    let send = async {
        sender.send_all([usage(10, 1), usage(70, 2)]).await.unwrap();
        sender.send_all([usage(80, 4), usage(130, 8)]).await.unwrap();
    };
    let consume = async {
        let (first, ack) = bills.next().await.unwrap();
        for _ in 0..100 {
            clock.advance(minutes(60));
            tokio::task::yield_now().await;
        }
        ack.acknowledge();
        let (second, ack) = bills.next().await.unwrap();
        ack.acknowledge();
        [first.units, second.units]
    };
    let both = Box::pin(futures::future::join(send, consume));
    let futures::future::Either::Right((((), units), _)) =
        block_on(futures::future::select(job, both))
    else {
        panic!("the job has ended")
    };
    assert_eq!(units, [1, 6]);
}

#[test]
fn watched_files_are_read_to_their_ends_before_the_clock_counts() {
    for workers in if cfg!(feature = "parallel") { 1..3 } else { 1..2 } {
        let (directory, clock) = (tempfile::tempdir().unwrap(), clock_at(100 * HOUR));
        for (name, rows) in [("a.csv", 40_000), ("b.csv", 40_000), ("c.csv", 0)] {
            let path = directory.path().join(name);
            let header = if rows > 0 { "at,units\n" } else { "" };
            fs::write(&path, header.to_owned() + &"60000,1\n".repeat(rows)).unwrap();
            // A file that has just been written may still grow.
            fs::File::options().write(true).open(path).unwrap().set_modified(UNIX_EPOCH).unwrap();
        }
        let files = FileSystem::new(directory.path()).watch(Duration::from_millis(2));
        let query = Bills::query(files).with_clock(&clock);
        #[cfg(feature = "parallel")]
        let query = query.with_parallelism(workers);
        let bill = next_bill(&mut query.rows(), || clock.advance(minutes(600)));
        assert_eq!(bill, 80_000, "on {workers}");
    }
}

#[test]
fn it_goes_through_named_queries_whichever_has_the_setting() {
    let clock = clock_at(10 * MINUTE);
    let [(_first, first), (_second, second)] = [(); 2].map(|()| channel(&[usage(10, 1)]));
    let inner = sql!("SELECT units FROM bills" => Bills, bills: Bills = Bills::query(first));
    let outer = sql!(
        "SELECT SUM(units) AS units FROM hours GROUP BY TUMBLE(window_time, INTERVAL '2' HOUR)" => Bills,
        hours: Hours = Hours::query(second),
        SET "table.exec.source.follow-clock-after" = "5 min",
    );
    let (mut inner, mut outer) = (inner.with_clock(&clock).rows(), outer.with_clock(&clock).rows());
    let mut after = |count| {
        clock.advance(minutes(count));
        (billed(&mut inner), billed(&mut outer))
    };
    assert_eq!([after(0), after(54)], [(vec![], vec![]), (vec![], vec![])]);
    assert_eq!([after(1), after(59)], [(vec![1], vec![]), (vec![], vec![])]);
    assert_eq!(after(1), (vec![], vec![1]));
}

#[test]
fn a_query_that_gives_plain_rows_is_silent_when_its_inputs_are() {
    let (clock, (_sender, rows)) = (clock_at(10 * MINUTE), channel(&[usage(10, 1), usage(10, -1)]));
    let positive = sql!("SELECT * FROM usage WHERE units > 0" => Usage, usage: Usage = rows);
    let mut bills = Bills::query(positive).with_clock(&clock).rows();
    assert_eq!(billed(&mut bills), NONE);
    clock.advance(minutes(55));
    assert_eq!(billed(&mut bills), [1]);
}

#[test]
fn an_input_that_has_never_had_a_row_holds_no_other_back_until_its_first() {
    let (clock, (a, for_a), (b, for_b)) = (clock_at(100 * HOUR), channel(&[]), channel(&[]));
    let query = sql!(
        "SELECT SUM(units) AS units FROM (TABLE a UNION ALL TABLE b) GROUP BY TUMBLE(`at`, INTERVAL '1' HOUR)" => Bills,
        a: Usage = for_a,
        b: Usage = for_b,
        SET "table.exec.source.follow-clock-after" = "5 min",
    );
    let mut bills = query.with_clock(&clock).rows();
    let mut after = |count, input: &UnboundedSender<Usage>, rows: &[Usage]| {
        clock.advance(minutes(count));
        rows.iter().for_each(|row| input.unbounded_send(row.clone()).unwrap());
        billed(&mut bills)
    };
    assert_eq!([after(0, &a, &[]), after(600, &a, &[])], [NONE; 2]);
    assert_eq!(after(0, &a, &[usage(10, 1), usage(70, 2)]), [1]);
    assert_eq!([after(0, &b, &[usage(80, 4)]), after(0, &a, &[usage(130, 8)])], [NONE; 2]);
    assert_eq!(after(45, &a, &[]), [6]);
}

#[test]
fn a_row_that_is_ahead_is_not_carried_past_the_clock() {
    let clock = clock_at(0);
    let mut bills = Bills::by_hand().unwrap().with_clock(&clock);
    bills.push(Bills::USAGE, &usage(30, 1)).unwrap();
    clock.advance(minutes(64));
    assert_eq!(bills.changes().unwrap().count(), 0);
    clock.advance(minutes(2));
    assert_eq!(bills.changes().unwrap().count(), 1);
}

#[test]
fn by_hand_it_goes_on_from_a_snapshot_whatever_the_clock_shows() {
    let clock = ManualClock::default();
    let mut bills = Bills::by_hand().unwrap().with_clock(&clock);
    bills.push(Bills::USAGE, &usage(480_000 * 60 + 10, 1)).unwrap();
    let (snapshot, bills) =
        (bills.snapshot().unwrap(), Bills::by_hand().unwrap().with_clock(&clock));
    clock.advance(minutes(600));
    let mut bills = bills.restore(&snapshot).unwrap();
    clock.advance(minutes(54));
    assert_eq!(bills.changes().unwrap().count(), 0);
    clock.advance(minutes(1));
    assert_eq!(bills.changes().unwrap().map(|change| change.row.units).collect::<Vec<_>>(), [1]);
}

#[test]
fn the_systems_clock_wakes_the_job() {
    let (_sender, rows) = channel(&[usage(0, 1)]);
    let query = sql!(
        "SELECT SUM(units) AS units FROM usage GROUP BY TUMBLE(`at`, INTERVAL '0.01' SECOND)",
        usage: Usage = rows,
        SET "table.exec.source.follow-clock-after" = "1 ms",
    );
    assert_eq!(block_on(query.rows().next()).unwrap().unwrap().units, 1);
}
