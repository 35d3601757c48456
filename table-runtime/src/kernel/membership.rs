//! `x IN (:list)`.

use table_core::Value;

use crate::state::Keyed;

/// The values of a list that is the same for every row, hashed when the first row needs them.
#[derive(Default)]
pub struct Members<V>(Option<Keyed<V, ()>>);

#[inline]
pub fn contains<V: Value>(members: &mut Members<V>, value: V::Ref<'_>, list: &[V]) -> bool {
    members.0.get_or_insert_with(|| hashed(list)).get_mut(value).is_some()
}

/// With three values: NULL may equal anything, but nothing is in an empty list.
#[inline]
pub fn may_contain<V: Value>(
    members: &mut Members<Option<V>>,
    value: Option<V::Ref<'_>>,
    list: &[Option<V>],
) -> Option<bool> {
    if value.is_none() {
        return list.is_empty().then_some(false);
    }
    let is_found = contains(members, value, list);
    (is_found || !contains(members, None, list)).then_some(is_found)
}

#[cold]
fn hashed<V: Value>(list: &[V]) -> Keyed<V, ()> {
    let mut set = Keyed::default();
    for value in list {
        set.get_or_default(value.lend());
    }
    set
}
