//! A record's cells, one after another, into a row.

use table_core::{Column, TypeKind, Value, for_each_tuple};
use table_runtime::{Error, ErrorKind, Result, excerpt};

use super::cell::{Cell, FromCell, Misfit};

/// Gives a cell for each column of the row, in order.
pub trait Cells<'a> {
    type Cell: Cell<'a>;

    fn next_cell(&mut self) -> Self::Cell;

    /// Whether the last cell, which does not fit, is to be taken for NULL.
    fn forgives(&mut self) -> bool {
        false
    }
}

/// A row that the formats can decode: a value, or a tuple of rows.
pub trait FromRecord: Value {
    #[doc(hidden)]
    fn from_record<'a: 's, 's>(
        cells: &mut impl Cells<'a>,
        scratch: &'s mut Self,
    ) -> Result<Self::Ref<'s>, Misfit>;
}

impl<T: FromCell> FromRecord for T {
    #[inline(always)]
    fn from_record<'a: 's, 's>(
        cells: &mut impl Cells<'a>,
        scratch: &'s mut Self,
    ) -> Result<Self::Ref<'s>, Misfit> {
        match T::from_any_cell(cells.next_cell(), scratch) {
            Err(misfit) => T::null().filter(|_| cells.forgives()).ok_or(misfit),
            value => value,
        }
    }
}

macro_rules! tuple_from_record {
    ($($T:ident $i:tt),*) => {
        #[allow(unused_variables)]
        impl<$($T: FromRecord),*> FromRecord for ($($T,)*) {
            #[inline(always)]
            fn from_record<'a: 's, 's>(
                cells: &mut impl Cells<'a>,
                scratch: &'s mut Self,
            ) -> Result<Self::Ref<'s>, Misfit> {
                Ok(($($T::from_record(cells, &mut scratch.$i)?,)*))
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

    fn next_cell(&mut self) -> C {
        self.1 += 1;
        self.0[self.1 - 1]
    }
}

/// Counts damaged records, if the table is set to ignore them.
#[derive(Default)]
pub struct Damage {
    pub is_ignored: bool,
    pub records: u64,
}

impl Damage {
    /// For a record that gives no row.
    #[cold]
    pub fn skip(&mut self, error: Error) -> Result<()> {
        self.records += u64::from(self.is_ignored);
        if self.is_ignored { Ok(()) } else { Err(error) }
    }

    /// Decodes a row whose cell for the column of each number `cell` gives. `None` if it is
    /// skipped. `is_damaged` says that the record counts as damaged whatever its cells hold.
    #[inline(always)]
    pub fn decode<'a: 's, 's, R: FromRecord, C: Cell<'a>>(
        &mut self,
        columns: &[(usize, Column)],
        cell: impl Fn(usize) -> C,
        is_damaged: bool,
        scratch: &'s mut R,
    ) -> Result<Option<R::Ref<'s>>> {
        let mut cells = Numbered { cell, taken: 0, may_forgive: self.is_ignored, is_damaged };
        match R::from_record(&mut cells, scratch) {
            Ok(row) => {
                self.records += u64::from(cells.is_damaged);
                Ok(Some(row))
            }
            Err(misfit) => {
                let at = cells.taken - 1;
                self.skip(misfit_error(
                    misfit,
                    (cells.cell)(at).written(),
                    &columns[at].1,
                    C::HAS_NULL_LITERAL,
                ))
                .map(|()| None)
            }
        }
    }
}

struct Numbered<F> {
    cell: F,
    taken: usize,
    may_forgive: bool,
    is_damaged: bool,
}

impl<'a, C: Cell<'a>, F: Fn(usize) -> C> Cells<'a> for Numbered<F> {
    type Cell = C;

    #[inline(always)]
    fn next_cell(&mut self) -> C {
        self.taken += 1;
        (self.cell)(self.taken - 1)
    }

    fn forgives(&mut self) -> bool {
        self.is_damaged = true;
        self.may_forgive
    }
}

#[cold]
fn misfit_error(misfit: Misfit, written: &str, column: &Column, has_null_literal: bool) -> Error {
    let (value, kind) = (excerpt(written), &column.data_type().kind);
    let cause = match misfit {
        Misfit::Invalid => {
            let hint = match kind {
                _ if has_null_literal
                    && ["NA", "N/A", "NULL", "-"].contains(&&*written.to_uppercase()) =>
                {
                    "; if it stands for NULL, make it the null literal"
                }
                TypeKind::Date => ", such as 2024-02-29",
                _ if kind.is_timestamp() => ", such as 2024-02-29 13:45:10",
                _ => "",
            };
            format!("{value} is no valid {kind}{hint}")
        }
        Misfit::Null if kind.is_nested() => {
            format!("{value} has a NULL where {kind} NOT NULL allows none")
        }
        Misfit::Null => format!(
            "{value} is NULL, and the column is NOT NULL; in a struct, make its field an `Option`"
        ),
        Misfit::Because(cause) => format!("{value} {cause}"),
    };
    Error::new(ErrorKind::Data, cause).with_column(column.name()).with_value(written)
}
