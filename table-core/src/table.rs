//! What `#[derive(Table)]` implements.

use crate::{BridgeError, Lend, Schema, Value};

/// A struct whose values are the rows of a table. Derive it with `#[derive(Table)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a table",
    note = "put `#[derive(Table)]` on `{Self}`, and name it directly rather than through a `type` alias"
)]
pub trait Table {
    /// The table's columns, as SQL sees them.
    fn schema() -> Schema;
}

/// Proves that the schema which a query was planned with is the schema of this very type.
#[diagnostic::on_unimplemented(
    message = "the query was checked against another table than `{Self}`",
    label = "a `type` alias hides the struct of this name",
    note = "name the struct that has `#[derive(Table)]` directly"
)]
pub trait HasSchema<const HASH: u64> {}

/// Reads the table's column number `INDEX` as the SQL value `S`.
pub trait ReadColumn<const INDEX: usize, S: Value> {
    /// The column's value, borrowed where it can be.
    fn read(&self) -> Result<impl Lend<Value = S>, ColumnError>;
}

/// Builds a struct from the row `R`.
pub trait FromRow<'a, R: Value>: Sized {
    /// The struct, which may borrow from the row.
    fn from_row(row: R::Ref<'a>) -> Result<Self, ColumnError>;
}

/// A value that could not cross the bridge of this column.
#[derive(Debug)]
pub struct ColumnError {
    /// The column's name in SQL.
    pub column: &'static str,
    /// The value, and what is wrong with it.
    pub error: BridgeError,
}

/// Names the column in the result of a bridge.
#[inline]
pub fn in_column<T>(
    column: &'static str,
    result: Result<T, BridgeError>,
) -> Result<T, ColumnError> {
    result.map_err(|error| ColumnError { column, error })
}
