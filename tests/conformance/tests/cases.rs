//! Holds each case to what Flink did with it. `README.md` has the rules.

use std::collections::BTreeMap;
use std::fs;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use table_planner::bindings::{Bindings, Wanted};
use table_planner::source::Source;

include!(concat!(env!("OUT_DIR"), "/tests.rs"));

/// What a run must print, and the cause that it must name if it is to fail.
#[derive(Debug, PartialEq)]
struct Expected {
    rows: String,
    cause: Option<String>,
}

fn check(case: &str) {
    let read = |ending: &str| {
        let path = format!("cases/{case}.{ending}");
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
    };
    let (sql, recorded) = (read("sql"), read("out"));
    if recorded.contains("#### rejected") {
        return check_rejected(case, &sql);
    }
    let mut recorded = Expected::of(&recorded);
    match case.split_once('/').unwrap().0 {
        area @ ("corrected" | "overflow") => {
            let ours = Expected::of(&read("ours"));
            assert_ne!(ours, recorded, "this case belongs in another group");
            check_runs(case, &sql, &ours);
            if area == "overflow" {
                check_runs(&format!("{case} as Flink"), &sql, &recorded);
            }
        }
        "faults" => check_runs(case, &sql, &recorded),
        _ => {
            // Flink names the cause in Java's words.
            recorded.cause = recorded.cause.map(|_| read("err").trim().to_owned());
            check_runs(case, &sql, &recorded);
        }
    }
}

impl Expected {
    fn of(output: &str) -> Self {
        let (rows, outcome) = output.rsplit_once("#### ").unwrap();
        let cause = outcome.strip_prefix("failed:").map(|cause| cause.trim().to_owned());
        Self { rows: rows.to_owned(), cause }
    }
}

fn check_runs(case: &str, sql: &str, Expected { rows, cause }: &Expected) {
    let cause = cause.as_deref();
    let printed = printed_by(start(case, &[]), cause);
    for (first, others) in
        cfg!(feature = "parallel").then(|| spread_runs(case)).into_iter().flatten()
    {
        let spread = printed_by(first, cause);
        others.into_iter().for_each(|other| assert_eq!(printed_by(other, cause), ""));
        assert!(
            cause.is_some() || final_table(&spread) == final_table(rows),
            "with workers:\n{spread}"
        );
    }
    if cause.is_some() {
        return;
    }
    if sql.lines().any(|line| line == "-- compare: final") {
        assert_eq!(final_table(&printed), final_table(rows));
    } else if sql.lines().any(|line| line == "-- compare: unordered") {
        assert_eq!(sorted(&printed), sorted(rows));
    } else {
        assert_eq!(printed, *rows);
    }
}

fn start(case: &str, arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_run-case"));
    command.arg(case).args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[track_caller]
fn printed_by(run: Child, cause: Option<&str>) -> String {
    let run = run.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&run.stderr);
    assert_eq!(
        run.status.code(),
        Some(cause.is_some().into()),
        "expected {cause:?}, and got: {said}"
    );
    if let Some(cause) = cause {
        // A message may put a value in quotes.
        let error = said.split_once("error: ").unwrap_or_default().1.replace('"', "");
        assert!(!cause.is_empty() && error.contains(cause), "expected {cause:?}, and got: {said}");
    }
    String::from_utf8(run.stdout).unwrap()
}

/// Every case runs on 2 workers, and about one in five also on 3 and on 2 processes.
fn spread_runs(case: &str) -> impl Iterator<Item = (Child, Option<Child>)> {
    let is_sampled = case.bytes().map(u32::from).sum::<u32>() % 5 == 0;
    (2..if is_sampled { 5 } else { 3 }).map(move |kind| {
        if kind < 4 {
            return (start(case, &[&kind.to_string()]), None);
        }
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let [first, second] =
            ["0", "1"].map(|index| start(case, &["2", index, &address, "127.0.0.1:0"]));
        (first, Some(second))
    })
}

/// Our message is kept beside the case. `BLESS=1` writes it anew.
fn check_rejected(case: &str, sql: &str) {
    let source = Source::file(&format!("{case}.sql"), sql);
    let bindings = Bindings {
        wanted: Wanted::Program,
        registry: typed_table::__private::registry(),
        ..Bindings::default()
    };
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
