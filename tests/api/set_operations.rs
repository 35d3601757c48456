//! `UNION`, `INTERSECT`, `EXCEPT` and `DISTINCT`, against counting.

use typed_table::LossKind;
use typed_table::prelude::*;

use crate::changes::{Folded, maybe};
use crate::support::{rows, run};
use crate::trials::{Pushed, for_trials, tried_batch};

type Row = (Option<i32>,);

/// How often a row is in the result, given how often it is on each side.
type Rule = fn(usize, usize) -> usize;

const RULES: [Rule; 5] = [
    |left, right| usize::from(left + right > 0),
    |left, right| usize::from(left > 0 && right > 0),
    usize::min,
    |left, right| usize::from(left > 0 && right == 0),
    usize::saturating_sub,
];

/// The rows of all five operations, each after its number.
fn naive(left: &[Row], right: &[Row]) -> Vec<(i32, Option<i32>)> {
    let mut result = Vec::new();
    for (number, rule) in (0..).zip(RULES) {
        for value in [None, Some(0), Some(1), Some(2)] {
            let count = |side: &[Row]| side.iter().filter(|row| row.0 == value).count();
            result.extend(std::iter::repeat_n((number, value), rule(count(left), count(right))));
        }
    }
    result
}

macro_rules! all_five {
    ($($bindings:tt)*) => {
        sql!(
            "SELECT 0, f0 FROM (SELECT * FROM l UNION SELECT * FROM r)
             UNION ALL SELECT 1, f0 FROM (SELECT * FROM l INTERSECT SELECT * FROM r)
             UNION ALL SELECT 2, f0 FROM (SELECT * FROM l INTERSECT ALL SELECT * FROM r)
             UNION ALL SELECT 3, f0 FROM (SELECT * FROM l EXCEPT SELECT * FROM r)
             UNION ALL SELECT 4, f0 FROM (SELECT * FROM l EXCEPT ALL SELECT * FROM r)"
                => (i32, Option<i32>),
            $($bindings)*
        )
    };
}

#[test]
fn they_follow_changes_on_both_sides_and_give_their_memory_back() {
    for_trials(|random| {
        let query = || {
            all_five!(
                l: Change<(Option<i32>,)> = Vec::<Change<Row>>::new(),
                r: Change<(Option<i32>,)> = Vec::<Change<Row>>::new(),
            )
        };
        let (mut graph, mut output) = (Pushed::of_two(query), Folded::default());
        let mut sides = [Folded::default(), Folded::default()];
        let mut push = |side, change| match side {
            0 => graph.push::<0, _>(&change),
            _ => graph.push::<1, _>(&change),
        };
        for _ in 0..30 {
            let side = random.usize(..2);
            for change in sides[side].change(random, |random| (maybe(random, 3),)) {
                output.apply(push(side, change));
            }
            output.assert_is(naive(sides[0].rows(), sides[1].rows()));
        }
        for (side, held) in sides.iter().enumerate() {
            for row in held.rows() {
                output.apply(push(side, Change::new(ChangeKind::Delete, *row)));
            }
        }
        output.assert_is([]);
        assert_eq!(graph.summary().state_entries(), 0);
    });
}

#[test]
fn in_batch_mode_they_give_final_rows() {
    for_trials(|random| {
        let mut side = || (0..random.usize(..9)).map(|_| (maybe(random, 3),)).collect::<Vec<_>>();
        let (left, right) = (side(), side());
        let mut result = tried_batch!(|| all_five!(l: (Option<i32>,) = &left, r: (Option<i32>,) = &right, batch), 0 => left, 1 => right
        );
        result.sort();
        assert_eq!(result, naive(&left, &right));
    });
}

#[test]
fn over_insertions_those_that_never_take_a_row_away_only_append() {
    let query = sql!(
        "SELECT DISTINCT f0 FROM l UNION (SELECT f0 + 10 FROM l INTERSECT ALL SELECT f0 FROM r)" => (i32,),
        l: (i32,) = [(1,), (2,), (1,)],
        r: (i32,) = [(11,), (11,), (13,)],
    );
    let mut result = rows(query);
    result.sort();
    assert_eq!(result, [(1,), (2,), (11,)]);
}

#[test]
fn under_a_time_to_live_a_stray_deletion_is_counted() {
    let (printed, summary) = run(sql!(
        "SET 'table.exec.state.ttl' = '1 d'; SELECT * FROM l EXCEPT ALL SELECT * FROM r",
        l: (i32,) = [(1,)],
        r: Change<(i32,)> = [Change::new(ChangeKind::Delete, (1,))],
    ));
    assert_eq!(printed, ["+I[1]"]);
    let summary = summary.unwrap();
    let losses: Vec<_> = summary.losses().iter().map(|loss| (loss.kind(), loss.rows())).collect();
    assert_eq!(losses, [(LossKind::UnmatchedRetraction, 1)]);
}

#[test]
fn rows_are_compared_by_columns_that_nothing_reads() {
    let query = sql!(
        "SELECT f0 FROM (SELECT * FROM l INTERSECT ALL SELECT * FROM r)" => (i32,),
        l: (i32, i32) = [(1, 1), (2, 2)],
        r: (i32, i32) = [(1, 9), (2, 2)],
    );
    assert_eq!(rows(query), [(2,)]);
}
