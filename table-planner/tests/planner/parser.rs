//! The parser's precedence, its errors and its limits.

use table_planner::source::Source;
use table_planner::syntax::ast::{Expr, QueryBody, SelectItem, StatementKind};
use table_planner::syntax::{MAX_DEPTH, MAX_SQL_BYTES, parse_script};

/// The expression with each operand that has operands of its own in brackets.
fn bracketed(sql: &str, expr: &Expr) -> String {
    let (mut text, mut at) = (String::new(), expr.span.start);
    for child in expr.children().into_iter().filter(|child| !child.children().is_empty()) {
        text += &format!("{}[{}]", &sql[at..child.span.start], bracketed(sql, child));
        at = child.span.end;
    }
    text + &sql[at..expr.span.end]
}

#[test]
fn operators_bind_as_in_flink() {
    for expected in [
        "a + [b * c]",
        "[a - b] - c",
        "[-a] * b",
        "a OR [b AND [NOT [c = d]]]",
        "[a || b] LIKE [c || d]",
        "[a BETWEEN b AND [c + 1]] AND d",
        "NOT [[a = b] IS TRUE]",
        "[a + 1] IN (b, c)",
    ] {
        let sql = format!("SELECT {}", expected.replace(['[', ']'], ""));
        let StatementKind::Query(query) = parse_script(&sql).unwrap().remove(0).kind else {
            panic!("{sql}")
        };
        let QueryBody::Select(select) = query.body else { panic!("{sql}") };
        let SelectItem::Expr { expr, .. } = &select.items[0] else { panic!("{sql}") };
        assert_eq!(bracketed(&sql, expr), expected);
    }
}

fn errors(sql: &str) -> Vec<table_planner::diagnostic::Diagnostic> {
    table_planner::compile(&Source::file("test.sql", sql), &crate::bindings())
        .err()
        .unwrap_or_default()
}

#[test]
fn a_mistake_is_reported_at_its_token() {
    for (sql, at_fault) in [
        ("SELECT a b c FROM t", "c"),
        ("SELECT a FROM t WHERE a = = 1", "="),
        ("SELECT a FROM t GROUP a", "a"),
        ("SELECT CAST(a AS INTEGR) FROM t", "INTEGR"),
        ("SELEC 1", "SELEC"),
    ] {
        let found = errors(sql);
        assert_eq!(
            found.iter().map(|error| &sql[error.span().range()]).collect::<Vec<_>>(),
            [at_fault],
            "{sql}"
        );
    }
}

#[test]
fn sql_past_a_limit_is_refused() {
    let nested = |depth: usize| format!("SELECT {}1{}", "(".repeat(depth), ")".repeat(depth));
    assert!(errors(&nested(MAX_DEPTH / 2)).is_empty());
    for sql in [
        nested(100_000),
        format!("SELECT 1{}", " + 1".repeat(100_000)),
        " ".repeat(MAX_SQL_BYTES + 1),
    ] {
        let found = errors(&sql);
        assert!(found[0].message().contains("limit"), "{}", found[0].message());
    }
}

/// Every recorded script, with words dropped, doubled and swapped, gives a plan or errors that render.
#[test]
fn damaged_scripts_never_panic() {
    let areas =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/conformance/cases"))
            .unwrap();
    let files = areas.flat_map(|area| std::fs::read_dir(area.unwrap().path()).unwrap());
    let mut scripts: Vec<_> = files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "sql"))
        .collect();
    scripts.sort();
    assert!(!scripts.is_empty());
    let mut random = fastrand::Rng::with_seed(1);
    for script in scripts {
        let text = std::fs::read_to_string(script).unwrap();
        for _ in 0..10 {
            let mut words: Vec<&str> = text.split_inclusive([' ', '\n', '(', ')', ',']).collect();
            let [first, second] = [(); 2].map(|()| random.usize(..words.len()));
            match random.u8(..3) {
                0 => drop(words.remove(first)),
                1 => words.insert(first, words[second]),
                _ => words.swap(first, second),
            }
            let source = Source::file("damaged.sql", &words.concat());
            println!("{}", source.sql());
            assert!(
                errors(source.sql())
                    .iter()
                    .all(|error| source.render(error).contains("damaged.sql"))
            );
        }
    }
}
