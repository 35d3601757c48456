//! Subqueries in expressions, and lateral ones.

use typed_table::ErrorKind;
use typed_table::prelude::*;

use crate::changes::{Folded, maybe};
use crate::support::{printed, run};
use crate::trials::{Pushed, for_trials};

type Int = Option<i32>;
type Pair = (Int, Int);
type Truth = Option<bool>;

/// After each random change to `t(k, v)`, the query has the rows that `$naive` gives for each of
/// its rows.
macro_rules! follows {
    ($sql:literal => $row:tt, $naive:expr) => {
        for_trials(|random| {
            let query = || sql!($sql => $row, t(k, v): Change<(Option<i32>, Option<i32>)> = Vec::<Change<Pair>>::new());
            let (mut graph, mut input, mut output) =
                (Pushed::new(query), Folded::default(), Folded::default());
            for _ in 0..15 {
                for change in input.change(random, |random| (maybe(random, 4), maybe(random, 4))) {
                    output.apply(graph.push::<0, _>(&change));
                }
                output.assert_is(for_each_row(input.rows(), $naive));
            }
        })
    };
}

fn for_each_row<R: IntoIterator>(t: &[Pair], naive: impl Fn(Pair, &[Pair]) -> R) -> Vec<R::Item> {
    t.iter().flat_map(|row| naive(*row, t)).collect()
}

fn equal(a: Int, b: Int) -> Truth {
    Some(a? == b?)
}

fn less(a: Int, b: Int) -> Truth {
    Some(a? < b?)
}

fn some(tests: impl IntoIterator<Item = Truth>) -> Truth {
    tests
        .into_iter()
        .max_by_key(|test| test.map_or(1, |is| 2 * u8::from(is)))
        .unwrap_or(Some(false))
}

fn every(tests: impl IntoIterator<Item = Truth>) -> Truth {
    not(some(tests.into_iter().map(not)))
}

fn not(test: Truth) -> Truth {
    test.map(|is| !is)
}

fn matching(t: &[Pair], test: impl Fn(Pair) -> Truth) -> Vec<Pair> {
    t.iter().copied().filter(|row| test(*row) == Some(true)).collect()
}

fn count(t: &[Pair], test: impl Fn(Pair) -> Truth) -> i64 {
    matching(t, test).len() as i64
}

#[test]
fn conjuncts_become_semi_and_anti_joins() {
    follows!(
        "SELECT k FROM t a WHERE k IN (SELECT v FROM t)
         AND NOT EXISTS (SELECT * FROM t b WHERE b.k = a.k AND b.v < a.v)" => (Option<i32>,),
        |(k, v), t| {
            let lower = count(t, |b| every([equal(b.0, k), less(b.1, v)]));
            (count(t, |b| equal(k, b.1)) > 0 && lower == 0).then_some((k,))
        }
    );
}

#[test]
fn not_in_needs_every_comparison_to_be_false() {
    follows!(
        "SELECT k FROM t a WHERE k NOT IN (SELECT v FROM t WHERE k = a.v)" => (Option<i32>,),
        |(k, v), t| {
            let is_in = some(matching(t, |b| equal(b.0, v)).iter().map(|b| equal(k, b.1)));
            (is_in == Some(false)).then_some((k,))
        }
    );
    follows!(
        "SELECT k FROM t WHERE (k, v) NOT IN (SELECT v, k + 1 FROM t)" => (Option<i32>,),
        |(k, v), t| {
            let is_in = some(t.iter().map(|b| every([equal(k, b.1), equal(v, b.0.map(|k| k + 1))])));
            (is_in == Some(false)).then_some((k,))
        }
    );
}

#[test]
fn in_has_three_values() {
    follows!(
        "SELECT k IN (SELECT v FROM t WHERE k = a.v), (k, v) IN (SELECT v, k FROM t) FROM t a"
            => (Option<bool>, Option<bool>),
        |(k, v), t| [(
            some(matching(t, |b| equal(b.0, v)).iter().map(|b| equal(k, b.1))),
            some(t.iter().map(|b| every([equal(k, b.1), equal(v, b.0)]))),
        )]
    );
}

#[test]
fn some_and_all_have_three_values() {
    follows!(
        "SELECT v < ALL (SELECT v FROM t WHERE k = a.v), k <> SOME (SELECT v FROM t WHERE k = 1)
         FROM t a" => (Option<bool>, Option<bool>),
        |(k, v), t| [(
            every(matching(t, |b| equal(b.0, v)).iter().map(|b| less(v, b.1))),
            some(matching(t, |b| equal(b.0, Some(1))).iter().map(|b| not(equal(k, b.1)))),
        )]
    );
}

#[test]
fn an_aggregate_has_a_row_for_each_outer_row() {
    follows!(
        "SELECT (SELECT COUNT(*) + a.k FROM t WHERE k = a.v),
                (SELECT SUM(v * a.v) FROM t WHERE k < a.k OR a.k IS NULL),
                (SELECT COUNT(*) FROM t WHERE k = a.v HAVING COUNT(*) < 2)
         FROM t a" => (Option<i64>, Option<i32>, Option<i64>),
        |(k, v), t| {
            let (same, lower) = (count(t, |b| equal(b.0, v)), matching(t, |b| k.map_or(Some(true), |_| less(b.0, k))));
            let sum = lower.iter().filter_map(|b| Some(b.1? * v?)).reduce(|a, b| a + b);
            [(k.map(|k| same + i64::from(k)), sum, Some(same).filter(|same| *same < 2))]
        }
    );
}

#[test]
fn a_subquery_reads_a_query_two_levels_out() {
    follows!(
        "SELECT k FROM t a WHERE v = 0 OR EXISTS (
           SELECT * FROM t b WHERE b.k = a.v
           AND NOT EXISTS (SELECT * FROM t c WHERE c.k = b.v AND c.v < a.k))" => (Option<i32>,),
        |(k, v), t| {
            let has_none = |b: Pair| count(t, |c| every([equal(c.0, b.1), less(c.1, k)])) == 0;
            let found = count(t, |b| every([equal(b.0, v), Some(has_none(b))]));
            (v == Some(0) || found > 0).then_some((k,))
        }
    );
}

#[test]
fn a_correlation_passes_set_operations_and_outer_joins() {
    follows!(
        "SELECT a.k, x.n FROM t a, LATERAL (
           SELECT v AS n FROM t WHERE k = a.k EXCEPT SELECT a.v) x" => (Option<i32>, Option<i32>),
        |(k, v), t| {
            let values = matching(t, |b| equal(b.0, k)).into_iter().map(|b| (k, b.1));
            values.filter(|row| row.1 != v).collect::<std::collections::BTreeSet<_>>()
        }
    );
    follows!(
        "SELECT (SELECT COUNT(*) FROM (SELECT * FROM t WHERE k = a.k) b FULL JOIN t c
                 ON b.v = c.k AND c.v < a.v) FROM t a" => (Option<i64>,),
        |(k, v), t| {
            let left = matching(t, |b| equal(b.0, k));
            let on = |b: Pair, c: Pair| every([equal(b.1, c.0), less(c.1, v)]);
            let of_left: i64 = left.iter().map(|b| count(t, |c| on(*b, c)).max(1)).sum();
            [(Some(of_left + count(t, |c| Some(count(&left, |b| on(b, c)) == 0))),)]
        }
    );
}

#[test]
fn an_outer_join_asks_subqueries_of_either_side_or_both() {
    follows!(
        "SELECT a.k, b.v FROM t a LEFT JOIN t b ON a.k = b.k AND a.v IN (SELECT k FROM t)
         AND EXISTS (SELECT * FROM t c WHERE c.k = a.v AND c.v = b.v)" => (Option<i32>, Option<i32>),
        |(k, v), t| {
            let exists = |b: Pair| count(t, |c| every([equal(c.0, v), equal(c.1, b.1)])) > 0;
            let matches = matching(t, |b| every([equal(k, b.0), Some(exists(b))]));
            let padded = matches.is_empty().then_some((k, None));
            matches.into_iter().map(move |b| (k, b.1)).chain(padded)
        }
    );
}

#[test]
fn only_a_second_row_for_an_outer_row_fails() {
    use ChangeKind::*;
    let changes = [
        (Insert, 1, 5),
        (UpdateBefore, 1, 5),
        (UpdateAfter, 1, 6),
        (Insert, 2, 0),
        (Insert, 2, 0),
        (Insert, 1, 7),
    ];
    let query = sql!(
        "SELECT (SELECT v FROM t WHERE t.k = wanted.k) FROM (VALUES 1) AS wanted (k)",
        t(k, v): Change<(i32, i32)> = changes.map(|(kind, k, v)| Change::new(kind, (k, v))),
    );
    let error = run(query).1.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Expression);
    let expected = "row 6 of `t`: the subquery has more than one row, in `(SELECT v FROM t WHERE";
    assert!(error.to_string().starts_with(expected), "{error}");
}

#[test]
fn correlated_equalities_become_hash_keys() {
    let query = sql!(
        "SELECT k, v FROM t a WHERE v < (SELECT 0.5 * SUM(v) FROM t WHERE k = a.k) AND v > 1",
        t(k, v): (i32, i32) = [(1, 2), (1, 9), (2, 4), (1, 1)],
        batch,
    );
    let plan = query.explain();
    assert_eq!(
        (plan.matches("Join(").count(), plan.matches("Aggregate(").count()),
        (1, 1),
        "{plan}"
    );
    assert_eq!(printed(query), ["+I[1, 2]"]);
}

#[test]
fn a_subquery_without_a_table_keeps_no_state() {
    let query = sql!(
        "SELECT k, twice, (SELECT twice + 1) FROM t, LATERAL (SELECT k * 2 AS twice WHERE k > 1)",
        t(k): (i32,) = [(1,), (2,)],
    );
    assert!(!query.explain().contains("Join"), "{}", query.explain());
    assert_eq!(printed(query), ["+I[2, 4, 5]"]);
}
