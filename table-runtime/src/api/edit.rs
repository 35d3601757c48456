//! `UPDATE` and `DELETE` on a `Vec`. A query finds all that is to change before anything does.

use std::marker::PhantomData;

use table_core::table::{ColumnError, ColumnResult, Columns, WriteColumn};
use table_core::{Value, for_each_tuple};

use crate::api::shape::Shape;
use crate::io::source::Scan;
use crate::{Error, Result};

/// What `UPDATE` and `DELETE` can change.
#[diagnostic::on_unimplemented(
    message = "`UPDATE` and `DELETE` change rows in place, so they need a `&mut Vec<{Row}>`",
    label = "this is a `{Self}`",
    note = "the rows of a stream, an iterator or a file pass by and are gone; `SELECT` the changed rows instead"
)]
#[doc(hidden)]
pub trait Editable<Row> {
    fn rows(&mut self) -> &mut Vec<Row>;
}

impl<Row> Editable<Row> for Vec<Row> {
    fn rows(&mut self) -> &mut Self {
        self
    }
}

/// As a method, this borrows a `&mut Vec` anew, where a function would move it.
#[doc(hidden)]
pub trait EditTarget {
    fn edited_rows<T: Columns>(&mut self) -> &mut Vec<T::Row>
    where
        Self: Editable<T::Row>,
    {
        self.rows()
    }
}

impl<V> EditTarget for V {}

/// Result rows as they are.
pub struct Plain;

impl<R: Value> Shape<R> for Plain {
    type Row = R;
    type Lent<'a> = R::Ref<'a>;

    fn own(row: R::Ref<'_>) -> ColumnResult<R> {
        Ok(R::own(row))
    }

    fn lend(row: R::Ref<'_>) -> ColumnResult<Self::Lent<'_>> {
        Ok(row)
    }
}

/// The value that says which row the others are for.
pub struct Position;

/// The SQL value `S` for the column number `INDEX`.
pub struct Set<const INDEX: usize, S>(PhantomData<S>);

/// A [`Position`], a [`Set`] or a tuple of them: what to do to a row of `T`.
pub trait Assign<T: Columns> {
    type Values;

    /// `names` are those of all the table's columns.
    fn prepare(
        values: Self::Values,
        names: &[&'static str],
        position: &mut usize,
    ) -> ColumnResult<impl FnOnce(&mut T::Row) + use<Self, T>>;
}

impl<T: Columns> Assign<T> for Position {
    type Values = i64;

    fn prepare(
        value: i64,
        _: &[&'static str],
        position: &mut usize,
    ) -> ColumnResult<impl FnOnce(&mut T::Row) + use<T>> {
        *position = value as usize;
        Ok(|_: &mut T::Row| {})
    }
}

impl<const INDEX: usize, S: Value, T: WriteColumn<INDEX, S>> Assign<T> for Set<INDEX, S> {
    type Values = S;

    fn prepare(
        value: S,
        names: &[&'static str],
        _: &mut usize,
    ) -> ColumnResult<impl FnOnce(&mut T::Row) + use<INDEX, S, T>> {
        T::prepare(value).map_err(|error| ColumnError { column: names[INDEX], error })
    }
}

macro_rules! tuple_assign {
    ($($A:ident $i:tt),*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<T: Columns, $($A: Assign<T>),*> Assign<T> for ($($A,)*) {
            type Values = ($($A::Values,)*);

            fn prepare(
                values: Self::Values,
                names: &[&'static str],
                position: &mut usize,
            ) -> ColumnResult<impl FnOnce(&mut T::Row) + use<T, $($A),*>> {
                let writes = ($($A::prepare(values.$i, names, position)?,)*);
                Ok(move |row: &mut T::Row| { $((writes.$i)(row);)* })
            }
        }
    };
}

for_each_tuple!(tuple_assign);

/// Returns the number of rows that were set. After an error, none is.
pub fn update<T: Columns, A: Assign<T>>(
    found: Result<Vec<A::Values>>,
    scan: &Scan,
    rows: &mut [T::Row],
) -> Result<usize> {
    let prepared = found?.into_iter().map(|values| {
        let mut position = 0;
        match A::prepare(values, scan.names, &mut position) {
            Ok(write) => Ok((position, write)),
            Err(error) => Err(Error::from(error).in_input(scan.table, position as u64 + 1)),
        }
    });
    let prepared = prepared.collect::<Result<Vec<_>>>()?;
    let count = prepared.len();
    prepared.into_iter().for_each(|(position, write)| write(&mut rows[position]));
    Ok(count)
}

/// Returns the number of rows that were removed. The others keep their order.
pub fn delete<Row>(found: Result<Vec<(i64,)>>, rows: &mut Vec<Row>) -> Result<usize> {
    let (before, mut is_kept) = (rows.len(), vec![true; rows.len()]);
    found?.into_iter().for_each(|(position,)| is_kept[position as usize] = false);
    let mut is_kept = is_kept.into_iter();
    rows.retain(|_| is_kept.next() == Some(true));
    Ok(before - rows.len())
}
