//! After a restart, an input that had ended or been begun must not have other rows in silence.

use std::task::Poll;

use futures::channel::mpsc;
use futures::{StreamExt, stream};
use typed_table::connector::Datagen;
use typed_table::prelude::*;
use typed_table::{Error, ErrorKind};

use super::{Scratch, TO_THE_END, four_sales, numbered, refused_ids, run_with};
use crate::support::{Sale, quietly, sales};

#[track_caller]
fn assert_refused(outcome: Result<Vec<String>, Error>, cause: &str) -> Error {
    let error = outcome.unwrap_err();
    assert!(error.kind() == ErrorKind::Checkpoint && error.reason().contains(cause), "{error}");
    error
}

macro_rules! priced {
    ($prices:expr) => {
        sql!("SELECT t.amount * p.amount FROM p JOIN t ON t.name = p.name", p: Sale = $prices, t: Sale = four_sales())
    };
}

#[test]
fn a_reference_table_with_other_rows_is_refused() {
    let (_warnings, scratch) = (quietly(), Scratch::new());
    let run = |prices: &[(&str, i32)]| scratch.run(priced!(sales(prices)), 1);
    assert_eq!(run(&[("Ann", 10), ("Bo", 20)]).unwrap(), ["+I[10]"]);
    assert_eq!(run(&[("Bo", 20), ("Ann", 10)]).unwrap(), ["+I[20]"]);
    let others: [&[_]; 4] =
        [&[("Ann", 20), ("Bo", 10)], &[("Ann", 10)], &[], &[("Ann", 10), ("Bo", 20), ("Cy", 1)]];
    let errors = others.map(|prices| assert_refused(run(prices), "`p` was read to its end"));

    let settings = scratch.checkpoints().drop_state(refused_ids(&errors[0]));
    assert_eq!(run_with(settings, priced!(sales(&[("Ann", 7)])), 1).unwrap(), ["+I[30]"]);
    assert_eq!(run(&[("Ann", 10), ("Bo", 20)]).unwrap(), ["+I[40]"]);
}

#[test]
fn a_reference_table_from_a_slow_stream_is_compared_as_it_comes() {
    let (_warnings, scratch) = (quietly(), Scratch::new());
    let run = |price, waits: bool| {
        let mut has_waited = !waits;
        let wait = stream::poll_fn(move |cx| {
            cx.waker().wake_by_ref();
            if std::mem::replace(&mut has_waited, true) { Poll::Ready(None) } else { Poll::Pending }
        });
        scratch.run(
            priced!(wait.chain(stream::iter(sales(&[("Ann", price)])))),
            if waits { TO_THE_END } else { 1 },
        )
    };
    assert_eq!(run(10, false).unwrap(), ["+I[10]"]);
    assert_refused(run(11, true), "other rows");
    assert_eq!(run(10, true).unwrap(), ["+I[20]", "+I[30]", "+I[40]"]);
}

#[test]
fn a_vec_that_was_half_read_goes_on_where_it_was() {
    let scratch = Scratch::new();
    let query = |amounts: &'static [i32]| sql!("SELECT n FROM t", t(n): (i32,) = amounts.iter().map(|n| (*n,)));
    let run = |amounts| scratch.run(query(amounts), 1);
    assert_eq!(run(&[1, 2, 3, 4][..]).unwrap(), ["+I[1]"]);
    assert_eq!(run(&[1, 2, 3, 4]).unwrap(), ["+I[2]"]);
    assert_refused(run(&[1, 7, 3, 4]), "starts with other rows");
    let error = assert_refused(run(&[3, 4]), "has read 2 of its 4 rows");

    let (_warnings, settings) = (quietly(), scratch.checkpoints().drop_state(refused_ids(&error)));
    assert_eq!(run_with(settings, query(&[3, 4]), 1).unwrap(), ["+I[3]"]);
}

#[test]
fn a_finished_job_refuses_new_rows_parameters_and_live_inputs() {
    macro_rules! large {
        ($rows:expr, $least:expr) => {
            sql!("SELECT name FROM t WHERE amount > :least", t: Sale = $rows, least: i32 = $least)
        };
    }
    let (_warnings, scratch) = (quietly(), Scratch::new());
    let run = |rows: &[_], least| scratch.run(large!(sales(rows), least), TO_THE_END);
    assert_eq!(run(&[("Ann", 1), ("Bo", 2)], 1).unwrap(), ["+I[Bo]"]);
    assert!(run(&[("Ann", 1), ("Bo", 2)], 1).unwrap().is_empty());
    assert_refused(run(&[("Cy", 3)], 1), "other rows");
    assert_refused(run(&[("Ann", 1), ("Bo", 2)], 0), "parameter values");
    let (_sender, receiver) = mpsc::unbounded::<Sale>();
    assert_refused(scratch.run(large!(receiver, 1), TO_THE_END), "a live input");

    let scratch = Scratch::new();
    let run = |rows: &[_]| scratch.run(large!(numbered(sales(rows)), 0), TO_THE_END);
    assert_eq!(run(&[("Ann", 1)]).unwrap(), ["+I[Ann]"]);
    assert!(run(&[("Ann", 1)]).unwrap().is_empty());
    assert_refused(run(&[("Ann", 1), ("Bo", 2)]), "more rows");

    let scratch = Scratch::new();
    let run = |last| {
        scratch.run(
            sql!("SELECT n FROM t", t(n): (i64,) = Datagen::new().sequence("n", 1..=last)),
            TO_THE_END,
        )
    };
    assert_eq!(run(1).unwrap(), ["+I[1]"]);
    assert_refused(run(2), "more than 1 rows");
}
