//! What goes wrong while a query runs.

use std::error::Error as _;

use rust_decimal::Decimal;
use typed_table::ErrorKind;
use typed_table::connector::Csv;
use typed_table::prelude::*;

use crate::support::{Sale, file, quietly, run, sales};

#[test]
fn a_division_by_zero_names_its_place_in_the_sql() {
    let line = line!() + 3;
    let query = sql!(
        "SELECT name, \
                '\u{e9}', 10 / amount FROM sales",
        sales: Sale = sales(&[("Ann", 5), ("Bo", 0), ("Cy", 1)]),
    );
    let (rows, outcome) = run(query);
    let (error, place) = (outcome.unwrap_err(), format!("{}:{line}:27", file!()));
    assert_eq!(rows, ["+I[Ann, é, 2]"]);
    assert_eq!((error.kind(), error.sql_location()), (ErrorKind::Expression, Some(&*place)));
    assert_eq!(
        error.to_string(),
        format!("row 2 of `sales`: division by zero, in `10 / amount` at {place}")
    );
}

#[test]
fn bad_data_names_file_line_column_and_value() {
    let csv = file("sales.csv", "name,amount\n\"two\nlines\",1\nBo,many\nCy,3\n");
    let (rows, outcome) =
        run(sql!("SELECT amount FROM sales", sales: Sale = FileSystem::new(&csv.path)));
    let error = outcome.unwrap_err();
    assert_eq!(rows, ["+I[1]"]);
    assert_eq!(
        (error.kind(), error.file(), error.line()),
        (ErrorKind::Data, Some(&*csv.path), Some(4))
    );
    assert_eq!((error.column(), error.value()), (Some("amount"), Some("many")));
    assert_eq!(error.reason(), "\"many\" is no valid INT");
    assert_eq!(
        error.to_string(),
        format!("{}:4: column `amount`: \"many\" is no valid INT", csv.path.display())
    );
}

#[test]
fn a_missing_file_is_named() {
    let error = run(sql!("SELECT * FROM sales", sales: Sale = FileSystem::new("no/such.csv")))
        .1
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
    assert!(error.to_string().starts_with("no/such.csv: cannot open the file: "), "{error}");
}

#[test]
fn an_inputs_error_comes_after_its_rows_and_is_the_source() {
    let input =
        [Ok(sales(&[("Ann", 1)]).remove(0)), Err(std::io::Error::other("the line dropped"))];
    let (rows, outcome) =
        run(sql!("SELECT name FROM sales", sales: Sale = futures::stream::iter(input)));
    let error = outcome.unwrap_err();
    assert_eq!((rows, error.kind()), (vec!["+I[Ann]".to_owned()], ErrorKind::Input));
    assert!(error.source().unwrap().is::<std::io::Error>());
}

#[test]
fn a_consumers_error_ends_the_job_and_is_the_source() {
    let mut numbers = Vec::new();
    let query = sql!("SELECT name FROM t", t: Sale = sales(&[("1", 0), ("two", 0), ("3", 0)]));
    let job = query.try_for_each(|change| change.row.name.parse().map(|n: i32| numbers.push(n)));
    let error = job.run_blocking().unwrap_err();
    assert_eq!((numbers, error.kind()), (vec![1], ErrorKind::Output));
    assert!(error.source().unwrap().is::<std::num::ParseIntError>());
}

#[test]
fn damaged_records_are_taken_without_waiting() {
    let csv = file("sales.csv", "name,amount\nAnn,many\nBo,2\n");
    let input = FileSystem::new(&csv.path).format(Csv::new().ignore_parse_errors());
    let (mut query, _warnings) = (sql!("SELECT amount FROM t", t: Sale = input), quietly());
    let (mut damaged, mut lines) = (query.damaged_records(), Vec::new());
    assert!(damaged.try_iter().next().is_none());
    let job = query.for_each(|_| lines.extend(damaged.try_iter().map(|bad| bad.error().line())));
    job.run_blocking().unwrap();
    assert_eq!(lines, [Some(2)]);
}

#[test]
fn a_value_too_large_for_its_column_is_an_error() {
    #[derive(Table)]
    struct Price {
        #[table(sql_type = "DECIMAL(3, 1)")]
        price: Decimal,
    }
    let error =
        run(sql!("SELECT * FROM t", t: Price = [Price { price: 100.into() }])).1.unwrap_err();
    assert_eq!(
        error.to_string(),
        "row 1 of `t`: column `price`: 100 does not fit in DECIMAL(3, 1)"
    );
}

#[test]
fn an_overflow_names_its_value() {
    let error =
        run(sql!("SELECT CAST(amount AS DECIMAL(2, 1)) FROM t", t: Sale = sales(&[("a", 10)])))
            .1
            .unwrap_err();
    assert!(error.to_string().contains("10 overflows DECIMAL(2, 1)"), "{error}");
}
