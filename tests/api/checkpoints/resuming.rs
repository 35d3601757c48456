//! What a job does when it is started again.

use std::collections::HashMap;
use std::fs;
use std::sync::mpsc;
use std::time::Duration;

use futures::executor::{block_on, block_on_stream};
use futures::{FutureExt, StreamExt, stream};
use typed_table::prelude::*;
use typed_table::{Aggregate, ErrorKind, Lookup, Resumable, Status};

use super::{Scratch, TO_THE_END, committed, four_sales, numbered, run_with};
use crate::support::{Sale, printed, sales};

sql! { struct Totals(t: Sale) = "SELECT name, SUM(amount) AS total FROM t GROUP BY name"; }

#[test]
fn a_job_goes_on_where_it_stopped_and_does_nothing_once_it_has_finished() {
    let (scratch, (sender, acknowledged)) = (Scratch::new(), mpsc::channel());
    let run = |count| {
        scratch
            .run(
                Totals::query(four_sales().on_commit(|position| sender.send(position).unwrap())),
                count,
            )
            .unwrap()
    };
    assert_eq!(run(2), ["+I[Ann, 1]", "-U[Ann, 1]", "+U[Ann, 3]"]);
    assert_eq!(run(TO_THE_END), ["-U[Ann, 3]", "+U[Ann, 6]", "-U[Ann, 6]", "+U[Ann, 10]"]);
    assert_eq!(run(TO_THE_END), [""; 0]);
    assert_eq!(acknowledged.try_iter().collect::<Vec<_>>(), [2, 4, 4]);
    assert_eq!(scratch.saved(), [scratch.path("checkpoints/job-1/checkpoint-3")]);
}

#[test]
fn after_a_crash_the_consumer_sees_the_changes_since_the_checkpoint_again() {
    let scratch = Scratch::new();
    scratch.run(Totals::query(four_sales()), 1).unwrap();
    for _ in 0..2 {
        let mut changes = block_on_stream(
            Totals::query(four_sales())
                .with_checkpoints(scratch.checkpoints())
                .assume_stored()
                .changelog(),
        );
        assert_eq!(changes.nth(1).unwrap().unwrap().to_string(), "+U[Ann, 3]");
    }
}

#[test]
fn a_graceful_stop_fires_no_window() {
    #[derive(Table)]
    struct Click {
        #[table(rowtime, delay = "0s")]
        at: i64,
    }
    let scratch = Scratch::new();
    let query = || {
        sql!(
            "SELECT COUNT(*) FROM TUMBLE(TABLE t, DESCRIPTOR(`at`), INTERVAL '1' SECOND) GROUP BY window_start, window_end",
            t: Click = numbered([1, 1001, 500, 1002].map(|at| Click { at }).into()),
        )
    };
    assert_eq!(scratch.run(query(), 1).unwrap(), ["+I[1]"]);
    assert_eq!(scratch.run(query(), TO_THE_END).unwrap(), ["+I[2]"]);
}

#[test]
fn a_view_has_its_rows_again() {
    let scratch = Scratch::new();
    for _ in 0..2 {
        let query = sql!("SELECT name, amount / 2 AS half FROM t", t: Sale = four_sales());
        let (view, job) = query.with_checkpoints(scratch.checkpoints()).materialize();
        job.run_blocking().unwrap();
        assert_eq!(
            view.with_rows(|rows| rows.map(|row| row.half).collect::<Vec<_>>()),
            [0, 1, 1, 2]
        );
    }
}

#[test]
fn a_view_is_ready_once_it_has_the_rows_of_its_checkpoint() {
    let scratch = Scratch::new();
    let start = |amounts: &'static [i32]| {
        let input = Resumable::new(move |_: Option<u64>| {
            let sale = |&amount| (0, Sale { name: "Ann".into(), amount });
            stream::iter(amounts.iter().map(sale)).chain(stream::pending())
        });
        let query = Totals::query(input).with_checkpoints(scratch.checkpoints());
        let handle = query.handle();
        let (view, job) = query.materialize();
        assert!(view.ready().now_or_never().is_none() && matches!(view.status(), Status::Starting));
        let job = std::thread::spawn(|| job.run_blocking());
        let rows = block_on(view.ready()).map(|()| view.len());
        handle.stop();
        assert_eq!(job.join().unwrap().is_ok(), rows.is_ok());
        rows.map_err(|error| error.kind())
    };
    assert_eq!([start(&[]), start(&[1]), start(&[])], [Ok(0), Ok(1), Ok(1)]);
    fs::write(scratch.saved().remove(0), "damaged").unwrap();
    assert_eq!(start(&[]), Err(ErrorKind::Checkpoint));
}

#[test]
fn an_idle_job_does_not_write_the_same_checkpoint_again() {
    let scratch = Scratch::new();
    let (commit, commits) = mpsc::channel();
    let (sender, receiver) = futures::channel::mpsc::unbounded();
    let input = Resumable::new(|_: Option<u64>| receiver).on_commit(move |at| _ = commit.send(at));
    let query = Totals::query(input)
        .with_checkpoints(scratch.checkpoints().interval(Duration::from_millis(1)));
    let job = std::thread::spawn(|| query.for_each(|_| {}).run_blocking());
    let files_after = |position: u64| {
        sender.unbounded_send((position, Sale { name: "Ann".into(), amount: 1 })).unwrap();
        let commits = commits.iter().filter(|at| *at == position);
        commits.take(5).map(|_| scratch.saved()).collect::<Vec<_>>()
    };
    let (first, second) = (files_after(1), files_after(2));
    assert!(first.iter().all(|files| *files == first[0]), "{first:?}");
    assert_ne!(first[0], second[0]);
    drop(sender);
    job.join().unwrap().unwrap();
}

#[test]
fn inner_queries_and_lookups_take_part_at_any_moment() {
    #[derive(Table, Clone)]
    struct Rate {
        #[table(primary_key)]
        name: String,
        rate: i32,
    }
    let query = || {
        let rates = HashMap::from([("Ann".to_owned(), 10), ("Bo".to_owned(), 100)]);
        let lookup = Lookup::new(move |name: String| {
            std::future::ready(Ok::<_, typed_table::Error>(
                rates.get(&name).map(|&rate| Rate { name, rate }),
            ))
        });
        let rows = sales(&[("Ann", 1), ("Bo", 2), ("Cy", 3), ("Ann", 4), ("Bo", 5)]);
        let priced = sql!(
            "SELECT s.name, s.amount * r.rate AS amount FROM (SELECT *, PROCTIME() AS pt FROM t) s JOIN r FOR SYSTEM_TIME AS OF s.pt ON s.name = r.name" => Sale,
            t: Sale = numbered(rows),
            r: Rate = lookup,
        );
        sql!("SELECT MAX(total), COUNT(*) FROM totals", totals: Totals = Totals::query(priced))
    };
    let unbroken = printed(query());
    for count in 1..unbroken.len() {
        let scratch = Scratch::new();
        let often = scratch.checkpoints().interval(Duration::ZERO);
        assert_eq!(
            [run_with(often, query(), count).unwrap(), scratch.run(query(), TO_THE_END).unwrap()]
                .concat(),
            unbroken
        );
    }
}

#[test]
fn a_script_skips_the_statements_that_have_finished() {
    let scratch = Scratch::new();
    let run = |divisor| {
        let script = sql!(
            "CREATE TABLE o (n INT) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'csv');
             INSERT INTO o VALUES (1);
             INSERT INTO o VALUES (4 / :divisor);",
            path: std::path::PathBuf = scratch.path("out"),
            divisor: i32 = divisor,
        );
        script.with_checkpoints(scratch.checkpoints()).run_blocking()
    };
    assert_eq!(run(0).unwrap_err().kind(), ErrorKind::Expression);
    run(2).and_then(|_| run(2)).unwrap();
    assert_eq!(committed(&scratch.path("out")), ["1", "2"]);
}

#[test]
fn a_stopped_script_starts_no_further_statement() {
    let (mut first, mut second, (sender, handles)) =
        (Vec::new(), Vec::<Sale>::new(), mpsc::channel::<typed_table::Handle>());
    let rows = stream::iter(sales(&[("Ann", 1)]))
        .inspect(move |_| handles.recv().unwrap().stop())
        .chain(stream::pending());
    let script = sql!("INSERT INTO a SELECT * FROM t; INSERT INTO b VALUES ('Bo', 2)", t: Sale = rows, a: Sale = &mut first, b: Sale = &mut second);
    sender.send(script.handle()).unwrap();
    assert!(script.run_blocking().unwrap().was_stopped());
    assert_eq!((first.len(), second.len()), (1, 0));
}

#[test]
fn a_damaged_checkpoint_is_refused_and_one_that_was_never_committed_is_ignored() {
    let scratch = Scratch::new();
    scratch.run(Totals::query(four_sales()), 1).unwrap();
    let (path, pending) = (scratch.saved().remove(0), scratch.path("checkpoints/job-1/.pending"));
    let whole = fs::read(&path).unwrap();
    let flipped = (0..whole.len())
        .step_by(7)
        .map(|at| [&whole[..at], &[whole[at] ^ 1], &whole[at + 1..]].concat());
    for damaged in flipped.chain([Vec::new(), whole[..whole.len() - 1].to_vec()]) {
        fs::write(&path, &damaged).unwrap();
        let error = scratch.run(Totals::query(four_sales()), 1).unwrap_err();
        assert!(error.file() == Some(&path) && error.to_string().contains("is damaged"), "{error}");
        assert_eq!(fs::read(&path).unwrap(), damaged);
    }
    fs::write(&path, &whole).and_then(|()| fs::write(pending, "half")).unwrap();
    assert_eq!(scratch.run(Totals::query(four_sales()), 1).unwrap(), ["-U[Ann, 1]", "+U[Ann, 3]"]);
}

#[test]
fn two_jobs_cannot_share_a_directory() {
    let scratch = Scratch::new();
    let mut first = block_on_stream(
        Totals::query(four_sales())
            .with_checkpoints(scratch.checkpoints())
            .assume_stored()
            .changelog(),
    );
    first.next().unwrap().unwrap();
    let error = scratch.run(Totals::query(four_sales()), 1).unwrap_err();
    assert!(
        error.to_string().ends_with("another job is using this directory of checkpoints"),
        "{error}"
    );
    drop(first);
    scratch.run(Totals::query(four_sales()), 1).unwrap();
}

#[test]
fn an_aggregate_that_cannot_be_saved_is_refused_at_the_start() {
    #[derive(Default, Clone)]
    struct Latest(i32);
    #[typed_table::aggregate]
    impl Aggregate<i32> for Latest {
        type Output = i32;
        fn add(&mut self, value: i32) {
            self.0 = value;
        }
        fn result(&self) -> i32 {
            self.0
        }
    }
    let query = sql!("SELECT latest(amount) FROM t", t: Sale = four_sales(), fn Latest as latest);
    let error = Scratch::new().run(query, 1).unwrap_err().to_string();
    assert!(error.contains("add `fn save` and `fn restore`"), "{error}");
}

#[derive(Table, Clone)]
struct Known {
    #[table(primary_key)]
    name: String,
}

#[test]
fn a_stop_ends_a_job_whose_filter_has_left_half_an_update_to_a_lookup() {
    let sale = |kind, amount| Change::new(kind, Sale { name: "Ann".into(), amount });
    let changes = [
        sale(ChangeKind::Insert, 1),
        sale(ChangeKind::UpdateBefore, 1),
        sale(ChangeKind::UpdateAfter, 20),
    ];
    let (sender, all_read) = mpsc::channel();
    let quiet = stream::poll_fn(move |_| {
        let _ = sender.send(());
        std::task::Poll::Pending
    });
    let query = sql!(
        "SELECT s.name FROM (SELECT *, PROCTIME() AS pt FROM t WHERE amount < 10) s JOIN r FOR SYSTEM_TIME AS OF s.pt ON s.name = r.name",
        t: Change<Sale> = stream::iter(changes).chain(quiet),
        r: Known = Lookup::new(|name: String| std::future::ready(Ok::<_, typed_table::Error>(Some(Known { name })))),
    );
    let (handle, (view, job)) = (query.handle(), query.materialize());
    std::thread::spawn(move || all_read.recv().map(|()| handle.stop()));
    assert!(job.run_blocking().unwrap().was_stopped() && view.is_empty());
}

#[test]
fn a_stop_ends_a_job_whose_inner_query_looks_up_for_ever_and_gives_nothing() {
    let (sender, asked) = mpsc::channel();
    let nobody =
        Lookup::new(move |_: String| std::future::ready(sender.send(()).map(|()| None::<Known>)));
    let inner = sql!(
        "SELECT s.name, s.amount FROM (SELECT *, PROCTIME() AS pt FROM t) s JOIN r FOR SYSTEM_TIME AS OF s.pt ON s.name = r.name" => Sale,
        t: Sale = stream::repeat(Sale { name: "Ann".into(), amount: 1 }),
        r: Known = nobody,
    );
    let query = Totals::query(inner);
    let handle = query.handle();
    std::thread::spawn(move || asked.iter().for_each(|()| handle.stop()));
    assert!(query.for_each(|_| {}).run_blocking().unwrap().was_stopped());
}
