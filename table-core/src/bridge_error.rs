//! The error of a conversion between a Rust type and a SQL type.

use std::fmt;

/// A value that does not fit the Rust or SQL type that it is converted to.
///
/// A query adds the column's name, and ends with an error of the kind `Bridge`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BridgeError(Box<Misfit>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Misfit {
    value: String,
    reason: String,
}

impl BridgeError {
    /// `reason` continues a sentence that starts with the value: "does not fit in BIGINT".
    #[cold]
    pub fn new(value: impl fmt::Display, reason: impl fmt::Display) -> Self {
        Self(Box::new(Misfit { value: value.to_string(), reason: reason.to_string() }))
    }

    /// The same fault, inside a nested struct.
    #[doc(hidden)]
    #[cold]
    pub fn in_field(mut self, field: &str) -> Self {
        self.0.reason += &format!(", in the field `{field}`");
        self
    }

    /// The value at fault, as text.
    pub fn value(&self) -> &str {
        &self.0.value
    }

    /// What is wrong with the value.
    pub fn reason(&self) -> &str {
        &self.0.reason
    }
}

impl fmt::Display for BridgeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.0.value, self.0.reason)
    }
}

impl std::error::Error for BridgeError {}
