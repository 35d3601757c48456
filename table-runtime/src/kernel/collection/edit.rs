//! Arrays that are made from values, or from the elements of other arrays.

use table_core::Value;

use super::{Holds, equals};
use crate::kernel::refill;

#[inline]
pub fn array<'a, V: Value>(buffer: &'a mut Vec<V>, elements: &[V::Ref<'_>]) -> &'a [V] {
    refill(buffer, elements.iter().copied())
}

pub fn append<'a, V: Value>(buffer: &'a mut Vec<V>, array: &[V], last: V::Ref<'_>) -> &'a [V] {
    refill(buffer, array.iter().map(V::lend).chain([V::reborrow(last)]))
}

pub fn prepend<'a, V: Value>(buffer: &'a mut Vec<V>, array: &[V], first: V::Ref<'_>) -> &'a [V] {
    refill(buffer, [V::reborrow(first)].into_iter().chain(array.iter().map(V::lend)))
}

pub fn remove<'a, V: Value, E: Holds<V>>(
    buffer: &'a mut Vec<E>,
    array: &[E],
    value: Option<V::Ref<'_>>,
) -> &'a [E] {
    refill(buffer, array.iter().filter(|element| !equals::<V>(*element, value)).map(E::lend))
}

pub fn reverse<'a, V: Value>(buffer: &'a mut Vec<V>, array: &[V]) -> &'a [V] {
    refill(buffer, array.iter().rev().map(V::lend))
}

pub fn concat<'a, V: Value>(buffer: &'a mut Vec<V>, arrays: &[&[V]]) -> &'a [V] {
    refill(buffer, arrays.iter().copied().flatten().map(V::lend))
}

/// NULL is lowest.
pub fn sort<'a, V: Value>(buffer: &'a mut Vec<V>, array: &[V], ascending: bool) -> &'a [V] {
    sort_placing_nulls(buffer, array, ascending, ascending)
}

pub fn sort_placing_nulls<'a, V: Value>(
    buffer: &'a mut Vec<V>,
    array: &[V],
    ascending: bool,
    nulls_first: bool,
) -> &'a [V] {
    let sorted = refill(buffer, array.iter().map(V::lend));
    sorted.sort_unstable_by(|left, right| {
        let order = V::order(left.lend(), right.lend());
        let has_null = V::is_null(left.lend()) || V::is_null(right.lend());
        let is_lowest_first = if has_null { nulls_first } else { ascending };
        if is_lowest_first { order } else { order.reverse() }
    });
    sorted
}

/// Both ends are included. They count from 1, which 0 also means, or from -1 at the end.
#[inline]
pub fn slice<V>(array: &[V], first: i32, last: i32) -> &[V] {
    let length = array.len() as i64;
    let from_start = |position: i32| {
        let position = i64::from(position) + if position < 0 { length + 1 } else { 0 };
        if position == 0 { 1 } else { position }
    };
    let (start, end) = (from_start(first).max(1) - 1, from_start(last).clamp(0, length));
    array.get(start as usize..end as usize).unwrap_or_default()
}
