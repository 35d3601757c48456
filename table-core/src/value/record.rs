//! `ROW` as the value of a column.

use std::cmp::Ordering;
use std::fmt;
use std::hash::Hasher;

use super::{Form, Lend, Ref, Value};

/// A SQL `ROW` inside a column: its fields, as a tuple.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Record<T>(pub T);

impl<L: Lend> Lend for Record<L> {
    type Value = Record<L::Value>;

    #[inline]
    fn lend(&self) -> Record<Ref<'_, L::Value>> {
        Record(self.0.lend())
    }

    #[inline]
    fn into_value(self) -> Self::Value {
        Record(self.0.into_value())
    }
}

impl<T: Value> Value for Record<T> {
    type Ref<'a> = Record<T::Ref<'a>>;

    #[inline]
    fn reborrow<'short, 'long: 'short>(value: Self::Ref<'long>) -> Self::Ref<'short> {
        Record(T::reborrow(value.0))
    }

    #[inline]
    fn own(value: Self::Ref<'_>) -> Self {
        Record(T::own(value.0))
    }

    #[inline]
    fn assign(&mut self, value: Self::Ref<'_>) {
        self.0.assign(value.0);
    }

    #[inline]
    fn same(left: Self::Ref<'_>, right: Self::Ref<'_>) -> bool {
        T::same(left.0, right.0)
    }

    #[inline]
    fn order(left: Self::Ref<'_>, right: Self::Ref<'_>) -> Ordering {
        T::order(left.0, right.0)
    }

    #[inline]
    fn hash_into(value: Self::Ref<'_>, hasher: &mut impl Hasher) {
        T::hash_into(value.0, hasher);
    }

    #[inline]
    fn store_ref(value: Self::Ref<'_>, form: Form, out: &mut Vec<u8>) {
        T::store_ref(value.0, form, out);
    }

    fn print(value: Self::Ref<'_>, out: &mut dyn fmt::Write) -> fmt::Result {
        out.write_str("+I[")?;
        T::print(value.0, out)?;
        out.write_str("]")
    }
}
