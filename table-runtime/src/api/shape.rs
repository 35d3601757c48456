//! The Rust types that a query's result is given as.

use std::marker::PhantomData;

use table_core::Value;
use table_core::table::{Borrows, ColumnResult, Columns, FromRow};

/// Makes Rust values of the result row `R`.
pub trait Shape<R: Value> {
    type Row;
    type Lent<'a>;

    fn own(row: R::Ref<'_>) -> ColumnResult<Self::Row>;

    fn lend(row: R::Ref<'_>) -> ColumnResult<Self::Lent<'_>>;
}

/// Rows are the struct `Owned`, and are lent as `Lent` with the row's lifetime.
pub struct Generated<Owned, Lent>(PhantomData<(Owned, Lent)>);

impl<R: Value, Owned, Lent> Shape<R> for Generated<Owned, Lent>
where
    Owned: for<'a> FromRow<'a, R>,
    Lent: for<'a> Borrows<With<'a>: FromRow<'a, R>>,
{
    type Row = Owned;
    type Lent<'a> = Lent::With<'a>;

    #[inline(always)]
    fn own(row: R::Ref<'_>) -> ColumnResult<Owned> {
        Owned::from_row(row)
    }

    #[inline(always)]
    fn lend(row: R::Ref<'_>) -> ColumnResult<Lent::With<'_>> {
        FromRow::from_row(row)
    }
}

/// Rows are those of the table `T`, whether owned or lent.
pub struct Always<T>(PhantomData<T>);

impl<R: Value, T> Shape<R> for Always<T>
where
    T: Columns + Into<T::Row> + for<'a> FromRow<'a, R>,
{
    type Row = T::Row;
    type Lent<'a> = T::Row;

    #[inline(always)]
    fn own(row: R::Ref<'_>) -> ColumnResult<T::Row> {
        T::from_row(row).map(T::into)
    }

    #[inline(always)]
    fn lend(row: R::Ref<'_>) -> ColumnResult<Self::Lent<'_>> {
        Self::own(row)
    }
}

/// Rows are only lent, as the struct `T` with the row's lifetime.
pub type OnlyLent<T> = Generated<NeverOwned, T>;

/// The owned row of a [`BorrowedQuery`](crate::api::BorrowedQuery), which gives out none.
pub struct NeverOwned;

impl<R: Value> FromRow<'_, R> for NeverOwned {
    fn from_row(_: R::Ref<'_>) -> ColumnResult<Self> {
        Ok(Self)
    }
}
