//! The columns that a query reads of a struct, as a type.

use table_core::table::{ColumnError, ReadColumn};
use table_core::{Lend, Value, for_each_tuple};

/// The column number `INDEX`.
pub struct At<const INDEX: usize>;

/// An [`At`], or a tuple of them: makes a row of those columns of `T`.
pub trait Pick<T> {
    type Row: Value;

    fn pick(item: &T) -> Result<impl Lend<Value = Self::Row>, ColumnError>;
}

impl<const INDEX: usize, T: ReadColumn<INDEX>> Pick<T> for At<INDEX> {
    type Row = T::Sql;

    #[inline(always)]
    fn pick(item: &T) -> Result<impl Lend<Value = T::Sql>, ColumnError> {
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
