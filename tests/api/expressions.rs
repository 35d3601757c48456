//! Expressions, where Rust's side of them matters. The recorded scripts cover the rest.

use rust_decimal::Decimal;
use typed_table::prelude::*;

use crate::support::{Sale, at, printed, sales};

#[test]
fn parameters_of_each_kind() {
    let prefix = String::from("Ann");
    let query = sql!(
        "SELECT name, amount * :rate, :since, :limit_ IS NULL, :rate > 1 FROM sales WHERE name = :who",
        who: &str = &prefix,
        sales: Sale = sales(&[("Ann", 2), ("Bo", 3)]),
        rate: Decimal = Decimal::new(1_5, 1),
        since: chrono::NaiveDateTime = at(1000),
        limit_: Option<i64> = None,
    );
    assert_eq!(printed(query), ["+I[Ann, 3.000000000000000000, 1970-01-01T00:00:01, true, true]"]);
}

#[test]
fn a_binding_can_use_a_variable_named_like_another_binding() {
    let (floor, other) = (1, 2);
    let query = sql!("SELECT :floor, :other", floor: i32 = other, other: i32 = floor);
    assert_eq!(printed(query), ["+I[2, 1]"]);
}

#[test]
fn a_guard_protects_a_division_in_a_subquery() {
    let query = sql!(
        "SELECT CASE WHEN amount <> 0 THEN share END, CASE WHEN amount > 9 THEN 1 / 0 END
         FROM (SELECT amount, 10 / amount AS share FROM sales)",
        sales: Sale = sales(&[("a", 0), ("b", 5)]),
    );
    assert_eq!(printed(query), ["+I[null, null]", "+I[2, null]"]);
}

#[test]
fn columns_may_have_any_names() {
    let query = sql!(
        "SELECT kind + next + `self` + `fn` + `1` + `ü` + `Some` + value + operand
         FROM (VALUES (1, 2, 3, 4, 5, 6, 7, CAST(8 AS INT), 9), (1, 2, 3, 4, 5, 6, 7, NULL, 9))
         AS t (kind, next, `self`, `fn`, `1`, `ü`, `Some`, value, operand)"
    );
    assert_eq!(printed(query), ["+I[45]", "+I[null]"]);
}

#[test]
fn logic_has_three_values() {
    let query = sql!(
        "SELECT p AND q, p OR q, (p AND q) IS NOT TRUE, (p OR q) IS FALSE, NOT p, p IN (q, TRUE)
         FROM (VALUES (TRUE, UNKNOWN), (FALSE, UNKNOWN), (UNKNOWN, FALSE), (FALSE, FALSE)) AS t (p, q)"
    );
    let expected = [
        "+I[null, true, true, false, false, true]",
        "+I[false, null, true, false, true, null]",
        "+I[false, null, true, false, null, null]",
        "+I[false, false, true, true, true, true]",
    ];
    assert_eq!(printed(query), expected);
}
