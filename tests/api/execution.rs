//! How a query lives among other tasks.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::channel::mpsc;
use futures::executor::{block_on, block_on_stream};
use futures::{FutureExt, SinkExt, Stream, StreamExt, TryStreamExt, stream};
use typed_table::prelude::*;

use crate::support::{Sale, printed, sales};

fn sale(amount: i32) -> Sale {
    Sale { name: "Ann".to_owned(), amount }
}

fn totals(input: impl Stream<Item = Sale> + Send) -> Query<impl Plan<Row = Sale> + Send> {
    sql!("SELECT name, SUM(amount) AS amount FROM sales GROUP BY name" => Sale, sales: Sale = input)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_returned_query_is_spawned_on_tokio() {
    let (mut sender, receiver) = mpsc::channel(1);
    let task = tokio::spawn(
        totals(receiver).changelog().map_ok(|change| change.to_string()).try_collect::<Vec<_>>(),
    );
    sender.send_all(&mut stream::iter([1, 2].map(sale).map(Ok))).await.unwrap();
    drop(sender);
    assert_eq!(task.await.unwrap().unwrap(), ["+I[Ann, 1]", "-U[Ann, 1]", "+U[Ann, 3]"]);
}

#[tokio::test]
async fn for_each_and_programs_are_send() {
    let job = sql!("SELECT name FROM sales", sales: Sale = sales(&[("Ann", 1)]))
        .for_each(|change| assert_eq!(change.row.name, "Ann"));
    tokio::spawn(job).await.unwrap().unwrap();
    let program = sql!("CREATE TABLE nowhere WITH ('connector' = 'blackhole') AS SELECT 1 AS n");
    tokio::spawn(program.run()).await.unwrap().unwrap();
}

#[test]
fn an_input_need_not_be_send() {
    let shared = [Rc::new(sale(4))];
    assert_eq!(printed(sql!("SELECT amount FROM sales", sales: Sale = shared)), ["+I[4]"]);
}

#[test]
fn a_result_comes_while_the_input_is_open() {
    let (sender, receiver) = mpsc::unbounded();
    let mut changes = totals(receiver).changelog();
    assert!(changes.next().now_or_never().is_none());
    sender.unbounded_send(sale(5)).unwrap();
    assert_eq!(block_on(changes.next()).unwrap().unwrap().row, sale(5));
}

#[test]
fn a_slow_consumer_slows_the_input() {
    let read = Cell::new(0);
    let endless = (0..).map(sale).inspect(|_| read.set(read.get() + 1));
    let mut rows = block_on_stream(sql!("SELECT amount FROM sales", sales: Sale = endless).rows());
    for taken in 1..=3 {
        rows.next().unwrap().unwrap();
        assert_eq!(read.get(), taken);
    }
}

#[tokio::test]
async fn a_busy_query_yields_to_other_tasks() {
    let has_run = Arc::new(AtomicBool::new(false));
    let flag = has_run.clone();
    tokio::spawn(async move { flag.store(true, Ordering::Relaxed) });
    let until_then = (0..1_000_000).map(sale).take_while(|_| !has_run.load(Ordering::Relaxed));
    let mut rows =
        sql!("SELECT amount FROM sales WHERE amount < 0", sales: Sale = until_then).rows();
    assert!(rows.next().await.is_none());
    assert!(has_run.load(Ordering::Relaxed));
}

#[test]
fn dropping_a_query_drops_its_input() {
    let (sender, receiver) = mpsc::unbounded();
    let mut changes = totals(receiver).changelog();
    assert!(changes.next().now_or_never().is_none());
    drop(changes);
    assert!(sender.unbounded_send(sale(1)).is_err());
}

#[test]
fn a_quiet_input_does_not_starve_a_busy_one() {
    let query = sql!(
        "SELECT amount FROM quiet UNION ALL SELECT amount FROM busy UNION ALL SELECT amount FROM late",
        quiet: Sale = stream::pending::<Sale>(),
        busy: Sale = std::iter::repeat(sale(0)),
        late: Sale = [sale(1)],
    );
    assert!(block_on_stream(query.rows()).take(5000).any(|row| row.unwrap().amount == 1));
}

#[test]
fn one_query_feeds_another() {
    let large =
        sql!("SELECT * FROM sales WHERE amount > 1" => Sale, sales: Sale = [1, 2].map(sale));
    assert_eq!(printed(sql!("SELECT amount FROM large", large: Sale = large.rows())), ["+I[2]"]);
}
