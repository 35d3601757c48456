//! Scripts with Rust around them.

use typed_table::prelude::*;

use crate::support::{Sale, file, printed, rows, run, sales};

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
    let (_, csv) = run(sql!("SELECT * FROM sales", sales: Sale = FileSystem::new(&sales.path)));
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
        "tests/conformance/data/p_dirty.csv has 4 damaged records"
    );
}

#[test]
fn a_view_of_a_script_is_read_with_options_from_rust() {
    let shop = file("sales.csv", "Ann;1\nBo;20\n");
    let big = sql_file!("data/shop.sql" => Sale, from big, path: &std::path::Path = &shop.path, separator: char = ';');
    assert_eq!(rows(big), sales(&[("Bo", 20)]));
    let all = sql_file!("data/shop.sql", from sales, path: String = shop.path.display().to_string(), separator: &str = ";");
    assert_eq!(printed(all), ["+I[Ann, 1]", "+I[Bo, 20]"]);
}

#[test]
fn an_option_from_rust_is_checked_when_the_job_starts() {
    let (_, outcome) =
        run(sql_file!("data/shop.sql", from big, path: &str = "nowhere", separator: &str = "<>"));
    let error = outcome.unwrap_err();
    assert_eq!(
        error.to_string(),
        "parameter `:separator`: 'csv.field-delimiter' takes one ASCII character"
    );
    assert_eq!(error.kind(), typed_table::ErrorKind::InvalidOption);
}

#[test]
fn earlier_inserts_end_before_a_query_gives_its_rows() {
    let (sender, passed) = futures::channel::mpsc::unbounded();
    let query = sql!(
        "INSERT INTO first SELECT * FROM sales; SELECT amount * 2 FROM passed" => (i32,),
        sales: Sale = sales(&[("Ann", 1), ("Bo", 2)]),
        first: Sale = sender,
        passed: Sale = passed,
    );
    assert_eq!(rows(query), [(2,), (4,)]);
}
