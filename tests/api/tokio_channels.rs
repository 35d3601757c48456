//! The ends of tokio's channels as inputs and sinks.

use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use futures::{FutureExt, TryStreamExt};
use tokio::sync::mpsc;
use typed_table::prelude::*;
use typed_table::{Checkpoints, ErrorKind};

use crate::support::{Sale, ready, sales};

sql! {
    struct Doubled(numbers(n): (i32,)) = "SELECT 2 * n AS n FROM numbers";
}

#[tokio::test]
async fn rows_pass_from_a_receiver_to_a_sender_until_the_last_sender_is_gone() {
    let ((input, incoming), (outgoing, mut output)) = (mpsc::channel(1), mpsc::channel(1));
    let program = sql!("INSERT INTO out SELECT * FROM t WHERE amount > 0", t: Sale = incoming, out: Sale = outgoing);
    let job = tokio::spawn(program.run());
    for sale in sales(&[("Ann", 1), ("Bo", 20), ("Ann", 30)]) {
        input.send(sale.clone()).await.unwrap();
        assert_eq!(output.recv().await, Some(sale));
    }
    drop(input);
    assert_eq!(output.recv().await, None);
    job.await.unwrap().unwrap();
}

#[tokio::test]
async fn a_busy_receiver_gives_all_that_waits_in_it() {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    (0..1000).for_each(|n| sender.send((n,)).unwrap());
    let mut rows = Doubled::query(&mut receiver).rows();
    assert_eq!(ready(&mut rows).len(), 1000);
    sender.send((21,)).unwrap();
    drop(sender);
    assert_eq!(rows.try_collect::<Vec<_>>().await.unwrap(), [Doubled { n: 42 }]);
}

#[test]
fn a_full_channel_holds_the_input_back() {
    let (read, (sender, mut taken)) = (AtomicUsize::new(0), mpsc::channel(3));
    let numbers = (0..).map(|number| (number,)).inspect(|_| _ = read.fetch_add(1, SeqCst));
    let mut job =
        pin!(table!(t.insert_into(out), t: (usize,) = numbers, out: (usize,) = sender).run());
    for number in 0..5 {
        assert!(job.as_mut().now_or_never().is_none());
        assert_eq!((taken.try_recv(), read.load(SeqCst)), (Ok((number,)), number + 4));
    }
}

#[test]
fn the_last_insert_ends_the_channel() {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let program =
        sql!("INSERT INTO out VALUES (1); INSERT INTO out VALUES (2)", out: (i32,) = sender);
    let mut job = pin!(program.run());
    job.as_mut().now_or_never().unwrap().unwrap();
    let received = [(); 3].map(|()| receiver.try_recv());
    assert_eq!(received, [Ok((1,)), Ok((2,)), Err(mpsc::error::TryRecvError::Disconnected)]);
}

#[test]
fn a_closed_channel_fails_the_job() {
    let closed = (ErrorKind::Output, "cannot insert into `out`: the channel is closed".to_owned());
    let (sender, _) = mpsc::unbounded_channel();
    let error =
        sql!("INSERT INTO out VALUES (1)", out: (i32,) = sender).run_blocking().unwrap_err();
    assert_eq!((error.kind(), error.to_string()), closed);

    let (sender, receiver) = mpsc::channel(1);
    let mut job = pin!(sql!("INSERT INTO out VALUES (1), (2)", out: (i32,) = sender).run());
    assert!(job.as_mut().now_or_never().is_none());
    drop(receiver);
    let error = job.now_or_never().unwrap().unwrap_err();
    assert_eq!((error.kind(), error.to_string()), closed);
}

#[test]
fn checkpoints_do_not_take_a_sent_row_for_stored_unless_told_to() {
    let (directory, (sender, mut receiver)) = (tempfile::tempdir().unwrap(), mpsc::channel(1));
    let program = || {
        sql!("INSERT INTO out VALUES (1)", out: (i32,) = sender.clone())
            .with_checkpoints(Checkpoints::new(directory.path()))
    };
    let refusal = program().run_blocking().unwrap_err().to_string();
    assert!(refusal.contains("cannot know when the channel"), "{refusal}");
    program().assume_stored().run_blocking().unwrap();
    assert_eq!(receiver.try_recv(), Ok((1,)));
}
