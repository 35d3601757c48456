//! Maps. A key that is given twice keeps its first place and takes its last value.

use table_core::{Map, Record, Value};

use super::{Holds, equals};
use crate::kernel::Fault;
use crate::kernel::refill;

pub fn map<K: Value, V: Value>(keys: &[K::Ref<'_>], values: &[V::Ref<'_>]) -> Map<K, V> {
    keys.iter().zip(values).map(|(key, value)| (K::own(*key), V::own(*value))).collect()
}

pub fn zip<K: Value, V: Value>(keys: &[K], values: &[V]) -> Result<Map<K, V>, Fault> {
    if keys.len() != values.len() {
        let (keys, values) = (keys.len(), values.len());
        let cause = format!("the keys and the values differ in number: {keys} and {values}");
        return Err(Fault::new(cause));
    }
    Ok(keys.iter().cloned().zip(values.iter().cloned()).collect())
}

pub fn merge<K: Value, V: Value>(maps: &[&Map<K, V>]) -> Map<K, V> {
    maps.iter().flat_map(|map| map.entries()).cloned().collect()
}

#[inline]
pub fn entry_count<K: Value, V: Value>(map: &Map<K, V>) -> i32 {
    map.entries().len() as i32
}

#[inline]
pub fn value_of<'a, K: Value, V: Value>(
    map: &'a Map<impl Holds<K>, V>,
    key: K::Ref<'_>,
) -> Option<V::Ref<'a>> {
    let entry = map.entries().iter().find(|(held, _)| equals::<K>(held, Some(key)));
    entry.map(|(_, value)| value.lend())
}

pub fn keys<'a, K: Value, V: Value>(buffer: &'a mut Vec<K>, map: &Map<K, V>) -> &'a [K] {
    refill(buffer, map.entries().iter().map(|(key, _)| key.lend()))
}

pub fn values<'a, K: Value, V: Value>(buffer: &'a mut Vec<V>, map: &Map<K, V>) -> &'a [V] {
    refill(buffer, map.entries().iter().map(|(_, value)| value.lend()))
}

pub fn entries<'a, K: Value, V: Value>(
    buffer: &'a mut Vec<Record<(K, V)>>,
    map: &Map<K, V>,
) -> &'a [Record<(K, V)>] {
    refill(buffer, map.entries().iter().map(|(key, value)| Record((key.lend(), value.lend()))))
}
