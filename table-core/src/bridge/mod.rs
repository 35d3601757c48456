//! Bridges carry values between a user's Rust types and SQL's. Each type has a file.

mod option;

use std::fmt;

use crate::{Lend, Value};

/// A Rust type that a column of the SQL type `S` can be read from.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read as this SQL type",
    label = "no bridge leads from `{Self}` to `{S}`",
    note = "name a type that fits with `#[table(sql_type = \"…\")]`, or leave the field out with `#[table(skip)]`"
)]
pub trait ToSql<S: Value> {
    /// The SQL value, owned or borrowed from `self`.
    fn to_sql(&self) -> Result<impl Lend<Value = S>, BridgeError>;

    /// Writes the value for a printed [`Change`](crate::Change).
    #[doc(hidden)]
    fn print_field(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        match self.to_sql() {
            Ok(value) => S::print(value.lend(), out),
            Err(error) => write!(out, "<{error}>"),
        }
    }
}

/// A Rust type that a column of the SQL type `S` can be written to.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be made from this SQL type",
    label = "no bridge leads from `{S}` to `{Self}`"
)]
pub trait FromSql<'a, S: Value>: Sized {
    /// The Rust value, which may borrow from the row.
    fn from_sql(value: S::Ref<'a>) -> Result<Self, BridgeError>;
}

/// A value that does not fit on the other side of a bridge. The runtime adds the column's name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BridgeError(Box<Misfit>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Misfit {
    value: String,
    cause: String,
}

impl BridgeError {
    /// `cause` continues a sentence that starts with the value: "does not fit in BIGINT".
    #[cold]
    pub fn new(value: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self(Box::new(Misfit { value: value.to_string(), cause: cause.to_string() }))
    }

    /// The value at fault, as text.
    pub fn value(&self) -> &str {
        &self.0.value
    }

    /// What is wrong with the value.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }
}

impl fmt::Display for BridgeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.0.value, self.0.cause)
    }
}

impl std::error::Error for BridgeError {}
