//! The columns that a query reads of a struct, as a type.

use std::marker::PhantomData;

use table_core::table::{ColumnError, ReadColumn};
use table_core::{Lend, Value, for_each_tuple};

/// The column number `INDEX`, whose SQL value is `S`.
pub struct At<const INDEX: usize, S>(PhantomData<S>);

/// An [`At`], or a tuple of them: makes a row of those columns of `T`.
pub trait Pick<T> {
    type Row: Value;

    fn pick(item: &T) -> Result<impl Lend<Value = Self::Row>, ColumnError>;
}

impl<const INDEX: usize, S: Value, T: ReadColumn<INDEX, S>> Pick<T> for At<INDEX, S> {
    type Row = S;

    #[inline(always)]
    fn pick(item: &T) -> Result<impl Lend<Value = S>, ColumnError> {
        item.read()
    }
}

macro_rules! tuple_pick {
    ($($C:ident $i:tt),*) => {
        impl<T, $($C: Pick<T>),*> Pick<T> for ($($C,)*) {
            type Row = ($($C::Row,)*);

            #[inline(always)]
            #[allow(unused_variables)]
            fn pick(item: &T) -> Result<impl Lend<Value = Self::Row>, ColumnError> {
                Ok(($($C::pick(item)?,)*))
            }
        }
    };
}
for_each_tuple!(tuple_pick);
