//! Scripts with Rust around them.

use typed_table::prelude::*;

use crate::support::{Sale, file, run, sales};

#[test]
fn blackhole_computes_every_column() {
    let program = sql!(
        "CREATE TABLE nowhere (share INT) WITH ('connector' = 'blackhole');
         INSERT INTO nowhere SELECT 1 / amount FROM sales",
        sales: Sale = sales(&[("Ann", 0)]),
    );
    assert!(program.run_blocking().unwrap_err().to_string().contains("division by zero"));
}

#[test]
fn bad_json_names_file_line_column_and_value() {
    let (rows, outcome) = run(sql!(
        "CREATE TABLE visits (id INT, name STRING) WITH (
           'connector' = 'filesystem', 'path' = 'tests/conformance/data/p_dirty.jsonl', 'format' = 'json');
         SELECT * FROM visits"
    ));
    assert_eq!(rows, ["+I[1, good]"]);
    assert_eq!(
        outcome.unwrap_err().to_string(),
        "tests/conformance/data/p_dirty.jsonl:2: column `id`: \"two\" is no valid INT"
    );
}

#[test]
fn only_a_format_with_a_null_literal_offers_one() {
    let (_, json) = run(sql!(
        "CREATE TABLE visits (id INT) WITH (
           'connector' = 'filesystem', 'path' = 'tests/conformance/data/p_absent.jsonl', 'format' = 'json');
         SELECT * FROM visits"
    ));
    assert!(json.unwrap_err().to_string().ends_with("\"NA\" is no valid INT"));
    let sales = file("sales.csv", "name,amount\nAnn,NA\n");
    let (_, csv) = run(sql!("SELECT * FROM sales", sales: Sale = CsvFile::new(&sales.path)));
    assert!(csv.unwrap_err().to_string().ends_with("make it the null literal"));
}

#[test]
fn ignored_errors_are_counted() {
    let (rows, outcome) = run(sql!(
        "CREATE TABLE scores (id INT, name STRING, score DOUBLE) WITH (
           'connector' = 'filesystem', 'path' = 'tests/conformance/data/p_dirty.csv', 'format' = 'csv',
           'csv.ignore-parse-errors' = 'true');
         SELECT * FROM scores"
    ));
    assert_eq!(rows.len(), 6);
    assert_eq!(
        outcome.unwrap().losses()[0].to_string(),
        "tests/conformance/data/p_dirty.csv has 5 damaged records"
    );
}
