//! `ARRAY`, `MAP` and `ROW` as values.

use std::cmp::Ordering;
use std::fmt;
use std::hash::Hasher;

use super::{Lend, Ref, Value};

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

    fn hash_into(value: &[V], hasher: &mut impl Hasher) {
        hasher.write_usize(value.len());
        value.iter().for_each(|element| V::hash_into(element.lend(), hasher));
    }

    fn print(value: &[V], out: &mut dyn fmt::Write) -> fmt::Result {
        print_list(out, ["[", "]"], value, |element, out| V::print(element.lend(), out))
    }
}

/// A SQL `MAP`. Its entries keep the order in which their keys were first inserted.
#[derive(Debug, Clone, Default)]
pub struct Map<K, V> {
    entries: Vec<(K, V)>,
}

impl<K: Value, V: Value> Map<K, V> {
    /// The value of `key`, which is given in its borrowed form.
    pub fn get(&self, key: K::Ref<'_>) -> Option<&V> {
        self.entries.iter().find(|(held, _)| K::same(held.lend(), key)).map(|(_, value)| value)
    }

    /// The entries, in order.
    pub fn entries(&self) -> &[(K, V)] {
        &self.entries
    }

    /// Flink prints a `HashMap`: bucket by bucket, of which there are at least 16, and 4 for
    /// each 3 entries.
    fn in_java_order(&self) -> Vec<&(K, V)> {
        let buckets = (self.entries.len() * 4).div_ceil(3).next_power_of_two().max(16);
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_cached_key(|(key, _)| {
            let hash = K::java_hash(key.lend()).cast_unsigned();
            (hash ^ hash >> 16) as usize % buckets
        });
        entries
    }

    /// Maps with the same entries are equal in any order, so they are compared in the keys' order.
    fn sorted(&self) -> Vec<(K, V)> {
        let mut entries = self.entries.clone();
        entries.sort_by(|left, right| K::order(left.0.lend(), right.0.lend()));
        entries
    }
}

/// A repeated key keeps its first place and takes its last value.
impl<K: Value, V: Value> FromIterator<(K, V)> for Map<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut placed: Vec<(usize, (K, V))> = entries.into_iter().enumerate().collect();
        placed.sort_by(|(_, left), (_, right)| K::order(left.0.lend(), right.0.lend()));
        placed.dedup_by(|(_, later), (_, first)| {
            let repeated = K::same(later.0.lend(), first.0.lend());
            if repeated {
                std::mem::swap(&mut first.1, &mut later.1);
            }
            repeated
        });
        placed.sort_unstable_by_key(|(place, _)| *place);
        Self { entries: placed.into_iter().map(|(_, entry)| entry).collect() }
    }
}

impl<K, V> IntoIterator for Map<K, V> {
    type Item = (K, V);
    type IntoIter = std::vec::IntoIter<(K, V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

impl<K: Value, V: Value> PartialEq for Map<K, V> {
    fn eq(&self, other: &Self) -> bool {
        Self::same(self, other)
    }
}

impl<K: Value, V: Value> Lend for Map<K, V> {
    type Value = Self;

    #[inline]
    fn lend(&self) -> &Self {
        self
    }

    #[inline]
    fn into_value(self) -> Self {
        self
    }
}

impl<K: Value, V: Value> Value for Map<K, V> {
    type Ref<'a> = &'a Self;

    #[inline]
    fn reborrow<'short, 'long: 'short>(value: Self::Ref<'long>) -> Self::Ref<'short> {
        value
    }

    fn own(value: &Self) -> Self {
        value.clone()
    }

    fn same(left: &Self, right: &Self) -> bool {
        Vec::<(K, V)>::same(&left.entries, &right.entries) || Self::order(left, right).is_eq()
    }

    fn order(left: &Self, right: &Self) -> Ordering {
        Vec::<(K, V)>::order(&left.sorted(), &right.sorted())
    }

    fn hash_into(value: &Self, hasher: &mut impl Hasher) {
        Vec::<(K, V)>::hash_into(&value.sorted(), hasher);
    }

    fn print(value: &Self, out: &mut dyn fmt::Write) -> fmt::Result {
        print_list(out, ["{", "}"], &value.in_java_order(), |(key, value), out| {
            K::print(key.lend(), out)?;
            out.write_str("=")?;
            V::print(value.lend(), out)
        })
    }
}

/// A SQL `ROW` inside a column: its fields, as a tuple.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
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

    fn print(value: Self::Ref<'_>, out: &mut dyn fmt::Write) -> fmt::Result {
        out.write_str("+I[")?;
        T::print(value.0, out)?;
        out.write_str("]")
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
