//! `Option` is the nullable form of any value.

use std::cmp::Ordering;
use std::fmt;
use std::hash::Hasher;

use super::{Form, Gap, Lend, Ref, Value};

impl<L: Lend> Lend for Option<L> {
    type Value = Option<L::Value>;

    #[inline]
    fn lend(&self) -> Option<Ref<'_, L::Value>> {
        self.as_ref().map(L::lend)
    }

    #[inline]
    fn into_value(self) -> Self::Value {
        self.map(L::into_value)
    }
}

impl<V: Value> Value for Option<V> {
    type Ref<'a> = Option<V::Ref<'a>>;

    #[inline]
    fn reborrow<'short, 'long: 'short>(value: Self::Ref<'long>) -> Self::Ref<'short> {
        value.map(V::reborrow)
    }

    #[inline]
    fn own(value: Self::Ref<'_>) -> Self {
        value.map(V::own)
    }

    #[inline]
    fn assign(&mut self, value: Self::Ref<'_>) {
        match (self, value) {
            (Some(held), Some(value)) => held.assign(value),
            (slot, value) => *slot = Self::own(value),
        }
    }

    #[inline(always)]
    fn same(left: Self::Ref<'_>, right: Self::Ref<'_>) -> bool {
        match (left, right) {
            (Some(left), Some(right)) => V::same(left, right),
            (left, right) => left.is_none() && right.is_none(),
        }
    }

    #[inline]
    fn order(left: Self::Ref<'_>, right: Self::Ref<'_>) -> Ordering {
        match (left, right) {
            (Some(left), Some(right)) => V::order(left, right),
            (left, right) => left.is_some().cmp(&right.is_some()),
        }
    }

    #[inline(always)]
    fn hash_into(value: Self::Ref<'_>, hasher: &mut impl Hasher) {
        match value {
            Some(value) => V::hash_into(value, hasher),
            None => hasher.write_u8(0x9e),
        }
    }

    #[inline]
    fn is_null(value: Self::Ref<'_>) -> bool {
        value.is_none()
    }

    #[inline]
    fn has_placeholder(value: Self::Ref<'_>) -> bool {
        value.is_some_and(V::has_placeholder)
    }

    fn fill<'a>(given: Self::Ref<'a>, held: Self::Ref<'a>, gap: Gap) -> Self::Ref<'a> {
        if given.map_or(gap == Gap::Blank, |given| gap.is::<V>(given)) { held } else { given }
    }

    #[inline]
    fn store_ref(value: Self::Ref<'_>, form: Form, out: &mut Vec<u8>) {
        out.push(value.is_some().into());
        if let Some(value) = value {
            V::store_ref(value, form, out);
        }
    }

    fn java_hash(value: Self::Ref<'_>) -> i32 {
        value.map_or(0, V::java_hash)
    }

    fn print(value: Self::Ref<'_>, out: &mut dyn fmt::Write) -> fmt::Result {
        match value {
            Some(value) => V::print(value, out),
            None => out.write_str("null"),
        }
    }

    fn print_cells(value: Self::Ref<'_>, cells: &mut Vec<String>) {
        match value {
            Some(value) => V::print_cells(value, cells),
            None => cells.push("<NULL>".to_owned()),
        }
    }
}
