//! The columns that a query reads of a struct, as a type.

use std::marker::PhantomData;

use table_core::table::{ColumnError, Columns, ReadColumn};
use table_core::{BridgeError, Datum, Lend, Ref, Value, for_each_tuple};

use crate::Error;

/// The column number `INDEX`, whose SQL value is `S`.
pub struct At<const INDEX: usize, S>(PhantomData<S>);

/// An [`At`], or a tuple of them: makes a row of those columns of the table `T`.
pub trait Pick<T: Columns> {
    type Row: Value;

    fn pick(item: &T::Row) -> Result<impl Lend<Value = Self::Row>, Unreadable>;

    /// Adds the same columns as dynamic values. One that cannot cross its bridge is its text.
    fn add_data(item: &T::Row, data: &mut Vec<Datum>);

    /// All the columns, if the query has a use for them.
    fn whole(_item: &T::Row) -> Option<Vec<Datum>> {
        None
    }

    /// A copy of the struct, for an input that several queries share.
    #[inline(always)]
    fn keep(_item: &T::Row) -> Option<Box<dyn std::any::Any>> {
        None
    }
}

/// Picks the columns `C`, and for a late row the columns `All`.
pub struct OrWhole<C, All>(PhantomData<(C, All)>);

impl<T: Columns, C: Pick<T>, All: Pick<T>> Pick<T> for OrWhole<C, All> {
    type Row = C::Row;

    #[inline(always)]
    fn pick(item: &T::Row) -> Result<impl Lend<Value = C::Row>, Unreadable> {
        C::pick(item)
    }

    fn add_data(item: &T::Row, data: &mut Vec<Datum>) {
        C::add_data(item, data);
    }

    #[cold]
    fn whole(item: &T::Row) -> Option<Vec<Datum>> {
        let mut data = Vec::new();
        All::add_data(item, &mut data);
        Some(data)
    }
}

/// A value that could not cross its bridge. Only the query knows what it calls the column.
pub struct Unreadable {
    position: usize,
    error: BridgeError,
}

impl Unreadable {
    /// `names` are those of all the table's columns.
    #[cold]
    pub(crate) fn named(self, names: &[&'static str]) -> Error {
        ColumnError { column: names[self.position], error: self.error }.into()
    }
}

impl<const INDEX: usize, S: Value, T: ReadColumn<INDEX, S>> Pick<T> for At<INDEX, S> {
    type Row = S;

    #[inline(always)]
    fn pick(item: &T::Row) -> Result<impl Lend<Value = S>, Unreadable> {
        T::read(item).map_err(|error| Unreadable { position: INDEX, error })
    }

    fn add_data(item: &T::Row, data: &mut Vec<Datum>) {
        match T::read(item) {
            Ok(value) => value.into_value().into_data(data),
            Err(error) => data.push(Datum::Text(error.value().to_owned())),
        }
    }
}

/// As [`At`], for a column that only tells rows apart. The query does not read it, so a value that
/// cannot cross its bridge is no error, and counts as the type's default.
pub struct AtOrDefault<const INDEX: usize, S>(PhantomData<S>);

struct OrDefault<L: Lend>(Result<L, L::Value>);

impl<L: Lend> Lend for OrDefault<L> {
    type Value = L::Value;

    #[inline]
    fn lend(&self) -> Ref<'_, L::Value> {
        self.0.as_ref().map_or_else(L::Value::lend, L::lend)
    }
}

impl<const INDEX: usize, S: Value, T: ReadColumn<INDEX, S>> Pick<T> for AtOrDefault<INDEX, S> {
    type Row = S;

    #[inline(always)]
    fn pick(item: &T::Row) -> Result<impl Lend<Value = S>, Unreadable> {
        Ok(OrDefault(T::read(item).map_err(|_| S::default())))
    }

    fn add_data(item: &T::Row, data: &mut Vec<Datum>) {
        <At<INDEX, S> as Pick<T>>::add_data(item, data);
    }
}

macro_rules! tuple_pick {
    ($($C:ident $i:tt),*) => {
        impl<T: Columns, $($C: Pick<T>),*> Pick<T> for ($($C,)*) {
            type Row = ($($C::Row,)*);

            #[inline(always)]
            #[allow(unused_variables)]
            fn pick(item: &T::Row) -> Result<impl Lend<Value = Self::Row>, Unreadable> {
                Ok(($($C::pick(item)?,)*))
            }

            #[allow(unused_variables)]
            fn add_data(item: &T::Row, data: &mut Vec<Datum>) {
                $($C::add_data(item, data);)*
            }
        }
    };
}

for_each_tuple!(tuple_pick);
