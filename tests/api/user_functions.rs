//! Rust functions that SQL calls.

use std::error::Error;
use std::num::ParseIntError;
use std::sync::atomic::{AtomicI64, Ordering};

use rust_decimal::Decimal;
use typed_table::prelude::*;
use typed_table::{ErrorKind, function};

use crate::support::{Sale, printed, run, sales};

#[function]
fn net(gross: f64, rate: Option<f64>) -> f64 {
    gross * (1.0 - rate.unwrap_or(0.5))
}

#[test]
fn null_reaches_only_an_option() {
    let query = sql!(
        "SELECT NET(amount, 0.25), net(amount, NULL), net(CAST(NULL AS INT), 0.1) FROM t",
        t: Sale = sales(&[("Ann", 8)]),
        fn net,
    );
    assert_eq!(printed(query), ["+I[6.0, 4.0, null]"]);
}

mod library {
    #[typed_table::function]
    pub fn initial(name: &str) -> Option<&str> {
        name.get(..1)
    }
}

#[test]
fn a_function_borrows_is_renamed_and_hides_a_built_in() {
    let query = sql!(
        "SELECT sum(name), COUNT(*) FROM t GROUP BY sum(name)",
        t: Sale = sales(&[("Ann", 1), ("Al", 1), ("", 1)]),
        fn library::initial as sum,
    );
    assert_eq!(printed(query), ["+I[A, 1]", "-U[A, 1]", "+U[A, 2]", "+I[null, 1]"]);
}

#[test]
fn an_error_ends_the_query_and_is_the_source() {
    #[function]
    fn from_hex(digits: &str) -> Result<u8, ParseIntError> {
        u8::from_str_radix(digits, 16)
    }
    let (before, outcome) =
        run(sql!("SELECT from_hex(f0) FROM t", t: (&str,) = [("ff",), ("fg",)], fn from_hex));
    let error = outcome.unwrap_err();
    assert_eq!((&before[..], error.kind()), (&["+I[255]".to_owned()][..], ErrorKind::Expression));
    assert!(
        error.to_string().starts_with(
            "row 2 of `t`: invalid digit found in string, in `from_hex(f0)` at tests/api/"
        ),
        "{error}"
    );
    assert!(error.source().unwrap().is::<ParseIntError>());
}

#[test]
fn an_argument_that_cannot_cross_is_named() {
    #[function]
    fn twice(count: u8) -> u64 {
        u64::from(count) * 2
    }
    assert_eq!(printed(sql!("SELECT twice(255)", fn twice)), ["+I[510]"]);
    let error = run(sql!("SELECT twice(256)", fn twice)).1.unwrap_err();
    assert!(
        error.to_string().starts_with("the argument `count`: 256 does not fit in `u8`"),
        "{error}"
    );
}

#[test]
fn arguments_and_results_are_of_any_bridged_type() {
    #[function]
    fn best(sales: &[Sale], fallback: &Sale) -> Sale {
        sales.iter().max_by_key(|sale| sale.amount).unwrap_or(fallback).clone()
    }
    #[function(sql_type = "DECIMAL(6, 1)")]
    fn scale_plus(value: Decimal, #[table(sql_type = "DATE")] days: i32) -> Decimal {
        Decimal::from(value.scale()) + Decimal::from(days)
    }
    let query = sql!(
        "SELECT best(f0, f1), scale_plus(1.5, DATE '1970-01-11'), scale_plus(1.500, DATE '1970-01-01') FROM t",
        t: (Vec<Sale>, Sale) = [(sales(&[("Ann", 1), ("Bo", 2)]), sales(&[("Cy", 3)]).remove(0))],
        fn best,
        fn scale_plus,
    );
    assert_eq!(printed(query), ["+I[+I[Bo, 2], 11.0, 3.0]"]);
}

#[test]
fn only_a_volatile_function_of_constants_is_called_for_each_row() {
    static CALLS: AtomicI64 = AtomicI64::new(0);
    #[function]
    fn once(step: i64) -> i64 {
        CALLS.fetch_add(step, Ordering::Relaxed) + step
    }
    #[function(volatile)]
    fn each(step: i64) -> i64 {
        once(step)
    }
    let query = sql!("SELECT once(10), each(1) FROM (VALUES 1, 2)", fn once, fn each);
    assert_eq!(printed(query), ["+I[10, 11]", "+I[10, 12]"]);
}
