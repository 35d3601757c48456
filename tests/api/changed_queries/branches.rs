//! Changes after which state could be taken for that of another branch, or for all that a query has had.

use typed_table::prelude::*;
use typed_table::{Checkpoints, Error};

use super::{Feed, files, sorted};
use crate::checkpoints::Scratch;

const ROWS: [(i32, i64); 4] = [(1, 10), (2, 200), (1, -1), (1, 5)];

/// Runs a query over the first so many rows.
macro_rules! run {
    ($checkpoints:expr, $count:expr, $sql:literal $(, $($more:tt)*)?) => {{
        let feed = Feed::of(&ROWS[..$count]);
        feed.run(sql!($sql, t(k, v): (i32, i64) = feed.rows() $(, $($more)*)?), $checkpoints)
    }};
}

#[track_caller]
fn assert_refused(
    scratch: &Scratch,
    run: impl Fn(Checkpoints) -> Result<Vec<String>, Error>,
    why: &str,
) {
    let before = files(scratch);
    let refusal = run(scratch.checkpoints()).unwrap_err();
    assert!(refusal.reason().contains(why), "{refusal}");
    assert!(files(scratch) == before);
}

#[test]
fn branches_that_differ_in_their_parameters_keep_their_own_state() {
    let scratch = Scratch::new();
    run!(
        scratch.checkpoints(),
        2,
        "SELECT 'one', SUM(v) FROM t WHERE k = :a GROUP BY v > 0
         UNION ALL SELECT 'two', SUM(v) FROM t WHERE k = :b GROUP BY v > 0",
        a: i32 = 1,
        b: i32 = 2,
    )
    .unwrap();
    let changes = run!(
        scratch.checkpoints(),
        4,
        "SELECT 'two', SUM(v) FROM t WHERE k = :b GROUP BY v > 0
         UNION ALL SELECT 'one', SUM(v) FROM t WHERE k = :a GROUP BY v > 0",
        a: i32 = 1,
        b: i32 = 2,
    );
    assert_eq!(changes.unwrap(), ["+I[one, -1]", "-U[one, 10]", "+U[one, 15]"]);
}

#[test]
fn branches_that_may_have_changed_places_are_refused() {
    let scratch = Scratch::new();
    run!(
        scratch.checkpoints(),
        3,
        "SELECT k, SUM(v) FROM t WHERE v > 0 GROUP BY k UNION ALL SELECT k, SUM(v) FROM t WHERE v < 0 GROUP BY k"
    )
    .unwrap();
    let swapped = |checkpoints| {
        run!(
            checkpoints,
            4,
            "SELECT k, SUM(v) FROM t WHERE v < 0 GROUP BY k UNION ALL SELECT k, SUM(v) FROM t WHERE v > 0 GROUP BY k"
        )
    };
    assert_refused(&scratch, swapped, "changed places");
    assert_eq!(
        swapped(scratch.checkpoints().replay_on_change()).unwrap(),
        ["-U[1, 10]", "+U[1, 15]"]
    );
}

#[test]
fn so_are_the_sides_of_a_join_of_a_table_with_itself() {
    let scratch = Scratch::new();
    run!(
        scratch.checkpoints(),
        2,
        "SELECT p.v, m.v FROM t p JOIN t m ON p.k = m.k WHERE p.v > 0 AND m.v < 0"
    )
    .unwrap();
    let swapped = |checkpoints| {
        run!(
            checkpoints,
            4,
            "SELECT p.v, m.v FROM t m JOIN t p ON p.k = m.k WHERE p.v > 0 AND m.v < 0"
        )
    };
    assert_refused(&scratch, swapped, "changed places");
}

#[test]
fn a_condition_on_the_keys_of_groups_is_no_filter_from_here_on() {
    let scratch = Scratch::new();
    run!(scratch.checkpoints(), 2, "SELECT k, SUM(v) FROM t GROUP BY k HAVING k > 1").unwrap();
    let all = |checkpoints| run!(checkpoints, 3, "SELECT k, SUM(v) FROM t GROUP BY k");
    assert_refused(&scratch, all, "GroupAggregate");
    assert_eq!(
        sorted(all(scratch.checkpoints().replay_on_change()).unwrap()),
        ["+I[1, 10]", "+U[1, 9]", "-U[1, 10]"]
    );
}

sql! {
    struct SumFirst(t(k, v): (i32, i64)) = "SELECT k, SUM(v) AS a, MAX(v) AS b FROM t GROUP BY k";
    struct SumLast(t(k, v): (i32, i64)) = "SELECT k, MAX(v) AS b, SUM(v) AS a FROM t GROUP BY k";
    struct Once(t(k, v): (i32, i64)) = "SELECT k, v AS a FROM t";
    struct Twice(t(k, v): (i32, i64)) = "SELECT k, v AS a FROM t, UNNEST(ARRAY[1, 2]) AS u(x)";
}

macro_rules! total_of {
    ($inner:ident, $checkpoints:expr) => {{
        let feed = Feed::of(&ROWS);
        feed.run(sql!("SELECT SUM(a) FROM s", s: $inner = $inner::query(feed.rows())), $checkpoints)
    }};
}

#[test]
fn a_query_that_another_reads_cannot_move_its_columns() {
    let scratch = Scratch::new();
    total_of!(SumFirst, scratch.checkpoints()).unwrap();
    assert_refused(&scratch, |checkpoints| total_of!(SumLast, checkpoints), "other columns");
}

#[test]
fn nor_can_it_give_other_rows_if_it_only_inserts() {
    let scratch = Scratch::new();
    total_of!(Once, scratch.checkpoints()).unwrap();
    assert_refused(&scratch, |checkpoints| total_of!(Twice, checkpoints), "gives other rows now");
}
