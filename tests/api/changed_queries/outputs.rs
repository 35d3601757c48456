//! What each kind of output gets when the query before it has changed.

use std::sync::Mutex;

use typed_table::prelude::*;
use typed_table::{Checkpoints, QuerySet, Shared};

use super::{Feed, files, ids, sorted};
use crate::checkpoints::Scratch;
use crate::support::warnings;

type Sale = (&'static str, i64);

const SALES: [Sale; 4] = [("Ann", 10), ("Bo", 1), ("Cy", 7), ("Ann", 5)];

/// Runs a query over the first so many sales.
macro_rules! run {
    ($checkpoints:expr, $count:expr, $sql:literal $(, $($more:tt)*)?) => {{
        let feed = Feed::of(&SALES[..$count]);
        feed.run(sql!($sql, t(name, amount): (&str, i64) = feed.rows() $(, $($more)*)?), $checkpoints)
    }};
}

fn with_sums() -> Scratch {
    let scratch = Scratch::new();
    run!(scratch.checkpoints(), 3, "SELECT name, SUM(amount) AS total FROM t GROUP BY name")
        .unwrap();
    scratch
}

#[test]
fn a_stream_gets_only_the_difference_and_gets_it_once() {
    let scratch = with_sums();
    let run = |count| {
        run!(
            scratch.checkpoints(),
            count,
            "SELECT name, LEAST(SUM(amount), 8) AS total FROM t GROUP BY name HAVING SUM(amount) > 1"
        )
    };
    assert_eq!(sorted(run(3).unwrap()), ["+U[Ann, 8]", "-D[Bo, 1]", "-U[Ann, 10]"]);
    assert_eq!(run(3).unwrap(), [""; 0]);
}

#[test]
fn a_new_aggregate_starts_empty_only_if_the_user_says_so() {
    let scratch = with_sums();
    let run = |checkpoints: Checkpoints| {
        run!(
            checkpoints,
            4,
            "SELECT name, SUM(amount) AS total, COUNT(*) AS n, SUM(amount * 2) AS twice FROM t GROUP BY name"
        )
    };
    let refusal = run(scratch.checkpoints()).unwrap_err();
    assert!(
        refusal.reason().contains("`COUNT(*)` is new, and would have only the rows from here on"),
        "{refusal}"
    );
    let changes = run(scratch.checkpoints().drop_state(ids(&refusal))).unwrap();
    assert_eq!(changes[6..], ["-U[Ann, 10, 0, 0]", "+U[Ann, 15, 1, 10]"]);

    let refusal = run!(
        with_sums().checkpoints(),
        4,
        "SELECT name, SUM(amount), MIN(amount) FROM t GROUP BY name"
    );
    assert!(
        refusal.unwrap_err().reason().contains("`MIN(amount)` is new, and cannot start without")
    );
}

#[test]
fn a_changed_filter_is_announced() {
    let scratch = with_sums();
    let run = || {
        let own = scratch.checkpoints();
        warnings(|| {
            drop(
                run!(own, 4, "SELECT name, SUM(amount) FROM t WHERE amount > 6 GROUP BY name")
                    .unwrap(),
            )
        })
    };
    assert!(run().contains("other filters now, which apply to the rows from this checkpoint on"));
    assert_eq!(run(), "");
}

#[test]
fn a_job_that_keeps_no_record_of_its_output_cannot_change_it() {
    let scratch = Scratch::new();
    let own = || scratch.checkpoints();
    run!(own(), 3, "SELECT name, SUM(amount) FROM t GROUP BY name", SET "execution.checkpointing.record-outputs" = "false").unwrap();
    run!(own(), 4, "SELECT name, SUM(amount) FROM t GROUP BY name").unwrap();
    let refusal = run!(own(), 4, "SELECT name, SUM(amount) + 1 FROM t GROUP BY name").unwrap_err();
    assert!(refusal.reason().contains("would retract rows that it has never given"), "{refusal}");
}

#[test]
fn a_check_tells_what_a_start_would_and_touches_nothing() {
    let scratch = with_sums();
    let (before, check) = (files(&scratch), || scratch.checkpoints().check_only());
    assert_eq!(
        run!(check(), 4, "SELECT name, SUM(amount) * 2 FROM t GROUP BY name").unwrap(),
        [""; 0]
    );
    let refusal = run!(check(), 4, "SELECT amount, COUNT(*) FROM t GROUP BY amount").unwrap_err();
    assert!(refusal.reason().contains("cannot resume"), "{refusal}");
    assert!(files(&scratch) == before);

    let empty = Scratch::new();
    let refusal = run!(empty.checkpoints().check_only(), 4, "SELECT name FROM t").unwrap_err();
    assert!(refusal.reason().contains("no checkpoint") && !empty.path("checkpoints").exists());
}

#[test]
fn a_check_goes_back_only_once_as_a_start_does() {
    let scratch = with_sums();
    let first = Checkpoints::new(scratch.path("checkpoints")).list().unwrap().remove(0);
    let back = || scratch.checkpoints().resume_from(&first.name);
    let counts =
        |checkpoints| run!(checkpoints, 4, "SELECT amount, COUNT(*) FROM t GROUP BY amount");
    let refusal = counts(back()).unwrap_err();
    counts(back().drop_state(ids(&refusal))).unwrap();
    counts(back().check_only()).unwrap();
}

#[test]
fn of_two_inserts_only_the_one_that_has_changed_gets_rows() {
    let (scratch, seen) = (Scratch::new(), Mutex::new(Vec::new()));
    let run = |factor| {
        let feed = Feed::of(&SALES);
        let note = |table, Change { kind, row }| {
            seen.lock().unwrap().push(format!("{table} {kind} {row:?}"))
        };
        let program = sql!(
            "CREATE VIEW sums AS SELECT name, SUM(amount) AS total FROM t GROUP BY name;
             EXECUTE STATEMENT SET BEGIN
               INSERT INTO plain SELECT * FROM sums;
               INSERT INTO scaled SELECT name, total * :factor FROM sums WHERE total > 10;
             END",
            t(name, amount): (&str, i64) = feed.rows(), factor: i64 = factor,
            plain: Change<(String, i64)> = |change| note("plain", change),
            scaled: Change<(String, i64)> = |change| note("scaled", change),
        );
        feed.stops(program.handle());
        program.with_checkpoints(scratch.checkpoints()).run_blocking().unwrap();
        std::mem::take(&mut *seen.lock().unwrap())
    };
    run(1);
    assert_eq!(run(2), [r#"scaled -U ("Ann", 15)"#, r#"scaled +U ("Ann", 30)"#]);
}

sql! {
    struct Scaled(t(name, amount): (&str, i64), factor: i64) =
        "SELECT name, SUM(amount) * :factor AS total FROM t GROUP BY name";
    struct Priced(t(name, amount): (&str, i64), factor: i64) = "SELECT amount * :factor AS total FROM t";
}

#[test]
fn a_query_that_reads_a_changed_one_gets_its_difference() {
    let scratch = Scratch::new();
    let run = |count, factor| {
        let feed = Feed::of(&SALES[..count]);
        let query =
            sql!("SELECT SUM(total) FROM s", s: Scaled = Scaled::query(feed.rows(), factor));
        feed.run(query, scratch.checkpoints()).unwrap().pop().unwrap()
    };
    assert_eq!([run(3, 1), run(4, 2)], ["+U[18]", "+U[46]"]);
}

#[test]
fn a_query_that_has_summed_the_old_values_of_a_column_is_refused_or_replayed() {
    let scratch = Scratch::new();
    let run = |count, factor, checkpoints| {
        let feed = Feed::of(&SALES[..count]);
        feed.run(
            sql!("SELECT SUM(total) FROM s", s: Priced = Priced::query(feed.rows(), factor)),
            checkpoints,
        )
    };
    run(3, 1, scratch.checkpoints()).unwrap();
    let refusal = run(4, 2, scratch.checkpoints()).unwrap_err();
    assert!(
        refusal.reason().contains("the column `total` is computed in another way"),
        "{refusal}"
    );
    let changes = run(4, 2, scratch.checkpoints().replay_on_change()).unwrap();
    assert_eq!(changes, ["-U[18]", "+U[36]", "-U[36]", "+U[46]"]);
}

#[test]
fn a_shared_query_puts_its_view_and_its_readers_right() {
    #[derive(Table, Clone)]
    struct Line {
        name: String,
        amount: i64,
    }
    sql! { struct Totals(t: Line, factor: i64) = "SELECT name, SUM(amount) * :factor AS total FROM t GROUP BY name"; }
    let scratch = Scratch::new();
    let run = |count, factor| {
        let (mut set, feed) = (QuerySet::new(), Feed::of(&SALES[..count]));
        let lines: Shared<Line> =
            set.input("t", feed.mapped(|(name, amount)| Line { name: name.into(), amount }));
        let (totals, shared) = Totals::query(&lines, factor).share();
        let totals = set.view("totals", totals);
        let all = set
            .view("all", sql!("SELECT SUM(total) FROM s" => (Option<i64>,), s: Totals = &shared));
        let program = set.into_program().with_checkpoints(scratch.checkpoints());
        feed.stops(program.handle());
        program.run_blocking().unwrap();
        (totals.rows().iter().map(|row| row.total).sum::<i64>(), all.rows()[0].0)
    };
    assert_eq!([run(3, 1), run(4, 2), run(4, 2)], [(18, Some(18)), (46, Some(46)), (46, Some(46))]);
}

#[test]
fn a_difference_larger_than_one_turn_arrives_whole() {
    let (scratch, keys) = (Scratch::new(), Vec::from_iter((0..5000).map(|key| (key,))));
    let run = |more| {
        let feed = Feed::of(&keys);
        let query = sql!("SELECT f0, COUNT(*) + :more FROM t GROUP BY f0", t: (i32,) = feed.rows(), more: i64 = more);
        feed.run(query, scratch.checkpoints()).unwrap()
    };
    let (first, second) = (run(0), run(1));
    let retracted = second.iter().step_by(2).map(|change| change.replace("-U", "+I"));
    assert!(sorted(retracted.collect()) == sorted(first));
}

#[test]
fn an_output_that_has_changed_without_its_difference_has_no_record_from_then_on() {
    let scratch = with_sums();
    let other_key = |own| run!(own, 3, "SELECT name || '!', SUM(amount) FROM t GROUP BY name");
    let refusal = other_key(scratch.checkpoints()).unwrap_err();
    other_key(scratch.checkpoints().drop_state(ids(&refusal))).unwrap();
    let refusal =
        run!(scratch.checkpoints(), 3, "SELECT name || '?', SUM(amount) FROM t GROUP BY name");
    assert!(refusal.unwrap_err().reason().contains("rows that it has never given"));
}

#[test]
fn the_readers_of_a_shared_query_get_its_difference_also_if_its_own_rows_are_dynamic() {
    let scratch = Scratch::new();
    let run = |factor| {
        let (mut set, feed) = (QuerySet::new(), Feed::of(&SALES));
        let (scaled, shared) = Scaled::query(feed.rows(), factor).share();
        set.add("scaled", scaled.dynamic());
        let all = set
            .view("all", sql!("SELECT SUM(total) FROM s" => (Option<i64>,), s: Scaled = &shared));
        let program = set.into_program().with_checkpoints(scratch.checkpoints());
        feed.stops(program.handle());
        program.run_blocking().unwrap();
        all.rows()[0].0
    };
    assert_eq!([run(1), run(2)], [Some(23), Some(46)]);
}
