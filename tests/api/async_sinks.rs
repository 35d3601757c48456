//! The batches and upserts of an async sink.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use futures::FutureExt;
use typed_table::ErrorKind;
use typed_table::connector::{AsyncSink, BoxError};
use typed_table::prelude::*;

use crate::support::{Sale, for_seeds, sales};

/// Keeps its batches, and takes a few polls for each.
struct Batches<T>(Arc<Mutex<Vec<Vec<T>>>>);

impl<T> Batches<T> {
    fn new() -> Self {
        Self(Arc::default())
    }

    fn sink(&self) -> Self {
        Self(self.0.clone())
    }

    fn take(&self) -> Vec<Vec<T>> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl<T: Send + 'static> AsyncSink for Batches<T> {
    type Item = T;

    async fn write(&mut self, batch: Vec<T>) -> Result<(), BoxError> {
        tokio::task::yield_now().await;
        self.0.lock().unwrap().push(batch);
        Ok(())
    }
}

#[test]
fn rows_come_in_order_and_in_batches() {
    let batches = Batches::<(i32,)>::new();
    let query = sql!("SELECT n FROM t" => (i32,), t(n): (i32,) = (0..5000).map(|n| (n,)));
    query.write_to(batches.sink()).run_blocking().unwrap();
    let batches = batches.take();
    assert!(batches.iter().all(|batch| (1..=1024).contains(&batch.len())) && batches.len() < 500);
    assert!(batches.concat().into_iter().eq((0..5000).map(|n| (n,))));
}

#[derive(Table, Debug)]
struct Total {
    #[table(primary_key)]
    name: String,
    total: i32,
}

/// The table that the upserts leave.
fn applied(batches: Vec<Vec<Change<Total>>>) -> BTreeMap<String, i32> {
    let mut table = BTreeMap::new();
    for batch in batches {
        let keys: BTreeMap<_, _> = batch.iter().map(|change| (&change.row.name, ())).collect();
        assert_eq!(keys.len(), batch.len(), "a key is there twice");
        for Change { kind, row } in batch {
            match kind {
                ChangeKind::Insert | ChangeKind::UpdateAfter => table.insert(row.name, row.total),
                ChangeKind::Delete => table.remove(&row.name),
                ChangeKind::UpdateBefore => panic!("an upsert is no `-U`"),
            };
        }
    }
    table
}

#[test]
fn upserts_leave_the_table_of_the_result() {
    for_seeds(|random| {
        let (keys, count) = (random.usize(1..2500), random.usize(..3000));
        let sale = |_| Sale { name: random.usize(..keys).to_string(), amount: random.i32(-5..6) };
        let input: Vec<_> = (0..count).map(sale).collect();
        let mut expected = BTreeMap::new();
        for Sale { name, amount } in &input {
            *expected.entry(name.clone()).or_default() += amount;
        }
        expected.retain(|_, total| *total > 0);

        let batches = Batches::new();
        let query = sql!(
            "SELECT name, SUM(amount) AS total FROM t GROUP BY name HAVING SUM(amount) > 0" => Total,
            t: Sale = &input,
        );
        query.write_to(batches.sink()).run_blocking().unwrap();
        assert_eq!(applied(batches.take()), expected);

        let program = sql!(
            "INSERT INTO o SELECT name, SUM(amount) FROM t GROUP BY name HAVING SUM(amount) > 0",
            t: Sale = &input,
            o: Change<Total> = batches.sink(),
        );
        program.run_blocking().unwrap();
        assert_eq!(applied(batches.take()), expected);
    });
}

#[test]
fn without_a_key_a_batch_has_every_change() {
    let batches = Batches::<Change<(i32,)>>::new();
    let query = sql!(
        "SELECT SUM(amount) FROM t GROUP BY name" => (i32,),
        t: Sale = sales(&[("Ann", 1), ("Ann", 2)]),
    );
    query.write_to(batches.sink()).run_blocking().unwrap();
    let changes: Vec<_> = batches.take().concat().iter().map(Change::to_string).collect();
    assert_eq!(changes, ["+I[1]", "-U[1]", "+U[3]"]);
}

/// Holds a lock for the length of a write, as a sink holds the one connection of a pool.
struct Pooled(Arc<tokio::sync::Mutex<usize>>, usize);

impl AsyncSink for Pooled {
    type Item = (i32,);

    async fn write(&mut self, batch: Vec<(i32,)>) -> Result<(), BoxError> {
        let mut rows = self.0.lock().await;
        for _ in 0..self.1 {
            tokio::task::yield_now().await;
        }
        *rows += batch.len();
        if batch.contains(&(-1,)) { Err("a negative number".into()) } else { Ok(()) }
    }
}

#[test]
fn sinks_that_share_a_connection_do_not_block_each_other() {
    let pool = Arc::default();
    let program = sql!(
        "EXECUTE STATEMENT SET BEGIN
           INSERT INTO first SELECT n FROM t WHERE n < 1024;
           INSERT INTO second SELECT n FROM t WHERE n >= 1024;
         END",
        t(n): (i32,) = (0..20_000).map(|n| (n,)),
        first: (i32,) = Pooled(Arc::clone(&pool), 100),
        second: (i32,) = Pooled(Arc::clone(&pool), 0),
    );
    program.run_blocking().unwrap();
    assert_eq!(*pool.try_lock().unwrap(), 20_000);
}

fn copy(
    numbers: impl Iterator<Item = (i32,)>,
    sink: Pooled,
) -> typed_table::Job<impl typed_table::Task> {
    sql!("SELECT n FROM t" => (i32,), t(n): (i32,) = numbers).write_to(sink)
}

#[test]
fn a_slow_sink_holds_the_input_back_and_its_error_ends_the_job() {
    let (pool, read) = (Arc::<tokio::sync::Mutex<usize>>::default(), std::cell::Cell::new(0));
    let numbers = (-1..).map(|n| (n,)).inspect(|_| read.update(|rows| rows + 1));
    let (taken, mut job) = (pool.try_lock().unwrap(), copy(numbers, Pooled(pool.clone(), 0)));
    (0..10).for_each(|_| assert!((&mut job).now_or_never().is_none()));
    assert!(read.get() <= 2048, "{} rows", read.get());

    drop(taken);
    let error = job.run_blocking().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Output);
    assert_eq!(error.to_string(), "cannot store the result: a negative number");
}
