//! What an array holds.

use table_core::Value;

use super::{Holds, equals};
use crate::kernel::{Fault, joined};

#[inline]
pub fn length<V>(array: &[V]) -> i32 {
    array.len() as i32
}

/// `position` counts from 1.
#[inline]
pub fn element_at<V: Value>(array: &[V], position: i32) -> Option<V::Ref<'_>> {
    array.get(usize::try_from(position).ok()?.checked_sub(1)?).map(V::lend)
}

pub fn only_element<V: Value>(array: &[V]) -> Result<Option<V::Ref<'_>>, Fault> {
    match array.len() {
        0 | 1 => Ok(array.first().map(V::lend)),
        count => Err(Fault::new(format!("the array has {count} elements, and may have only one"))),
    }
}

#[inline]
pub fn contains<V: Value>(array: &[impl Holds<V>], value: Option<V::Ref<'_>>) -> bool {
    array.iter().any(|element| equals::<V>(element, value))
}

/// Counted from 1, or 0 if there is no such element.
#[inline]
pub fn position<V: Value>(array: &[impl Holds<V>], value: V::Ref<'_>) -> i32 {
    let index = array.iter().position(|element| equals::<V>(element, Some(value)));
    index.map_or(0, |index| index as i32 + 1)
}

pub fn least<V: Value>(array: &[impl Holds<V>]) -> Option<V::Ref<'_>> {
    present(array).reduce(|least, next| if V::less(next, least) { next } else { least })
}

pub fn greatest<V: Value>(array: &[impl Holds<V>]) -> Option<V::Ref<'_>> {
    present(array).reduce(|most, next| if V::less(most, next) { next } else { most })
}

pub fn join<'a>(buffer: &'a mut String, texts: &[impl Holds<String>], separator: &str) -> &'a str {
    joined(buffer, present::<String>(texts), separator)
}

pub fn join_with_nulls<'a>(
    buffer: &'a mut String,
    texts: &[impl Holds<String>],
    separator: &str,
    for_null: &str,
) -> &'a str {
    joined(buffer, texts.iter().map(|text| text.held().map_or(for_null, String::as_str)), separator)
}

fn present<V: Value>(array: &[impl Holds<V>]) -> impl Iterator<Item = V::Ref<'_>> {
    array.iter().filter_map(Holds::held).map(V::lend)
}
