//! Holds each case to what Flink did with it. `README.md` has the rules.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use table_planner::bindings::{Bindings, Wanted};
use table_planner::source::Source;

include!(concat!(env!("OUT_DIR"), "/tests.rs"));

fn check(case: &str) {
    let sql = fs::read_to_string(format!("cases/{case}.sql")).unwrap();
    let recorded = fs::read_to_string(format!("cases/{case}.out")).unwrap();
    let (rows, outcome) = recorded.rsplit_once("#### ").unwrap();
    if outcome.starts_with("rejected") {
        return check_rejected(case, &sql);
    }
    let run = Command::new(env!("CARGO_BIN_EXE_run-case")).arg(case).output().unwrap();
    let (printed, errors) =
        (String::from_utf8(run.stdout).unwrap(), String::from_utf8_lossy(&run.stderr));
    let fails = outcome.starts_with("failed");
    assert_eq!(run.status.code(), Some(fails.into()), "Flink: {outcome}we: {errors}");
    if fails {
        return;
    }
    if sql.lines().any(|line| line == "-- compare: final") {
        assert_eq!(final_table(&printed), final_table(rows));
    } else if sql.lines().any(|line| line == "-- compare: unordered") {
        assert_eq!(sorted(&printed), sorted(rows));
    } else {
        assert_eq!(printed, rows);
    }
}

/// Our message is kept beside the case. `BLESS=1` writes it anew.
fn check_rejected(case: &str, sql: &str) {
    let source = Source::file(&format!("{case}.sql"), sql);
    let bindings = Bindings { wanted: Wanted::Program, ..Bindings::default() };
    let errors = table_planner::compile(&source, &bindings).expect_err("Flink rejects this script");
    let message: String =
        errors.iter().map(|error| format!("error: {}\n", source.render(error))).collect();
    assert!(!message.contains("not supported yet"), "{message}");
    let path = format!("cases/{case}.err");
    if std::env::var_os("BLESS").is_some() {
        fs::write(&path, &message).unwrap();
    }
    assert_eq!(message, fs::read_to_string(path).unwrap_or_default());
}

fn sorted(rows: &str) -> Vec<&str> {
    let mut rows: Vec<&str> = rows.lines().collect();
    rows.sort_unstable();
    rows
}

/// What is left once every retraction is applied. A count below zero is kept, so that it shows.
fn final_table(rows: &str) -> BTreeMap<&str, i64> {
    let mut table = BTreeMap::new();
    for line in rows.lines() {
        let (row, weight) = match line.split_at_checked(2) {
            Some(("+I" | "+U", row)) => (row, 1),
            Some(("-D" | "-U", row)) => (row, -1),
            _ => (line, 1),
        };
        *table.entry(row).or_default() += weight;
    }
    table.retain(|_, count| *count != 0);
    table
}
