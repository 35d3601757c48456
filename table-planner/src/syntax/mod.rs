//! SQL text to syntax trees. Nothing here knows what a name refers to.

pub mod ast;
mod keywords;
mod lexer;
mod parser;

pub use parser::{parse_script, parse_type};
use table_core::temporal::{MILLIS_PER_DAY, MILLIS_PER_HOUR, MILLIS_PER_MINUTE, MILLIS_PER_SECOND};

/// Longer SQL is refused unread.
pub const MAX_SQL_BYTES: usize = 1 << 20;

/// How deep expressions, queries and types may nest. A chain such as `a + b + c` nests once for
/// each operator, but chains of `AND`, `OR` and `UNION` do not.
pub const MAX_DEPTH: usize = 200;

/// Reads a length of time as Flink's options have it, such as `5 s` or `10min`, in milliseconds.
pub fn parse_duration(text: &str) -> Option<i64> {
    let unit = text.trim().trim_start_matches(|c: char| c.is_ascii_digit());
    let count: i64 = text.trim().strip_suffix(unit)?.parse().ok()?;
    count.checked_mul(match unit.trim().to_lowercase().as_str() {
        "" | "ms" | "milli" | "millis" | "millisecond" | "milliseconds" => 1,
        "s" | "sec" | "secs" | "second" | "seconds" => MILLIS_PER_SECOND,
        "m" | "min" | "minute" | "minutes" => MILLIS_PER_MINUTE,
        "h" | "hour" | "hours" => MILLIS_PER_HOUR,
        "d" | "day" | "days" => MILLIS_PER_DAY,
        _ => return None,
    })
}

/// The names that `sql` uses as `:parameters`.
pub fn parameter_names(sql: &str) -> Vec<String> {
    let tokens = lexer::tokenize(sql);
    let after_colon =
        tokens.windows(2).filter(|pair| pair[0].kind == lexer::TokenKind::Symbol(":"));
    let name = |token: &lexer::Token| match &token.kind {
        lexer::TokenKind::Quoted(name) => name.clone(),
        _ => sql[token.span.range()].to_owned(),
    };
    after_colon.map(|pair| name(&pair[1])).collect()
}
