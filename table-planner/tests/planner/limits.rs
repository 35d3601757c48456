//! Short SQL can stand for an enormous plan. It must be refused before time or stack runs out.

use table_planner::diagnostic::{Diagnostic, MAX_ERRORS};
use table_planner::source::Source;

const TABLE: &str = "SET 'execution.runtime-mode' = 'batch';
    CREATE TABLE t (k INT, b BOOLEAN, s STRING)
    WITH ('connector' = 'filesystem', 'path' = 't.csv', 'format' = 'csv');";

fn errors(sql: &str) -> Vec<Diagnostic> {
    let source = Source::file("q.sql", &format!("{TABLE} {sql}"));
    table_planner::compile(&source, &crate::bindings()).err().unwrap_or_default()
}

#[track_caller]
fn refused(sql: &str, wanted: &str) {
    let messages: Vec<_> = errors(sql).iter().map(|error| error.message().to_owned()).collect();
    assert!(matches!(&messages[..], [only] if only.contains(wanted)), "{messages:?}");
}

/// `item`, `count` times, with its number for `#` and the next number for `~`.
fn repeated(item: &str, separator: &str, count: usize) -> String {
    let numbered = |n: usize| item.replace('#', &n.to_string()).replace('~', &(n + 1).to_string());
    (0..count).map(numbered).collect::<Vec<_>>().join(separator)
}

/// `outer` around itself, `depth` times, at its `@`.
fn nested(outer: &str, innermost: &str, depth: usize) -> String {
    (0..depth).fold(innermost.to_owned(), |inner, _| outer.replace('@', &inner))
}

#[test]
fn columns() {
    let wanted = "more columns than the limit of 2000";
    assert_eq!(errors(&format!("SELECT {} FROM t", repeated("k + #", ",", 2000))), []);
    let list = |item| repeated(item, ",", 2001);
    for sql in [
        format!("SELECT {} FROM t", list("k + #")),
        format!("SELECT COALESCE({}) FROM t", list("SUM(k + #)")),
        format!("SELECT 1 FROM t GROUP BY {}", list("k + #")),
        format!("SELECT 1 FROM t ORDER BY {}", list("k + #")),
        format!("SELECT SUM(k) OVER (PARTITION BY {}) FROM t", list("k + #")),
        format!("CREATE TABLE wide ({})", list("c# INT")),
        format!("WITH w AS (SELECT {}) SELECT 1 FROM w a, w b", repeated("#", ",", 1001)),
        nested("SELECT *, * FROM (@)", "SELECT k FROM t", 40),
    ] {
        refused(&sql, wanted);
    }
}

#[test]
fn windows() {
    let wanted = "more windows than the limit of 100";
    let calls = |count| repeated("SUM(k) OVER (ORDER BY k + #)", ",", count);
    assert_eq!(errors(&format!("SELECT {} FROM t", calls(100))), []);
    refused(&format!("SELECT {} FROM t", calls(101)), wanted);
    refused(&format!("SELECT k FROM t WINDOW {}", repeated("w# AS ()", ",", 101)), wanted);
}

#[test]
fn a_type_that_doubles() {
    refused(&nested("SELECT ROW(k, k) AS k FROM (@)", "SELECT k FROM t", 60), "limit of 2000");
}

#[test]
fn a_chain_of_operators() {
    assert_eq!(errors(&repeated("SELECT #", " EXCEPT ", 3990)), []);
    refused(&repeated("SELECT #", " EXCEPT ", 20_000), "more operators than the limit of 4000");
}

#[test]
fn what_a_script_stands_for() {
    let view = format!("CREATE VIEW v AS SELECT ARRAY[{}] AS a;", repeated("#", ",", 1000));
    let cube = format!("SELECT 1 FROM t GROUP BY CUBE ({});", repeated("k + #", ",", 12));
    for sql in [
        format!("{view} {}", "SELECT 1 FROM v;".repeat(1000)),
        format!("SELECT {} FROM t", nested("(@ > ALL (SELECT b FROM t))", "b", 40)),
        cube.repeat(1000),
    ] {
        refused(&sql, "more expressions and columns than the limit of 200000");
    }
}

#[test]
fn a_set_of_characters() {
    let pattern = format!("{}a{}", "[".repeat(100_000), "]".repeat(100_000));
    refused(&format!("SELECT REGEXP(s, '{pattern}') FROM t"), "limit of 200");
}

#[test]
fn a_broken_view_is_one_error_however_often_it_is_used() {
    let views = repeated("CREATE VIEW v~ AS SELECT * FROM v# UNION ALL SELECT * FROM v#", ";", 60);
    refused(&format!("CREATE VIEW v0 AS SELECT x FROM t; {views}"), "unknown column `x`");
}

#[test]
fn only_the_first_errors_are_reported() {
    assert_eq!(errors(&"SELEC;".repeat(1000)).len(), MAX_ERRORS);
    assert_eq!(errors(&"SELECT x;".repeat(1000)).len(), MAX_ERRORS);
}

#[test]
fn a_very_long_name_gets_no_suggestion() {
    let name = "a".repeat(1000);
    assert!(errors(&format!("SELECT {name}b FROM (SELECT 1 AS {name})"))[0].helps().is_empty());
}
