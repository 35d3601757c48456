//! A set has one checkpoint.

use std::time::Duration;

use futures::executor::block_on;
use futures::{FutureExt, StreamExt, future};
use typed_table::connector::{FileSystem, Json};
use typed_table::prelude::*;
use typed_table::{ErrorKind, QuerySet, Shared, durable_channel};

use super::*;
use crate::checkpoints::{Scratch, beside, committed, numbered};
use crate::support::{quietly, warnings};
use crate::trials::backends;

#[test]
fn after_crashes_and_stops_each_output_has_each_row_once() {
    let _warnings = quietly();
    for seed in 0..8 {
        let (random, scratch) = (&mut fastrand::Rng::with_seed(seed), Scratch::new());
        let rows = usage(random, 6000);
        for run in 0.. {
            let mut set = QuerySet::new();
            let input: Shared<Usage> = set.input("usage", numbered(rows.clone()));
            let (unique_query, unique) = Unique::query(&input).share();
            set.add("unique", unique_query);
            let (totals_query, totals) = Totals::query(&unique).share();
            let by_customer = set.view("totals", totals_query);
            let grand = set.view("grand", GrandTotal::query(&totals));
            let repeats = set.view("repeats", Repeats::query(&input, &unique));
            let archive = sql!(
                "INSERT INTO archive SELECT units FROM w",
                w: Windows = Windows::query(&unique),
                archive(units): (i64,) = FileSystem::new(scratch.path("out")).format(Json::new()),
            );
            set.add("archive", archive);
            let program = set
                .into_program()
                .with_checkpoints(scratch.checkpoints().interval(Duration::from_millis(1)));
            let program = program.with_state_backend(random.choice(backends(64 << 10)).unwrap());
            let (handle, mut job, until) = (program.handle(), program.run(), random.i64(0..30_000));
            let is_far_enough =
                grand.wait_until(|view| run < 4 && view.rows().iter().any(|row| row.units > until));
            let ended = match block_on(future::select(&mut job, Box::pin(is_far_enough))) {
                future::Either::Left((ended, _)) => ended,
                future::Either::Right(_) if random.bool() => continue,
                future::Either::Right((_, job)) => {
                    handle.stop();
                    block_on(job)
                }
            };
            if !ended.unwrap().was_stopped() {
                let archived = committed(&scratch.path("out"));
                let archived = archived.iter().map(|line| {
                    line.trim_matches(|c: char| !c.is_ascii_digit()).parse::<i64>().unwrap()
                });
                let sums = [
                    grand.rows()[0].units,
                    by_customer.rows().iter().map(|row| row.units).sum(),
                    archived.sum(),
                ];
                assert_eq!(sums, [unique_units(&rows); 3], "seed {seed}");
                assert_eq!(repeats.rows()[0].repeats, rows.len() as i64 - 6000);
                break;
            }
        }
    }
}

#[test]
fn a_send_waits_for_every_view_and_acknowledgement() {
    let (scratch, (sender, rows), mut set) = (Scratch::new(), durable_channel(), QuerySet::new());
    let input: Shared<(i32,)> = set.input("numbers", rows);
    let count = set.view("count", sql!("SELECT COUNT(*) FROM t" => (i64,), t: (i32,) = &input));
    let [mut first, mut second] = ["first", "second"].map(|name| {
        let (stream, job) = sql!("SELECT * FROM t", t: (i32,) = &input).rows().acknowledged();
        set.add(name, job);
        stream
    });
    let program = set.into_program().with_checkpoints(scratch.checkpoints());
    let (handle, mut job) = (program.handle(), program.run());
    let mut sent = Box::pin(sender.send((5,)));
    assert!((&mut sent).now_or_never().is_none());
    let ((_, first_ack), (_, second_ack)) =
        beside(&mut job, async { (first.next().await.unwrap(), second.next().await.unwrap()) });
    second_ack.acknowledge();
    assert!((&mut job).now_or_never().is_none() && (&mut sent).now_or_never().is_none());
    assert_eq!((count.rows(), scratch.checkpoints().list().unwrap().len()), (vec![(1,)], 0));
    first_ack.acknowledge();
    beside(&mut job, sent).unwrap();

    handle.stop();
    let (summary, rest) = block_on(future::join(job, first.chain(second).count()));
    assert!(summary.unwrap().was_stopped() && rest == 0);
    let stats = handle.stats();
    assert!(
        stats
            .operators
            .iter()
            .any(|operator| operator.name == "Shared(numbers)" && operator.rows_out == 1),
        "{stats:?}"
    );
    let saved = scratch.checkpoints().list().unwrap()[0].inspect().unwrap();
    assert!(
        saved.operators.iter().any(|operator| operator.description.starts_with("GroupAggregate")),
        "{saved:?}"
    );
}

/// Runs the named queries until one more row is safe, and gives the totals of those that have a view.
fn run(scratch: &Scratch, id: i64, names: &[&'static str]) -> typed_table::Result<Vec<i64>> {
    let ((sender, rows), mut set) = (durable_channel(), QuerySet::new());
    let input: Shared<Usage> = set.input("usage", rows);
    let (unique_query, unique) = Unique::query(&input).share();
    set.add(names[0], unique_query);
    let (totals_query, totals) = Totals::query(&unique).share();
    set.add("totals", totals_query);
    let grand = |name| match name {
        "grand" => set.view(name, GrandTotal::query(&totals)).erase_key(),
        _ => set.view(name, GrandTotal::query(Totals::query(&unique))).erase_key(),
    };
    let views: Vec<_> = names[1..].iter().copied().map(grand).collect();
    let (job, send) = (
        set.into_program().with_checkpoints(scratch.checkpoints()).run(),
        sender.send(Usage { id, at: 0, customer: 0, units: 1 }),
    );
    match block_on(future::select(job, Box::pin(send))) {
        future::Either::Left((ended, _)) => Err(ended.unwrap_err()),
        future::Either::Right(_) => Ok(views.iter().map(|view| view.rows()[0].units).collect()),
    }
}

#[test]
fn a_new_query_starts_from_here_unless_it_would_get_retractions_of_earlier_rows() {
    let scratch = Scratch::new();
    assert!(run(&scratch, 1, &["unique"]).unwrap().is_empty());
    let error = run(&scratch, 2, &["unique", "grand"]).unwrap_err();
    assert!(
        error
            .reason()
            .contains("- `grand` is new, and has missed the rows that `totals` has given"),
        "{error}"
    );

    let said = warnings(|| assert_eq!(run(&scratch, 2, &["unique", "copy"]).unwrap(), [1]));
    assert!(said.contains("Query(copy) is not in the checkpoint"), "{said}");
    assert_eq!(run(&scratch, 1, &["unique", "copy"]).unwrap(), [1]);

    for (names, difference) in [
        (&["unique"][..], "Query(copy) is no longer there"),
        (&["renamed", "copy"], "Query(unique) is now Query(renamed)"),
    ] {
        let error = run(&scratch, 3, names).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Checkpoint && error.reason().contains(difference),
            "{error}"
        );
    }
}
