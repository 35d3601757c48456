//! SQL text to syntax trees. Nothing here knows what a name refers to.

pub mod ast;
mod keywords;
mod lexer;
mod parser;

pub use parser::{parse_script, parse_type};

/// Longer SQL is refused unread.
pub const MAX_SQL_BYTES: usize = 1 << 20;

/// How deep expressions, queries and types may nest. A chain such as `a + b + c` nests once for
/// each operator, but chains of `AND`, `OR` and `UNION` do not.
pub const MAX_DEPTH: usize = 200;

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
