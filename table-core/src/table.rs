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

/// A type that tells `#[derive(Table)]` its SQL type, because it has the derive itself.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no SQL type",
    label = "no column can be made of this",
    note = "leave the field out with `#[table(skip)]`, or put `#[derive(Table)]` on `{Self}`",
    note = "for an alias of a type that has one, name it: `#[table(sql_type = \"BIGINT\")]`"
)]
pub trait HasSqlType {}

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
    fn read(&self) -> ColumnResult<impl Lend<Value = S>>;
}

/// Builds a struct from the row `R`.
pub trait FromRow<'a, R: Value>: Sized {
    /// The struct, which may borrow from the row.
    fn from_row(row: R::Ref<'a>) -> ColumnResult<Self>;
}

pub type ColumnResult<T> = Result<T, ColumnError>;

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
pub fn in_column<T>(column: &'static str, result: Result<T, BridgeError>) -> ColumnResult<T> {
    result.map_err(|error| ColumnError { column, error })
}

/// A type whose derive has reported a mistake. That error stands in the place of `Mistake`, so the
/// compiler says nothing more about a query that expands to a value of it.
pub trait Broken {
    type Mistake;
}

pub fn broken<T: Broken>() -> T::Mistake {
    unreachable!("a crate with a broken table does not compile")
}

// Generated code calls these for their bounds alone.
pub const fn require_table<T: Table>() {}
pub const fn require_sql_type<T: HasSqlType>() {}
pub const fn require_schema<T: HasSchema<HASH>, const HASH: u64>() {}
