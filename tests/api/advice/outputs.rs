//! Advice on results, sinks and sets of queries.

use futures::StreamExt;
use futures::executor::block_on_stream;
use typed_table::connector::{AsyncSink, BoxError, DebeziumJson, FileSystem};
use typed_table::prelude::*;
use typed_table::{QuerySet, Shared};

use crate::checkpoints::Scratch;
use crate::support::{Sale, printed, rows, sales};

fn ann() -> Vec<Sale> {
    sales(&[("Ann", 12)])
}

// "name them after the SQL, as in `sql!(\"…\" => Sale, …)`", "add `+ AppendOnly` to the plan's bounds"
fn copies() -> Query<impl PlanOf<Sale> + AppendOnly + Send> {
    sql!("SELECT * FROM t" => Sale, t: Sale = ann())
}

// "add `+ HasKey` to the plan's bounds"
fn totals() -> Query<impl PlanOf<Sale> + HasKey + Send> {
    sql!("SELECT name, SUM(amount) AS amount FROM t GROUP BY name" => Sale, t: Sale = ann())
}

#[test]
fn results() {
    assert_eq!(rows(copies()), ann());
    assert_eq!(block_on_stream(totals().upserts()).count(), 1);

    // "take `.changelog()` to see each change, or `.materialize()` for the current table"
    assert_eq!(printed(totals()), ["+I[Ann, 12]"]);
    let (view, job) = totals().materialize();
    job.run_blocking().unwrap();
    assert_eq!(view.rows(), ann());
}

#[test]
fn sinks_of_an_insert() {
    // "to take each change, bind it as `totals: Change<…>`", "use `String` for `&str`"
    macro_rules! sum_into {
        ($sink:expr) => {
            sql!(
                "INSERT INTO totals SELECT name, SUM(amount) FROM sales GROUP BY name",
                sales: Sale = ann(),
                totals: Change<Sale> = $sink,
            )
        };
    }
    let (scratch, mut held) = (Scratch::new(), Vec::new());
    let (sender, received) = std::sync::mpsc::channel();
    let (own, lent) = (sender.clone(), sender.clone());
    let (futures_sink, stream) = futures::channel::mpsc::unbounded();

    // "expected an `AsyncSink`, a `futures::Sink`, a `&mut Vec`, a closure or a connector"
    sum_into!(futures_sink).run_blocking().unwrap();
    sum_into!(&mut held).run_blocking().unwrap();
    // "for another sender, write `|row| sender.send(row)`"
    sum_into!(|row| sender.send(row)).run_blocking().unwrap();
    // "a closure, which may be `async move`, takes one row, and returns nothing or a `Result<(), E>`"
    sum_into!(async move |row| own.send(row)).run_blocking().unwrap();
    sum_into!(async move |row| lent.send(row).unwrap()).run_blocking().unwrap();
    // "only if it can store changes, as with `DebeziumJson`"
    let changes = FileSystem::new(scratch.path("totals")).format(DebeziumJson::new());
    sum_into!(changes).run_blocking().unwrap();

    let counts = [block_on_stream(stream).count(), held.len(), received.try_iter().count()];
    assert_eq!(counts, [1, 1, 3]);
    assert_eq!(scratch.path("totals").read_dir().unwrap().count(), 1);
}

#[test]
fn a_sink_for_a_result() {
    struct Forward(std::sync::mpsc::Sender<Change<Sale>>);

    impl AsyncSink for Forward {
        // "its `Item` must be a `Change` of the query's row"
        type Item = Change<Sale>;

        async fn write(&mut self, changes: Vec<Self::Item>) -> Result<(), BoxError> {
            Ok(changes.into_iter().try_for_each(|change| self.0.send(change))?)
        }
    }

    let (sender, received) = std::sync::mpsc::channel();
    totals().write_to(Forward(sender)).run_blocking().unwrap();
    assert_eq!(received.try_iter().count(), 1);
}

#[test]
fn members_of_a_set() {
    sql! {
        struct Read(sales: Sale) = "SELECT * FROM sales";
    }
    let (scratch, held, mut set) = (Scratch::new(), ann(), QuerySet::new());
    std::fs::write(scratch.path("t.csv"), "name,amount\nBo,1\n").unwrap();

    // "make it a stream with `futures::stream::iter`"
    let shared: Shared<Sale> = set.input("sales", futures::stream::iter(ann()));
    let streamed = set.view("streamed", Read::query(&shared));
    // "read a connector in a named query, and call `.share()` on that"
    let (file, shared) = Read::query(FileSystem::new(scratch.path("t.csv"))).share();
    set.add("file", file);
    let read = set.view("read", sql!("SELECT name FROM t", t: Read = &shared));
    // "for a stream, call `.acknowledged()` on it, and add the job that comes with it"
    let (stream, job) = Read::query(ann()).rows().acknowledged();
    set.add("stream", job);
    // "bind a reference to a collection in each query"
    let lent = set.view("lent", Read::query(&held));

    let taken = stream.map(|(_, ack)| ack.acknowledge()).count();
    let (taken, outcome) =
        futures::executor::block_on(async { futures::join!(taken, set.into_program().run()) });
    outcome.unwrap();
    assert_eq!([streamed.rows().len(), read.rows().len(), lent.rows().len(), taken], [1; 4]);
}
