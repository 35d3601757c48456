//! Each kind of join against nested loops, change by change and in batch mode.

use fastrand::Rng;
use typed_table::prelude::*;

use crate::changes::{Folded, maybe};
use crate::trials::{Pushed, for_trials, tried_batch};

type Row = (Option<i32>, Option<i32>);
type Pair = (Option<i32>, Option<i32>, Option<i32>, Option<i32>);
type Condition = fn(&Row, &Row) -> bool;

/// Some runs have one hot key, and some have many keys.
fn random_rows(random: &mut Rng) -> impl Fn(&mut Rng) -> Row + use<> {
    let (keys, values) = random.choice([(1, 30), (3, 3), (20, 2)]).unwrap();
    move |random| (maybe(random, keys), maybe(random, values))
}

/// Checks a query of `l(k, v)` and `r(k, v)` against a function of their rows.
macro_rules! check {
    ($sql:literal => $row:tt, $expected:expr) => {
        for_trials(|random| {
            let (new_row, expected) = (random_rows(random), $expected);
            let query = || sql!(
                $sql => $row,
                l(k, v): Change<(Option<i32>, Option<i32>)> = Vec::<Change<Row>>::new(),
                r(k, v): Change<(Option<i32>, Option<i32>)> = Vec::<Change<Row>>::new(),
            );
            let (mut graph, mut output) = (Pushed::of_two(query), Folded::default());
            let (mut left, mut right) = (Folded::default(), Folded::default());
            for _ in 0..50 {
                if random.bool() {
                    for change in left.change(random, &new_row) {
                        output.apply(graph.push::<0, _>(&change));
                    }
                } else {
                    for change in right.change(random, &new_row) {
                        output.apply(graph.push::<1, _>(&change));
                    }
                }
                output.assert_is(expected(left.rows(), right.rows()));
            }
            for row in left.rows() {
                output.apply(graph.push::<0, _>(&Change::new(ChangeKind::Delete, *row)));
            }
            for row in right.rows() {
                output.apply(graph.push::<1, _>(&Change::new(ChangeKind::Delete, *row)));
            }
            output.assert_is([]);
            assert_eq!(graph.summary(), typed_table::Summary::default());

            let mut table = || (0..random.usize(..25)).map(|_| new_row(random)).collect::<Vec<_>>();
            let (left, right) = (table(), table());
            let query = || sql!(
                $sql => $row,
                l(k, v): (Option<i32>, Option<i32>) = &left,
                r(k, v): (Option<i32>, Option<i32>) = &right,
                batch,
            );
            let inserted = tried_batch!(query, 0 => left, 1 => right).into_iter().map(|row| Change::new(ChangeKind::Insert, row));
            output.apply(Ok(inserted.collect()));
            output.assert_is(expected(&left, &right));
        })
    };
}

/// `outer` says for each side whether its rows without a match are kept.
fn joined(outer: [bool; 2], matches: Condition) -> impl Fn(&[Row], &[Row]) -> Vec<Pair> {
    move |left, right| {
        let pairs = left.iter().flat_map(|l| right.iter().map(move |r| (l, r)));
        let lone_left = left.iter().filter(|l| outer[0] && !right.iter().any(|r| matches(l, r)));
        let lone_right = right.iter().filter(|r| outer[1] && !left.iter().any(|l| matches(l, r)));
        (pairs.filter(|(l, r)| matches(l, r)))
            .chain(lone_left.map(|l| (l, &(None, None))))
            .chain(lone_right.map(|r| (&(None, None), r)))
            .map(|(l, r)| (l.0, l.1, r.0, r.1))
            .collect()
    }
}

fn equal(a: Option<i32>, b: Option<i32>) -> bool {
    a.is_some() && a == b
}

fn less(a: Option<i32>, b: Option<i32>) -> bool {
    a.is_some() && a < b
}

#[test]
fn inner_join() {
    check!(
        "SELECT * FROM l, r WHERE l.k = r.k AND l.v < r.v" => (Option<i32>, Option<i32>, Option<i32>, Option<i32>),
        joined([false, false], |l, r| equal(l.0, r.0) && less(l.1, r.1))
    );
}

#[test]
fn left_join_with_a_condition_on_each_side() {
    check!(
        "SELECT * FROM l LEFT JOIN r ON l.k = r.k AND l.v > 0 AND r.v <> 1" => (Option<i32>, Option<i32>, Option<i32>, Option<i32>),
        joined([true, false], |l, r| equal(l.0, r.0) && l.1 > Some(0) && r.1.is_some_and(|v| v != 1))
    );
}

#[test]
fn right_join_on_a_key_whose_nulls_match() {
    check!(
        "SELECT * FROM l RIGHT JOIN r ON l.k = r.k OR (l.k IS NULL AND r.k IS NULL)" => (Option<i32>, Option<i32>, Option<i32>, Option<i32>),
        joined([false, true], |l, r| l.0 == r.0)
    );
}

#[test]
fn full_join_with_a_residual() {
    check!(
        "SELECT * FROM l FULL JOIN r ON l.k = CAST(r.k AS BIGINT) AND l.v < r.v" => (Option<i32>, Option<i32>, Option<i32>, Option<i32>),
        joined([true, true], |l, r| equal(l.0, r.0) && less(l.1, r.1))
    );
}

#[test]
fn full_join_without_keys_under_filters() {
    let all = joined([true, true], |l, r| less(l.0, r.0));
    check!(
        "SELECT * FROM l FULL JOIN r ON l.k < r.k WHERE l.v IN (0, 2) AND (r.v IS NULL OR r.v = 1)" => (Option<i32>, Option<i32>, Option<i32>, Option<i32>),
        |left: &[Row], right: &[Row]| {
            let is_kept = |row: &Pair| matches!(row, (_, Some(0 | 2), _, None | Some(1)));
            all(left, right).into_iter().filter(is_kept).collect::<Vec<_>>()
        }
    );
}
