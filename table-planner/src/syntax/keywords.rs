//! The words that cannot be names without backticks.
//!
//! Flink reserves hundreds. We reserve only those that would make the grammar ambiguous.

/// These start an expression, a clause or a query, so they are never names.
const RESERVED: &[&str] = &[
    "ALL",
    "AND",
    "AS",
    "BETWEEN",
    "BY",
    "CASE",
    "CAST",
    "CREATE",
    "CROSS",
    "DISTINCT",
    "ELSE",
    "EXCEPT",
    "EXISTS",
    "FALSE",
    "FETCH",
    "FOR",
    "FROM",
    "FULL",
    "GROUP",
    "HAVING",
    "IN",
    "INNER",
    "INSERT",
    "INTERSECT",
    "INTO",
    "IS",
    "JOIN",
    "LATERAL",
    "LIKE",
    "LIMIT",
    "NATURAL",
    "NOT",
    "NULL",
    "ON",
    "OR",
    "ORDER",
    "OUTER",
    "OVER",
    "SELECT",
    "TABLE",
    "THEN",
    "TRUE",
    "UNION",
    "USING",
    "VALUES",
    "WHEN",
    "WHERE",
    "WITH",
];

/// These can follow an expression or a table, so they are aliases only after `AS`.
const FOLLOWERS: &[&str] = &[
    "END",
    "ESCAPE",
    "FILTER",
    "ILIKE",
    "LEFT",
    "MATCH_RECOGNIZE",
    "MINUS",
    "OFFSET",
    "PARTITION",
    "PIVOT",
    "QUALIFY",
    "RIGHT",
    "SET",
    "SIMILAR",
    "TABLESAMPLE",
    "UNPIVOT",
    "WINDOW",
];

pub fn is_reserved(word: &str) -> bool {
    RESERVED.iter().any(|reserved| reserved.eq_ignore_ascii_case(word))
}

pub fn can_be_bare_alias(word: &str) -> bool {
    !is_reserved(word) && !FOLLOWERS.iter().any(|follower| follower.eq_ignore_ascii_case(word))
}

/// The keyword that `word` is likely a misspelling of.
pub fn nearest_keyword(word: &str) -> Option<&'static str> {
    let candidates = RESERVED.iter().chain(FOLLOWERS).filter(|keyword| keyword.len() > 3);
    crate::diagnostic::nearest(word, candidates.copied())
        .filter(|keyword| word.len() > 2 && !keyword.eq_ignore_ascii_case(word))
        .filter(|keyword| strsim::osa_distance(keyword, &word.to_uppercase()) == 1)
}
