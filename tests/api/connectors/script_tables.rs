//! A script's table reads values as strictly and as kindly as a builder does.

use std::path::PathBuf;

use typed_table::prelude::*;

use crate::support::{file, quietly, run};

type Outcome = Result<Vec<String>, String>;

fn outcome<P: Plan>(query: Query<P>) -> Outcome
where
    Change<P::Row>: std::fmt::Display,
{
    let (rows, outcome) = run(query);
    outcome.map(|_| rows).map_err(|error| error.to_string())
}

fn csv(content: &str) -> Outcome {
    let (saved, _warnings) = (file("t.csv", content), quietly());
    outcome(sql!(
        "CREATE TABLE t (id TINYINT, amount DECIMAL(10, 2), share FLOAT, is_paid BOOLEAN, due DATE)
           WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'csv');
         SELECT * FROM t",
        path: PathBuf = saved.path.clone(),
    ))
}

fn json(content: &str) -> Outcome {
    let saved = file("t.json", content);
    outcome(sql!(
        "CREATE TABLE t (id TINYINT, amount DECIMAL(10, 2), share FLOAT, is_paid BOOLEAN, due DATE)
           WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'json');
         SELECT * FROM t",
        path: PathBuf = saved.path.clone(),
    ))
}

fn debezium(row: &str) -> Outcome {
    let saved =
        file("t.json", format!("[\n  {{\n    \"op\": \"c\",\n    \"after\": {row}\n  }}\n]"));
    outcome(sql!(
        "CREATE TABLE t (id TINYINT, amount DECIMAL(10, 2), share FLOAT, is_paid BOOLEAN, due DATE)
           WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'debezium-json');
         SELECT * FROM t",
        path: PathBuf = saved.path.clone(),
    ))
}

#[track_caller]
fn assert_fails(outcome: Outcome, cause: &str) {
    assert!(outcome.as_ref().is_err_and(|error| error.contains(cause)), "{cause}: {outcome:?}");
}

#[test]
fn a_value_that_does_not_fit_is_an_error_in_each_format() {
    let columns = ["id", "amount", "share", "is_paid"];
    for (column, value, cause) in [
        (0, "2.9", r#""2.9" is no valid TINYINT"#),
        (0, "1e-30", r#""1e-30" is no valid TINYINT"#),
        (0, "300", "300 does not fit TINYINT"),
        (0, "18446744073709551617", "18446744073709551617 does not fit TINYINT"),
        (1, "123456789.5", "123456789.5 does not fit DECIMAL(10, 2)"),
        (1, "99999999.9951", "99999999.9951 does not fit DECIMAL(10, 2)"),
        (2, "1e39", "1e39 does not fit FLOAT"),
        (3, "2", r#""2" is no valid BOOLEAN"#),
        (3, r#""maybe""#, r#""maybe" is no valid BOOLEAN"#),
    ] {
        let mut fields = [""; 5];
        fields[column] = value;
        let object = format!(r#"{{"{}": {value}}}"#, columns[column]);
        let cause = format!("column `{}`: {cause}", columns[column]);
        for outcome in [csv(&fields.join(",")), json(&object), debezium(&object)] {
            assert_fails(outcome, &cause);
        }
    }
}

#[test]
fn other_spellings_are_read_in_each_format() {
    let object =
        r#"{"ID": 1.2e1, "Amount": "1,234.50", "share": "", "isPaid": "yes", "DUE": "25/12/2024"}"#;
    for outcome in [csv("12.0,\"1,234.50\",,yes,25/12/2024\n\n"), json(object), debezium(object)] {
        assert_eq!(outcome.unwrap(), ["+I[12, 1234.50, null, true, 2024-12-25]"]);
    }
    assert_eq!(csv(",,,,\n").unwrap(), ["+I[null, null, null, null, null]"]);
}

#[test]
fn a_record_that_cannot_be_split_names_its_likely_cause() {
    assert_fails(csv("1;2,5;3;true;"), "if its separator is ';', make that 'csv.field-delimiter'");
    assert_fails(csv("1\t2\t3\ttrue\t"), r"if its separator is '\t'");
    for word in ["NaN", "Infinity", "-Infinity"] {
        assert_fails(json(&format!(r#"{{"share": {word}}}"#)), "only as text in quotes");
    }
}

#[test]
fn json_may_be_indented_or_in_arrays() {
    for content in [
        "{\"id\": 1}\n{}\n",
        "{\n  \"Id\": 1\n}\n{\n}\n",
        "[\r\n\t{\r\n\t\t\"id\": 1\r\n\t},\r\n\t{}\r\n]",
        "\u{feff}{\"id\": 1}\n\u{feff}{}\n",
        "[{\"id\": 1}]\n[]\n[{}]\n",
        "{\"ID\": 7, \"id\": 1, \"Id\": 8}{}",
    ] {
        let rows = ["+I[1, null, null, null, null]", "+I[null, null, null, null, null]"];
        assert_eq!(json(content).unwrap(), rows, "{content}");
    }
    assert_fails(json("[{\"id\": 1}\n{\"id\": 2}]"), "a comma is missing after");
    assert_fails(json(r#"{"ID": 1, "Id": 2}"#), "has two keys that differ from one name only");
}

#[test]
fn what_is_a_row_does_not_depend_on_the_columns_that_are_read() {
    let count = |content: &str| {
        let saved = file("t.json", content);
        outcome(sql!(
            "CREATE TABLE t (id INT, name STRING)
               WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'json');
             SELECT COUNT(*) FROM t",
            path: PathBuf = saved.path.clone(),
            batch,
        ))
    };
    for (object, cure) in [
        (r#"{"data": [{"id": 1}]}"#, r#"if the rows are inside "data""#),
        (r#"{"row": {"id": 1}}"#, r#"if the row is inside "row""#),
        (r#"{"number": 1}"#, "name the columns as the keys are named"),
    ] {
        for outcome in
            [count(&format!("{object}\n")), json(&format!("{object}\n")), debezium(object)]
        {
            assert_fails(outcome.clone(), "is a column of `t`, such as `id`");
            assert_fails(outcome, cure);
        }
    }
    assert_eq!(count("{\"Name\": \"Ann\"}\n{}\n{\"x\": 1, \"id\": 1}\n").unwrap(), ["+I[3]"]);
}

#[test]
fn nested_values_are_read_as_columns_are() {
    let read = |content: &str| {
        let (saved, _warnings) = (file("t.json", content), quietly());
        outcome(sql!(
            "CREATE TABLE t (r ROW<unit_price DECIMAL(3, 1), due DATE>, s STRING)
               WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'json', 'json.ignore-parse-errors' = 'true');
             SELECT * FROM t",
            path: PathBuf = saved.path.clone(),
        ))
    };
    let content = r#"[{"r": {"due": oops}}]
 {"r": {"due":
 {"r": {"UnitPrice": 1.5, "due": "03/04/2024"}, "s": [0.12345678901234567890, 1e999, 2.50]}
 {"r": {"unit_price": 100, "Due": "25/12/2024"}}"#;
    assert_eq!(
        read(content).unwrap(),
        [
            "+I[+I[1.5, 2024-04-03], [0.12345678901234567890,1e999,2.5]]",
            "+I[+I[null, 2024-12-25], null]"
        ]
    );
}

#[test]
fn an_instant_with_no_zone_is_in_utc_unless_the_script_has_another_zone() {
    let saved = file("t.csv", "2024-02-29 13:45:00+01:00\n2024-02-29 13:45:00\n");
    let in_utc = outcome(sql!(
        "CREATE TABLE t (seen TIMESTAMP_LTZ(3))
           WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'csv');
         SELECT HOUR(seen) FROM t",
        path: PathBuf = saved.path.clone(),
    ));
    assert_eq!(in_utc.unwrap(), ["+I[12]", "+I[13]"]);
    let in_paris = outcome(sql!(
        "SET 'table.local-time-zone' = 'Europe/Paris';
         CREATE TABLE t (seen TIMESTAMP_LTZ(3))
           WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'csv');
         SELECT HOUR(seen) FROM t",
        path: PathBuf = saved.path.clone(),
    ));
    assert_fails(in_paris, r#":2: column `seen`: "2024-02-29 13:45:00" has no time zone"#);
}
