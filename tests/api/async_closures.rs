//! Async closures as the sinks of an `INSERT`.

use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use futures::channel::{mpsc, oneshot};
use futures::{FutureExt, SinkExt, StreamExt};
use typed_table::prelude::*;
use typed_table::{Checkpoints, ErrorKind, durable_channel};

use crate::support::{Sale, sales};

fn input() -> Vec<Sale> {
    sales(&[("Ann", 1), ("Bo", 20), ("Ann", 30)])
}

#[tokio::test]
async fn each_insert_can_have_a_closure() {
    let (totals, names) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(String::new())));
    let (own_totals, own_names) = (totals.clone(), names.clone());
    let program = sql!(
        "EXECUTE STATEMENT SET BEGIN
           INSERT INTO totals SELECT name, SUM(amount) FROM sales GROUP BY name;
           INSERT INTO names SELECT name FROM sales;
         END",
        sales: Sale = input(),
        totals: Change<Sale> = async move |change| {
            tokio::task::yield_now().await;
            own_totals.lock().unwrap().push(format!("{} {}", change.kind, change.row.amount));
        },
        names: (String,) = async move |(name,)| own_names.lock().unwrap().push_str(&name),
    );
    program.run().await.unwrap();
    assert_eq!(*totals.lock().unwrap(), ["+I 1", "+I 20", "-U 1", "+U 31"]);
    assert_eq!(*names.lock().unwrap(), "AnnBoAnn");
}

#[tokio::test]
async fn a_closure_that_owns_what_it_captures_can_be_spawned() {
    let (mut sender, receiver) = mpsc::channel(0);
    let send = async move |sale: Sale| sender.send(sale).await;
    let job =
        tokio::spawn(table!(sales.insert_into(out), sales: Sale = input(), out: Sale = send).run());
    assert_eq!(receiver.collect::<Vec<_>>().await, input());
    job.await.unwrap().unwrap();
}

#[test]
fn an_async_function_and_a_closure_that_returns_a_future_serve_too() {
    static SUM: AtomicUsize = AtomicUsize::new(0);
    async fn add((amount,): (usize,)) {
        SUM.fetch_add(amount, SeqCst);
    }
    let program = sql!(
        "INSERT INTO first VALUES (1), (2); INSERT INTO second VALUES (10)",
        first: (usize,) = add,
        second: (usize,) = |(amount,)| async move { add((amount * 2,)).await },
    );
    program.run_blocking().unwrap();
    assert_eq!(SUM.load(SeqCst), 23);
}

#[test]
fn a_call_holds_the_input_back() {
    let (read, (permit, mut permits)) = (AtomicUsize::new(0), mpsc::unbounded());
    let numbers = (0..).map(|number| (number,)).inspect(|_| _ = read.fetch_add(1, SeqCst));
    let program = table!(t.insert_into(out), t: (i32,) = numbers, out: (i32,) = async move |_| _ = permits.next().await);
    let mut job = pin!(program.run());
    for calls in 1..5 {
        assert!(job.as_mut().now_or_never().is_none());
        assert_eq!(read.load(SeqCst), calls);
        permit.unbounded_send(()).unwrap();
    }
}

#[test]
fn an_error_ends_the_job_and_no_call_follows_it() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counted = calls.clone();
    let program = table!(
        sales.insert_into(alerts),
        sales: Sale = input(),
        alerts: Sale = async move |sale| {
            counted.fetch_add(1, SeqCst);
            if sale.amount > 9 { Err("too much") } else { Ok(()) }
        },
    );
    let error = program.run_blocking().unwrap_err();
    assert_eq!(
        (error.kind(), error.to_string().as_str(), calls.load(SeqCst)),
        (ErrorKind::Output, "cannot insert into `alerts`: too much", 2)
    );
}

#[tokio::test]
async fn a_checkpoint_covers_a_row_only_once_its_call_has_ended_well() {
    for is_stored in [true, false] {
        let (directory, (sender, rows)) = (tempfile::tempdir().unwrap(), durable_channel());
        let ((call, mut calls), (outcome, mut awaited)) = (mpsc::unbounded(), oneshot::channel());
        let program = table!(
            t.insert_into(out),
            t: (i32,) = rows,
            out: (i32,) = async move |row| -> Result<(), &str> {
                call.unbounded_send(row).unwrap();
                (&mut awaited).await.unwrap()
            },
        );
        let handle = program.handle();
        let job = tokio::spawn(program.with_checkpoints(Checkpoints::new(directory.path())).run());
        let sent = tokio::spawn(async move { sender.send((7,)).await.is_ok() });
        assert_eq!(calls.next().await, Some((7,)));
        assert!(!sent.is_finished());
        outcome.send(if is_stored { Ok(()) } else { Err("refused") }).unwrap();
        assert_eq!(sent.await.unwrap(), is_stored);
        handle.stop();
        assert_eq!(job.await.unwrap().is_ok(), is_stored);
    }
}
