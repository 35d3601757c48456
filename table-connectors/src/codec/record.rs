//! A record's cells, one after another, into a row.

use table_core::{Datum, Lend, Value, for_each_tuple};
use table_runtime::Result;

use super::cell::{Cell, FromCell, Misfit};
use super::dynamic::FromDatum;
use super::plain::Plain;

/// Gives a cell for each column of the row, in order.
pub trait Cells<'a> {
    type Cell: Cell<'a>;

    /// `None` for a column that the source has filled in.
    fn next_cell(&mut self) -> Option<Self::Cell>;

    /// Whether the last cell, which does not fit, is to be taken for NULL.
    fn forgives(&mut self, misfit: Misfit) -> bool;

    /// Whether a cell is to be tried first, so that only those of its parts that do not fit become NULL.
    fn tries_parts(&self) -> bool {
        false
    }
}

/// A row that the connectors can make: a value, or a tuple of rows.
pub trait FromRecord: Value {
    /// `column` is the number of its first column, and afterwards that of the next.
    #[doc(hidden)]
    fn from_plain_record<'a: 's, 's>(
        plain: &impl Fn(usize) -> Plain<'a>,
        column: &mut usize,
    ) -> Option<Self::Ref<'s>>;

    #[doc(hidden)]
    fn from_record<'a: 's, 's>(
        cells: &mut impl Cells<'a>,
        scratch: &'s mut Self,
    ) -> Result<Self::Ref<'s>, Misfit>;

    /// Takes an item for each column, and leaves those whose item is `None`. It stops, with `None`,
    /// at a value that does not fit.
    #[doc(hidden)]
    fn assign_data(&mut self, data: &mut dyn Iterator<Item = Option<Datum>>) -> Option<()>;
}

impl<T: FromCell + FromDatum> FromRecord for T {
    #[inline(always)]
    fn from_plain_record<'a: 's, 's>(
        plain: &impl Fn(usize) -> Plain<'a>,
        column: &mut usize,
    ) -> Option<Self::Ref<'s>> {
        *column += 1;
        T::from_plain(plain(*column - 1))
    }

    #[inline]
    fn from_record<'a: 's, 's>(
        cells: &mut impl Cells<'a>,
        scratch: &'s mut Self,
    ) -> Result<Self::Ref<'s>, Misfit> {
        let Some(mut cell) = cells.next_cell() else { return Ok(Lend::lend(scratch)) };
        if T::HAS_PARTS
            && cells.tries_parts()
            && let Err(misfit) = T::from_any_cell(cell, &mut T::default())
            && cells.forgives(misfit)
        {
            cell = cell.forgiving();
        }
        match T::from_any_cell(cell, scratch) {
            Err(misfit) => T::null().filter(|_| cells.forgives(misfit)).ok_or(misfit),
            value => value,
        }
    }

    fn assign_data(&mut self, data: &mut dyn Iterator<Item = Option<Datum>>) -> Option<()> {
        if let Some(datum) = data.next()? {
            *self = T::from_datum(datum)?;
        }
        Some(())
    }
}

macro_rules! tuple_from_record {
    ($($T:ident $i:tt),*) => {
        #[allow(unused_variables)]
        impl<$($T: FromRecord),*> FromRecord for ($($T,)*) {
            #[inline(always)]
            fn from_plain_record<'a: 's, 's>(
                plain: &impl Fn(usize) -> Plain<'a>,
                column: &mut usize,
            ) -> Option<Self::Ref<'s>> {
                Some(($($T::from_plain_record(plain, column)?,)*))
            }

            #[inline(always)]
            fn from_record<'a: 's, 's>(
                cells: &mut impl Cells<'a>,
                scratch: &'s mut Self,
            ) -> Result<Self::Ref<'s>, Misfit> {
                Ok(($($T::from_record(cells, &mut scratch.$i)?,)*))
            }

            fn assign_data(&mut self, data: &mut dyn Iterator<Item = Option<Datum>>) -> Option<()> {
                $(self.$i.assign_data(data)?;)*
                Some(())
            }
        }
    };
}
for_each_tuple!(tuple_from_record);

/// The fields of a nested row.
pub struct Listed<'l, C>(&'l [C], usize);

impl<'l, C> Listed<'l, C> {
    pub fn new(cells: &'l [C]) -> Self {
        Self(cells, 0)
    }
}

impl<'a, C: Cell<'a>> Cells<'a> for Listed<'_, C> {
    type Cell = C;

    fn next_cell(&mut self) -> Option<C> {
        self.1 += 1;
        self.0.get(self.1 - 1).copied()
    }

    fn forgives(&mut self, _: Misfit) -> bool {
        self.0[self.1 - 1].is_forgiving()
    }
}
