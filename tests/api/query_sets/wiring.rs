//! A set that would hang, or leave a query without its rows, fails at its start.

use futures::stream;
use typed_table::prelude::*;
use typed_table::{Checkpoints, ErrorKind, QuerySet, Shared, Status};

use super::*;

fn with_input<'a>() -> (QuerySet<'a>, Shared<Usage>) {
    let mut set = QuerySet::new();
    let input = set.input("usage", stream::iter(usage(&mut fastrand::Rng::with_seed(1), 9)));
    (set, input)
}

#[track_caller]
fn refused(set: QuerySet<'_>, start: &str) {
    let error = set.into_program().run_blocking().unwrap_err();
    assert!(
        error.kind() == ErrorKind::InvalidOption && error.reason().starts_with(start),
        "{error}"
    );
}

#[test]
fn a_shared_query_must_be_added() {
    let (mut set, input) = with_input();
    let (_forgotten, unique) = Unique::query(&input).share();
    let totals = set.view("totals", Totals::query(&unique));
    refused(set, "`totals` reads a shared input or query that is not in its set");
    assert!(
        matches!(totals.status(), Status::Failed(error) if error.kind() == ErrorKind::InvalidOption)
    );
}

#[test]
fn a_reader_must_be_added_or_dropped() {
    let (set, input) = with_input();
    let forgotten = Unique::query(&input);
    refused(set, "a query that reads `usage` is not in the set");
    let error = forgotten.collect_blocking().unwrap_err();
    assert!(
        error.reason().starts_with("`usage` is shared, and is read only by the queries of its set"),
        "{error}"
    );

    let (set, input) = with_input();
    drop(Unique::query(&input));
    set.into_program().run_blocking().unwrap();
}

#[test]
fn names_differ_and_checkpoints_are_the_sets() {
    let (mut set, input) = with_input();
    set.add("usage", Unique::query(&input));
    refused(set, "the set has two parts named `usage`");

    let (mut set, input) = with_input();
    set.add("unique", Unique::query(&input).with_checkpoints(Checkpoints::new("unused")));
    refused(set, "`unique` has checkpoints of its own");

    let (mut set, input) = with_input();
    let script = sql!(
        "INSERT INTO o SELECT id FROM u; INSERT INTO o VALUES (1)",
        u: Usage = &input,
        o: (i64,) = |_| {},
    );
    set.add("script", script);
    refused(set, "a set takes only a script of one `INSERT`");
}
