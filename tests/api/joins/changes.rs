//! The changes that a join emits, kind by kind.

use ChangeKind::*;
use rust_decimal::Decimal;
use typed_table::LossKind;
use typed_table::prelude::*;

use crate::support::{printed, run};

/// The inputs take turns, so the one left row is there before the right side changes.
macro_rules! changes_of {
    ($sql:literal) => {{
        let right = [(Insert, 5), (UpdateBefore, 5), (UpdateAfter, 6), (Delete, 6)];
        printed(sql!(
            $sql,
            l(k): (i32,) = [(1,)],
            r(k, v): Change<(i32, i32)> = right.map(|(kind, v)| Change::new(kind, (1, v))),
        ))
        .join(" ")
    }};
}

#[test]
fn an_inner_join_keeps_the_kind_of_a_change() {
    assert_eq!(changes_of!("SELECT v FROM l JOIN r USING (k)"), "+I[5] -U[5] +U[6] -D[6]");
}

#[test]
fn an_outer_join_pads_between_the_halves_of_an_update() {
    assert_eq!(
        changes_of!("SELECT v FROM l LEFT JOIN r ON l.k = r.k AND v > l.k"),
        "+I[null] -D[null] +I[5] -U[5] +I[null] -D[null] +I[6] -D[6] +I[null]"
    );
}

#[test]
fn under_a_time_to_live_a_stray_retraction_is_passed_on_and_counted() {
    let (printed, summary) = run(sql!(
        "SET 'table.exec.state.ttl' = '1 d'; SELECT v FROM l NATURAL JOIN r",
        l(k): (i32,) = [(1,)],
        r(k, v): Change<(i32, i32)> = [Change::new(Delete, (1, 5))],
    ));
    assert_eq!(printed, ["-D[5]"]);
    let summary = summary.unwrap();
    let losses: Vec<_> = summary.losses().iter().map(|loss| (loss.kind(), loss.rows())).collect();
    assert_eq!(losses, [(LossKind::UnmatchedRetraction, 1)]);
}

#[test]
fn decimals_that_no_type_holds_are_still_compared_exactly() {
    let query = sql!(
        "SELECT l.k FROM l JOIN r ON CAST(l.k AS DECIMAL(38, 0)) = CAST(r.k AS DECIMAL(38, 20))",
        l(k): (i32,) = [(1,), (2,)],
        r(k): (Decimal,) = [(Decimal::new(10, 1),), (Decimal::new(21, 1),)],
    );
    assert!(query.explain().contains("HashJoin"), "{query:?}");
    assert_eq!(printed(query), ["+I[1]"]);
}

#[test]
fn a_guard_still_protects_a_division() {
    let query = sql!(
        "SELECT l.k FROM l, r WHERE l.k > r.k AND 10 / l.k > 1",
        l(k): (i32,) = [(0,), (2,), (20,)],
        r(k): (i32,) = [(0,)],
    );
    assert_eq!(printed(query), ["+I[2]"]);
}

#[test]
fn a_filter_that_drops_the_padding_leaves_only_insertions() {
    let query = sql!(
        "SELECT name, units FROM l LEFT JOIN r ON l.k = r.k WHERE units + 1 > 2" => (String, Option<i32>),
        l(k, name): (i32, &str) = [(1, "a"), (2, "b")],
        r(k, units): (i32, i32) = [(2, 7)],
    );
    assert_eq!(crate::support::rows(query), [("b".to_owned(), Some(7))]);
}
