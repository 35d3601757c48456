//! The pattern languages of SQL. The planner checks literals with the code that the runtime runs.

pub mod format;
mod java;
mod like;
mod regex;
mod similar;

use std::fmt;

pub use like::{Like, LikeShape};
pub use regex::{Regex, TooMuchBacktracking};

/// Why a pattern cannot be used.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PatternError {
    /// Flink cannot use it either, for this cause.
    Invalid(String),
    /// It has this construct, which Flink knows and we do not.
    Unsupported(String),
}

impl PatternError {
    fn invalid(cause: impl Into<String>) -> Self {
        Self::Invalid(cause.into())
    }
}

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(cause) => f.write_str(cause),
            Self::Unsupported(what) => write!(f, "{what} is not supported yet"),
        }
    }
}

/// The one character of an `ESCAPE` clause.
pub fn escape_character(written: &str) -> Option<char> {
    written.parse().ok()
}

/// What ends a line in Java. Neither `.` nor `_` matches these.
fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// The character that follows `escape`, which must be `escape` again or one of `specials`.
fn escaped(next: Option<char>, escape: char, specials: &str) -> Result<char, PatternError> {
    next.filter(|&next| next == escape || specials.contains(next)).ok_or_else(|| {
        PatternError::invalid(format!(
            "the escape character `{escape}` must be followed by itself or by one of `{specials}`"
        ))
    })
}
