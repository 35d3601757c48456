//! A checkpoint covers no row that a stream's consumer has yet to store.

use std::time::Duration;

use futures::executor::block_on;
use futures::future::{self, Either};
use futures::{FutureExt, StreamExt, join};
use typed_table::prelude::*;
use typed_table::{ErrorKind, durable_channel};

use super::{Scratch, four_sales};
use crate::support::Sale;

fn amounts(scratch: &Scratch) -> Query<impl PlanOf<(i32,)> + AppendOnly + use<>> {
    sql!("SELECT amount FROM t" => (i32,), t: Sale = four_sales())
        .with_checkpoints(scratch.checkpoints())
}

#[test]
fn a_consumer_that_cannot_confirm_is_refused_with_both_cures() {
    let scratch = Scratch::new();
    let (sender, _receiver) = futures::channel::mpsc::channel(100);
    let program = sql!("INSERT INTO o SELECT * FROM t", t: Sale = four_sales(), o: Sale = sender);
    let refusals = [
        (amounts(&scratch).collect_blocking().unwrap_err(), ".acknowledged()"),
        (block_on(amounts(&scratch).changelog().next()).unwrap().unwrap_err(), ".acknowledged()"),
        (
            program.with_checkpoints(scratch.checkpoints()).run_blocking().unwrap_err(),
            "`AsyncSink`",
        ),
    ];
    for (error, cure) in refusals {
        assert_eq!(error.kind(), ErrorKind::Checkpoint);
        assert!(
            error.reason().contains(cure) && error.reason().contains(".assume_stored()"),
            "{error}"
        );
    }
    assert!(!scratch.path("checkpoints").exists());
    assert_eq!(amounts(&scratch).assume_stored().collect_blocking().unwrap().len(), 4);
}

#[test]
fn a_send_waits_until_its_result_is_acknowledged_while_the_job_reads_on() {
    let (scratch, (sender, numbers)) = (Scratch::new(), durable_channel());
    let query = sql!("SELECT n FROM t" => (i32,), t(n): (i32,) = numbers)
        .with_checkpoints(scratch.checkpoints().interval(Duration::from_millis(1)));
    let (handle, (mut rows, job)) = (query.handle(), query.rows().acknowledged());
    let job = std::thread::spawn(|| job.run_blocking());

    let (mut sends, mut acks) = ([1, 2].map(|n| Box::pin(sender.send((n,)))), Vec::new());
    for (send, n) in sends.iter_mut().zip(1..) {
        let Either::Right((Some((row, ack)), _)) = block_on(future::select(send, rows.next()))
        else {
            panic!("the send has ended first");
        };
        assert_eq!(row, (n,));
        acks.push(ack);
        std::thread::sleep(Duration::from_millis(50));
    }
    acks.pop().unwrap().acknowledge();
    std::thread::sleep(Duration::from_millis(50));
    assert!(sends.iter_mut().all(|send| send.now_or_never().is_none()));

    acks.pop().unwrap().acknowledge();
    block_on(future::try_join_all(sends)).unwrap();
    handle.stop();
    assert!(block_on(rows.next()).is_none());
    job.join().unwrap().unwrap();
}

/// The consumer gets its one chunk only once the stream has ended.
fn in_one_chunk(scratch: &Scratch, acknowledged: usize) -> (Vec<i32>, typed_table::Result<()>) {
    let (rows, job) = amounts(scratch).rows().acknowledged();
    let consumer = rows.collect::<Vec<_>>().map(|chunk| {
        let (rows, acks): (Vec<_>, Vec<_>) = chunk.into_iter().map(|((n,), ack)| (n, ack)).unzip();
        acks.into_iter().take(acknowledged).for_each(|ack| ack.acknowledge());
        rows
    });
    block_on(async { join!(consumer, job.map(|outcome| outcome.map(drop))) })
}

#[test]
fn rows_come_again_until_all_are_acknowledged() {
    let _warnings = crate::support::quietly();
    let scratch = Scratch::new();
    let (rows, outcome) = in_one_chunk(&scratch, 3);
    assert_eq!(rows, [1, 2, 3, 4]);
    assert!(outcome.unwrap_err().reason().starts_with("an `Ack` was dropped"));

    for expected in [vec![1, 2, 3, 4], vec![]] {
        let (rows, outcome) = in_one_chunk(&scratch, 4);
        assert_eq!((rows, outcome.is_ok()), (expected, true));
    }
}

#[test]
fn dropping_the_stream_fails_its_job() {
    let scratch = Scratch::new();
    let (_, job) = amounts(&scratch).rows().acknowledged();
    assert_eq!(job.run_blocking().unwrap_err().kind(), ErrorKind::Stopped);
    assert_eq!(in_one_chunk(&scratch, 4).0, [1, 2, 3, 4]);
}
