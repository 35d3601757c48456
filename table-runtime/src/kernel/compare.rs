//! Comparisons for which Rust has no operator.

use std::cmp::Ordering;

use table_core::Value;

/// `IS NOT DISTINCT FROM`, and `=` for arrays, maps and rows, inside which NULL equals NULL.
#[inline]
pub fn same<V: Value>(left: V::Ref<'_>, right: V::Ref<'_>) -> bool {
    V::same(left, right)
}

/// -1, 0 or 1.
#[inline]
pub fn order<V: Value>(left: V::Ref<'_>, right: V::Ref<'_>) -> i8 {
    let order: Ordering = V::order(left, right);
    order as i8
}

#[inline]
pub fn greatest<'a, V: Value>(first: V::Ref<'a>, others: &[V::Ref<'a>]) -> V::Ref<'a> {
    others.iter().fold(first, |most, &next| if V::order(next, most).is_gt() { next } else { most })
}

#[inline]
pub fn least<'a, V: Value>(first: V::Ref<'a>, others: &[V::Ref<'a>]) -> V::Ref<'a> {
    others
        .iter()
        .fold(first, |least, &next| if V::order(next, least).is_lt() { next } else { least })
}
