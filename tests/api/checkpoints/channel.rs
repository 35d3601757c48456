//! A channel's senders wait for checkpoints.

use std::io;
use std::rc::Rc;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use futures::executor::block_on;
use futures::future::{self, Either};
use futures::{FutureExt, StreamExt};
use typed_table::connector::Blackhole;
use typed_table::prelude::*;
use typed_table::{Checkpoints, DurableReceiver, ErrorKind, durable_channel};

use super::Scratch;
use crate::support::{quietly, warnings};

fn total(numbers: DurableReceiver<(i32,)>) -> Query<impl PlanOf<(i32,)> + Send> {
    sql!("SELECT COALESCE(SUM(n), 0) FROM numbers" => (i32,), numbers(n): (i32,) = numbers)
}

fn often(scratch: &Scratch) -> Checkpoints {
    scratch.checkpoints().interval(Duration::from_millis(1))
}

/// Runs the job, which must not end, until `other` is done.
pub fn beside<T>(job: impl Future + Unpin, other: impl Future<Output = T>) -> T {
    match block_on(future::select(job, Box::pin(other))) {
        Either::Left(_) => panic!("the job has ended"),
        Either::Right((outcome, _)) => outcome,
    }
}

/// Holds each checkpoint before it gets its name, until the sender says how that is to end, or is dropped.
fn held(scratch: &Scratch) -> (Checkpoints, mpsc::Sender<io::Result<()>>) {
    let (release, outcomes) = mpsc::channel();
    let outcomes = Mutex::new(outcomes);
    let hold = move |step: &str| match step {
        "rename the file" => outcomes.lock().unwrap().recv().unwrap_or(Ok(())),
        _ => Ok(()),
    };
    (scratch.checkpoints().with_faults(hold), release)
}

#[tokio::test(flavor = "multi_thread")]
async fn confirmed_rows_count_once_after_each_crash() {
    let scratch = Scratch::new();
    for run in 1..=3 {
        let (sender, numbers) = durable_channel();
        let (view, job) = total(numbers).with_checkpoints(often(&scratch)).materialize();
        let job = tokio::spawn(job);
        let send = |n| {
            let sender = sender.clone();
            tokio::spawn(async move { sender.send((n,)).await })
        };
        for sent in future::join_all((1..=100).map(send)).await {
            sent.unwrap().unwrap();
        }
        assert_eq!(view.rows(), [(5050 * run,)]);
        job.abort();
        assert!(job.await.unwrap_err().is_cancelled());
    }
}

#[test]
fn a_send_waits_for_the_checkpoint_and_a_stop_confirms_what_was_read() {
    let (scratch, (sender, numbers)) = (Scratch::new(), durable_channel());
    let (checkpoints, release) = held(&scratch);
    let query = total(numbers).with_checkpoints(checkpoints);
    let (handle, (view, mut job)) = (query.handle(), query.materialize());
    let mut read = Box::pin(sender.send((5,)));
    assert!((&mut read).now_or_never().is_none());
    assert!(beside(&mut job, view.wait_until(|view| view.rows() == [(5,)])).unwrap());
    assert!((&mut read).now_or_never().is_none());

    handle.stop();
    let mut unread = Box::pin(sender.send((7,)));
    assert!((&mut unread).now_or_never().is_none());
    drop(release);
    block_on(&mut job).unwrap();
    // The job has ended, and has not been dropped.
    read.now_or_never().unwrap().unwrap();
    assert_eq!(unread.now_or_never().unwrap().unwrap_err().kind(), ErrorKind::Stopped);
    assert_eq!(view.rows(), [(5,)]);
}

#[test]
fn a_send_fails_if_the_job_fails_or_is_dropped() {
    let (scratch, (sender, numbers)) = (Scratch::new(), durable_channel());
    let query = sql!("SELECT 6 / n FROM numbers", numbers(n): (i32,) = numbers);
    let (_, mut job) = query.with_checkpoints(scratch.checkpoints()).materialize();
    let (good, bad, ended) =
        block_on(future::join3(sender.send((2,)), sender.send((0,)), &mut job));
    assert_eq!(
        [good, bad, ended.map(drop)].map(|outcome| outcome.unwrap_err().kind()),
        [ErrorKind::Stopped, ErrorKind::Stopped, ErrorKind::Expression]
    );

    let (sender, numbers) = durable_channel();
    drop(total(numbers));
    assert_eq!(block_on(sender.send((1,))).unwrap_err().kind(), ErrorKind::Stopped);
}

#[test]
fn a_send_fails_once_an_earlier_statement_of_its_script_has() {
    let (scratch, (sender, numbers), _warnings) = (Scratch::new(), durable_channel(), quietly());
    let program = sql!(
        "INSERT INTO nowhere SELECT 6 / n FROM zero; INSERT INTO nowhere SELECT n FROM numbers",
        zero(n): (i32,) = [(0,)],
        numbers(n): (i32,) = numbers,
        nowhere(n): (i32,) = Blackhole,
    );
    let mut job = program.with_checkpoints(scratch.checkpoints()).run();
    assert_eq!(block_on(&mut job).unwrap_err().kind(), ErrorKind::Expression);
    assert_eq!(sender.send((1,)).now_or_never().unwrap().unwrap_err().kind(), ErrorKind::Stopped);
}

#[test]
fn a_checkpoint_that_cannot_be_written_confirms_nothing() {
    let (scratch, (sender, numbers)) = (Scratch::new(), durable_channel());
    let (checkpoints, release) = held(&scratch);
    let query = total(numbers).with_checkpoints(checkpoints);
    let (handle, (view, mut job)) = (query.handle(), query.materialize());
    let mut sent = Box::pin(sender.send((5,)));
    assert!((&mut sent).now_or_never().is_none());
    assert!(beside(&mut job, view.wait_until(|view| view.rows() == [(5,)])).unwrap());
    release.send(Err(io::ErrorKind::StorageFull.into())).unwrap();
    handle.stop();
    assert_eq!(block_on(&mut job).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(block_on(sent).unwrap_err().kind(), ErrorKind::Stopped);
}

#[test]
fn a_job_without_checkpoints_refuses_a_channel_even_behind_another_query() {
    let (sender, numbers) = durable_channel();
    let (_, direct) = total(numbers).materialize();
    let (sent, direct) = block_on(future::join(sender.send((1,)), direct));
    assert_eq!(sent.unwrap_err().kind(), ErrorKind::Stopped);
    let (_, outer) =
        sql!("SELECT * FROM t", t: Change<(i32,)> = total(durable_channel().1)).materialize();
    for error in [direct.unwrap_err(), outer.run_blocking().unwrap_err()] {
        assert_eq!(error.kind(), ErrorKind::InvalidOption);
        assert!(error.to_string().contains("`numbers` wait for checkpoints"), "{error}");
    }
}

#[test]
fn the_outer_querys_checkpoints_confirm_an_inner_ones_rows() {
    let (scratch, (sender, numbers)) = (Scratch::new(), durable_channel());
    let query = sql!("SELECT f0 * 2 FROM t" => (i32,), t: Change<(i32,)> = total(numbers));
    let (view, mut job) = query.with_checkpoints(often(&scratch)).materialize();
    beside(&mut job, sender.send_all([(1,), (2,)])).unwrap();
    assert_eq!(view.rows(), [(6,)]);
}

#[test]
fn a_checkpoint_covers_all_rows_of_a_send_or_none() {
    let (scratch, (sender, numbers)) = (Scratch::new(), durable_channel());
    let query = sql!("SELECT n FROM numbers", numbers(n): (i32,) = numbers);
    let handle = query.handle();
    let rows = query
        .with_checkpoints(scratch.checkpoints())
        .assume_stored()
        .rows()
        .inspect(|_| handle.stop());
    let many = (0..10_000).map(|n| (n,));
    let (first, second, count) =
        block_on(future::join3(sender.send_all(many.clone()), sender.send_all(many), rows.count()));
    assert_eq!((first.is_ok(), second.is_ok(), count), (true, false, 10_000));
}

#[test]
fn an_update_and_an_empty_send_are_confirmed() {
    let (scratch, (sender, changes)) = (Scratch::new(), durable_channel());
    let query = sql!("SELECT * FROM t" => (i32,), t: Change<(i32,)> = changes);
    let (view, mut job) = query.with_checkpoints(often(&scratch)).materialize();
    let update = [(ChangeKind::UpdateBefore, 1), (ChangeKind::UpdateAfter, 2)];
    beside(&mut job, sender.send(Change::new(ChangeKind::Insert, (1,)))).unwrap();
    beside(&mut job, sender.send_all(update.map(|(kind, n)| Change::new(kind, (n,))))).unwrap();
    beside(&mut job, sender.send_all([])).unwrap();
    assert_eq!(view.rows(), [(2,)]);
}

#[test]
fn an_abandoned_send_leaves_nothing_in_the_channel() {
    let ((sender, _receiver), row) = (durable_channel(), Rc::new((1,)));
    let mut sent = Box::pin(sender.send(row.clone()));
    assert!((&mut sent).now_or_never().is_none());
    assert_eq!(Rc::strong_count(&row), 2);
    drop(sent);
    assert_eq!(Rc::strong_count(&row), 1);
}

#[test]
fn dropping_the_senders_does_not_finish_the_job_for_good() {
    let scratch = Scratch::new();
    let said = warnings(|| {
        for run in 1..=2 {
            let (sender, numbers) = durable_channel();
            let query = total(numbers).with_checkpoints(often(&scratch));
            let (handle, (view, mut job)) = (query.handle(), query.materialize());
            beside(&mut job, sender.send((1,))).unwrap();
            drop(sender);
            assert!((&mut job).now_or_never().is_none());
            handle.stop();
            job.run_blocking().unwrap();
            assert_eq!(view.rows(), [(run,)]);
        }
    });
    assert_eq!(said, "");
}
