//! Why options that each have the right type cannot be used.

use super::Key;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Objection {
    /// The option at fault, which may be one that is missing.
    pub option: String,
    pub cause: String,
    pub kind: ObjectionKind,
    pub help: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ObjectionKind {
    /// The option's value is wrong.
    Value,
    /// The option has no place here.
    Key,
    /// Flink takes the value and we do not. The cause only names what we lack.
    Unsupported,
}

impl Objection {
    pub fn new(option: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { option: option.into(), cause: cause.into(), kind: ObjectionKind::Value, help: None }
    }

    pub fn conflict(first: Key, second: Key) -> Self {
        Self::new(second.name, format!("'{}' cannot be used with '{}'", second.name, first.name))
    }

    #[must_use]
    pub fn of_kind(self, kind: ObjectionKind) -> Self {
        Self { kind, ..self }
    }

    #[must_use]
    pub fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }
}
