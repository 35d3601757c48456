//! The Rust side of a lookup join: a map, or an async function.

mod cache;
mod calls;
mod found;
mod map;
mod stopwatch;

pub use cache::Cache;
pub use calls::Lookup;
use table_core::{FromSql, InputType, Value};

use crate::api::source::{Inferred, Pick};
use crate::io::lookup::{JoinIndex, LookupContext, LookupTable};
use crate::io::source::Scan;
use crate::{Error, ErrorKind, Result};

/// What a table of `T` can be bound to, if a join looks its rows up by a key whose SQL value is `K`.
/// `Via` is inferred, and only this crate implements it.
///
/// It is a `HashMap` or a `BTreeMap`, a pointer to one, or a [`Lookup`].
#[diagnostic::on_unimplemented(
    message = "rows of `{T}` cannot be looked up in `{Self}`",
    label = "expected a `HashMap`, a `BTreeMap` or a `Lookup`, with keys that can be made of `{K}`",
    note = "a table that is joined `FOR SYSTEM_TIME AS OF` a processing time is asked for each key, and not read",
    note = "the key is an owned value of the table's key column, or a tuple of several",
    note = "for a key, give a `{T}`, or an `Option` or a `Vec` of them; a `Lookup` may give a `Result` of these"
)]
pub trait LookupOf<T, K, Via>: Sized {
    /// As [`RowsOf::checked`](super::source::RowsOf::checked).
    #[doc(hidden)]
    fn checked(self) -> <Via as Inferred<Self>>::Value {
        <Via as Inferred<Self>>::pass(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: InputType, K: Value, Via, I: IntoLookup<T, (), K, Via>> LookupOf<T, K, Via> for I {}

/// Something that gives the columns `C` of the table `T` for the SQL value `K`. `Via` is inferred.
#[doc(hidden)]
pub trait IntoLookup<T: InputType, C: Pick<T::Table>, K: Value, Via> {
    type Table: LookupTable<K, C::Row>;

    fn into_lookup(self, scan: Scan) -> Self::Table;
}

/// Turns the value of a binding into a lookup table.
pub fn bind_lookup<T: InputType, C: Pick<T::Table>, K: Value, Via, I: IntoLookup<T, C, K, Via>>(
    input: I,
    scan: Scan,
) -> I::Table {
    input.into_lookup(scan)
}

/// The `Via` of a table that has each answer at once.
#[diagnostic::on_unimplemented(
    message = "a query that is driven by hand cannot wait for an async `Lookup`",
    note = "give it a map, or run the query with `query(…)`"
)]
pub trait AnswersAtOnce {}

impl AnswersAtOnce for map::ViaMap {}

impl AnswersAtOnce for map::ViaPointer {}

fn rust_key<K: Value, Key: for<'a> FromSql<'a, K>>(key: &K) -> Result<Key> {
    Key::from_sql(key.lend())
        .map_err(|error| Error::new(ErrorKind::Bridge, error.to_string()).with_value(error.value()))
}

/// Says which request an error is from.
#[cold]
pub fn in_lookup<K: Value>(error: Error, scan: &Scan, key: &K) -> Error {
    let mut cells = Vec::new();
    K::print_cells(key.lend(), &mut cells);
    error.in_lookup(scan.table, &cells.join(", "))
}
