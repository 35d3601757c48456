//! `ARRAY` as a value.

use std::cmp::Ordering;
use std::fmt;
use std::hash::Hasher;

use super::{Form, Lend, Value};
use crate::persist::Persist;

impl<V: Value> Lend for Vec<V> {
    type Value = Self;

    #[inline]
    fn lend(&self) -> &[V] {
        self
    }

    #[inline]
    fn into_value(self) -> Self {
        self
    }
}

impl<V: Value> Lend for &[V] {
    type Value = Vec<V>;

    #[inline]
    fn lend(&self) -> &[V] {
        self
    }
}

impl<V: Value> Value for Vec<V> {
    type Ref<'a> = &'a [V];

    #[inline]
    fn reborrow<'short, 'long: 'short>(value: Self::Ref<'long>) -> Self::Ref<'short> {
        value
    }

    fn own(value: &[V]) -> Self {
        value.to_vec()
    }

    fn assign(&mut self, value: &[V]) {
        value.clone_into(self);
    }

    fn same(left: &[V], right: &[V]) -> bool {
        left.len() == right.len()
            && left.iter().zip(right).all(|(l, r)| V::same(l.lend(), r.lend()))
    }

    fn order(left: &[V], right: &[V]) -> Ordering {
        let mut orders = left.iter().zip(right).map(|(l, r)| V::order(l.lend(), r.lend()));
        orders.find(|order| order.is_ne()).unwrap_or(left.len().cmp(&right.len()))
    }

    fn has_placeholder(value: &[V]) -> bool {
        super::gap::is_array_placeholder(value)
    }

    fn hash_into(value: &[V], hasher: &mut impl Hasher) {
        hasher.write_usize(value.len());
        value.iter().for_each(|element| V::hash_into(element.lend(), hasher));
    }

    fn store_ref(value: &[V], form: Form, out: &mut Vec<u8>) {
        value.len().store(out);
        value.iter().for_each(|element| V::store_ref(element.lend(), form, out));
    }

    fn print(value: &[V], out: &mut dyn fmt::Write) -> fmt::Result {
        print_list(out, ["[", "]"], value, |element, out| V::print(element.lend(), out))
    }
}

pub(super) fn print_list<T>(
    out: &mut dyn fmt::Write,
    [open, close]: [&str; 2],
    items: &[T],
    print: impl Fn(&T, &mut dyn fmt::Write) -> fmt::Result,
) -> fmt::Result {
    out.write_str(open)?;
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            out.write_str(", ")?;
        }
        print(item, out)?;
    }
    out.write_str(close)
}
