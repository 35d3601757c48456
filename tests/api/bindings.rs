//! Tuples as tables, what a binding can say about its table, and lists as parameters.

use std::collections::HashSet;

use chrono::NaiveDateTime;
use rust_decimal::Decimal;
use typed_table::prelude::*;

use crate::support::{Sale, at, printed, rows, run, sales};

#[test]
fn tuples_are_tables_and_results() {
    let pairs = [(1, "a"), (2, "b")];
    assert_eq!(printed(sql!("SELECT f1 FROM t WHERE f0 = 2", t: (i32, &str) = pairs)), ["+I[b]"]);
    let query = sql!("SELECT `the word`, id * 2 FROM t" => (String, i64), t(id, "the word"): (i32, &str) = &pairs);
    assert_eq!(rows(query), [("a".into(), 2), ("b".into(), 4)]);
}

#[test]
fn a_binding_gives_a_tuple_its_event_time_and_types() {
    let one = Decimal::ONE;
    let query = sql!(
        "SELECT window_start, SUM(price) FROM TUMBLE(TABLE t, DESCRIPTOR(millis), INTERVAL '1' SECOND)
         GROUP BY window_start, window_end",
        #[table(rowtime = millis, delay = "1s", sql_type(price = "DECIMAL(5, 2)"))]
        t(millis, price): (i64, Decimal) = [(100, one), (1500, one), (900, one), (2000, one), (999, one)],
    );
    let (printed, summary) = run(query);
    assert_eq!(
        printed,
        [
            "+I[1970-01-01T00:00, 2.00]",
            "+I[1970-01-01T00:00:01, 1.00]",
            "+I[1970-01-01T00:00:02, 1.00]"
        ]
    );
    assert_eq!(summary.unwrap().late_rows(), 1);
}

#[test]
fn a_binding_overrides_the_event_time_and_its_delay() {
    #[derive(Table)]
    struct Parcel {
        #[table(rowtime)]
        sent: NaiveDateTime,
        received: NaiveDateTime,
    }
    let parcels = [(5000, 6000), (0, 7000)]
        .map(|(sent, received)| Parcel { sent: at(sent), received: at(received) });
    macro_rules! late_rows {
        ($sql:literal $(, #[$attribute:meta])?) => {
            run(sql!($sql, $(#[$attribute])? t: Parcel = &parcels)).1.unwrap().late_rows()
        };
    }
    assert_eq!(late_rows!("SELECT COUNT(*) FROM t GROUP BY TUMBLE(sent, INTERVAL '1' SECOND)"), 1);
    assert_eq!(
        late_rows!("SELECT COUNT(*) FROM t GROUP BY TUMBLE(sent, INTERVAL '1' SECOND)", #[table(delay = "5s")]),
        0
    );
    assert_eq!(
        late_rows!("SELECT COUNT(*) FROM t GROUP BY TUMBLE(received, INTERVAL '1' SECOND)", #[table(rowtime = received)]),
        0
    );
}

#[test]
fn in_takes_a_slice_or_a_set() {
    let given = sales(&[("Ann", 1), ("Bo", 2), ("Cy", 3)]);
    let query = sql!(
        "SELECT name FROM t WHERE amount IN (:amounts, 9) AND name NOT IN (:banned)",
        t: Sale = &given,
        amounts: &[i64] = &[3, 1, 1],
        banned: &HashSet<&str> = &HashSet::from(["Ann"]),
    );
    assert_eq!(printed(query), ["+I[Cy]"]);
}

#[test]
fn in_a_list_has_three_values() {
    let test = |list: Vec<Option<i32>>| {
        let values = [(Some(1),), (Some(2),), (None,)];
        let query = sql!("SELECT f0 IN (:list) AS found FROM t", t: (Option<i32>,) = values, list: Vec<Option<i32>> = list);
        rows(query).into_iter().map(|row| row.found).collect::<Vec<_>>()
    };
    assert_eq!(test(vec![Some(1)]), [Some(true), Some(false), None]);
    assert_eq!(test(vec![Some(1), None]), [Some(true), None, None]);
    assert_eq!(test(Vec::new()), [Some(false); 3]);
}

#[test]
fn a_parameter_takes_a_sql_type() {
    let query = sql!(
        "SELECT :price, :day",
        #[table(sql_type = "DECIMAL(4, 1)")] price: Decimal = Decimal::TEN,
        #[table(sql_type = "DATE")] day: i32 = 1,
    );
    assert_eq!(printed(query), ["+I[10.0, 1970-01-02]"]);
}

#[test]
fn names_that_differ_only_in_case_are_bound_apart() {
    let query = sql!(
        "SELECT f0, :n, :N FROM t UNION ALL SELECT f0, 0, 0 FROM T",
        t: (i32,) = [(1,)],
        T: (i32,) = [(2,)],
        n: i32 = 3,
        N: i32 = 4,
    );
    assert_eq!(printed(query), ["+I[1, 3, 4]", "+I[2, 0, 0]"]);
}
