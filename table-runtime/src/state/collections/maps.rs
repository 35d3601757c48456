//! The maps of accumulators. Once paged, each is a list of its entries in the order of their keys.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use table_core::Value;
use table_core::persist::{Persist, Shape};

use super::Keyed;
use super::paged::Paged;
use super::tiered::{self, Tiered, by_tier};
use crate::Result;

/// A map whose lookups borrow their keys, and hash them while it is in memory.
#[derive(Clone)]
pub struct HashedMap<K, V>(Tiered<Keyed<K, V>, Paged<(K, V)>>);

impl<K, V> Default for HashedMap<K, V> {
    fn default() -> Self {
        Self(Tiered::default())
    }
}

fn search<K: Value, V: Persist>(
    paged: &Paged<(K, V)>,
    key: K::Ref<'_>,
) -> Result<Result<usize, usize>> {
    paged.search(&|(held, _)| K::order(held.lend(), key))
}

impl<K: Value, V: Persist> HashedMap<K, V> {
    pub fn get(&self, key: K::Ref<'_>) -> Result<Option<&V>> {
        by_tier!(&self.0, map => Ok(map.get(key)), paged => match search(paged, key)? {
            Ok(position) => Ok(paged.get(position)?.map(|(_, value)| value)),
            Err(_) => Ok(None),
        })
    }

    /// Lends out the key's value, which `new` makes if there is none. The key stays if `change` returns `true`.
    #[inline(always)]
    pub fn update(
        &mut self,
        key: K::Ref<'_>,
        new: impl FnOnce() -> V,
        change: impl FnOnce(&mut V) -> Result<bool>,
    ) -> Result<()> {
        let value = by_tier!(
            &mut self.0,
            map => match map.get_mut(key) {
                Some(value) => value,
                None => map.insert(key, new()),
            },
            paged => Self::paged_value(paged, key, new)?,
        );
        if change(value)? { Ok(()) } else { self.remove(key) }
    }

    #[inline(never)]
    fn paged_value<'a>(
        paged: &'a mut Paged<(K, V)>,
        key: K::Ref<'_>,
        new: impl FnOnce() -> V,
    ) -> Result<&'a mut V> {
        let position = search(paged, key)?
            .or_else(|at| paged.insert(at, (K::own(key), new())).map(|()| at))?;
        Ok(&mut paged.get_mut(position)?.1)
    }

    fn remove(&mut self, key: K::Ref<'_>) -> Result<()> {
        by_tier!(&mut self.0, map => drop(map.remove(key)), paged => if let Ok(position) = search(paged, key)? {
            paged.remove(position)?;
        });
        Ok(())
    }

    /// Visits the entries in the order of their keys.
    pub fn for_each(&self, mut visit: impl FnMut(&(K, V)) -> Result<()>) -> Result<()> {
        by_tier!(
            &self.0,
            map => map.sorted().into_iter().try_for_each(visit),
            paged => paged.scan(0, &mut |entry| visit(entry).map(|()| true)),
        )
    }
}

impl<K: Value, V: Persist> Persist for HashedMap<K, V> {
    const SHAPE: Shape = Keyed::<K, V>::SHAPE;

    fn heap_size(&self) -> usize {
        by_tier!(&self.0, map => map.heap_size(), paged => paged.heap_size())
    }

    fn store(&self, out: &mut Vec<u8>) {
        let map = by_tier!(&self.0, map => map, paged => return paged.store(None, out));
        if let Some(book) = tiered::book_for(map.len(), &|| map.heap_size()) {
            return tiered::store_paged(book, map.len(), map.sorted().into_iter(), out);
        }
        map.store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        tiered::load(saved, Keyed::load).map(Self)
    }
}

#[derive(Clone)]
pub struct SortedMap<K, V>(pub(super) Tiered<BTreeMap<K, V>, Paged<(K, V)>>);

/// Hashes, each with a number that leads to an item of a list.
pub type PairSet = SortedMap<(u64, u64), ()>;

impl<K, V> Default for SortedMap<K, V> {
    fn default() -> Self {
        Self(Tiered::default())
    }
}

impl<K: Persist + Ord, V: Persist> SortedMap<K, V> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        by_tier!(&self.0, map => map.is_empty(), paged => paged.len() == 0)
    }

    /// The least entry, or the greatest.
    #[inline]
    pub fn end(&self, is_least: bool) -> Result<Option<(&K, &V)>> {
        by_tier!(&self.0, map => Ok(if is_least { map.first_key_value() } else { map.last_key_value() }), paged => {
            let entry = paged.get(if is_least { 0 } else { paged.len().saturating_sub(1) })?;
            Ok(entry.map(|(key, value)| (key, value)))
        })
    }

    /// `change` is given the key's value, and returns the one that it is to have.
    #[inline]
    pub fn update(
        &mut self,
        key: K,
        change: impl FnOnce(Option<&mut V>) -> Option<V>,
    ) -> Result<()> {
        by_tier!(
            &mut self.0,
            map => match map.entry(key) {
                Entry::Occupied(mut entry) => match change(Some(entry.get_mut())) {
                    Some(value) => *entry.into_mut() = value,
                    None => drop(entry.remove()),
                },
                Entry::Vacant(entry) => drop(change(None).map(|value| entry.insert(value))),
            },
            paged => return update_paged(paged, key, change),
        );
        Ok(())
    }

    /// Visits the entries from `start` on, while `visit` returns `true`.
    pub fn scan(
        &self,
        start: Option<&K>,
        mut visit: impl FnMut(&K, &V) -> Result<bool>,
    ) -> Result<()> {
        let map = by_tier!(&self.0, map => map, paged => {
            let position = paged.partition_point(&|(key, _)| Some(key) < start)?;
            return paged.scan(position, &mut |(key, value)| visit(key, value));
        });
        for (key, value) in start.map_or_else(|| map.range::<K, _>(..), |start| map.range(start..))
        {
            if !visit(key, value)? {
                break;
            }
        }
        Ok(())
    }
}

pub(super) fn update_paged<K: Persist + Ord, V: Persist>(
    paged: &mut Paged<(K, V)>,
    key: K,
    change: impl FnOnce(Option<&mut V>) -> Option<V>,
) -> Result<()> {
    match paged.search(&|(held, _)| held.cmp(&key))? {
        Ok(position) => {
            let held = &mut paged.get_mut(position)?.1;
            let Some(value) = change(Some(held)) else { return paged.remove(position).map(drop) };
            *held = value;
            Ok(())
        }
        Err(position) => change(None).map_or(Ok(()), |value| paged.insert(position, (key, value))),
    }
}

impl<K: Persist + Ord, V: Persist> Persist for SortedMap<K, V> {
    const SHAPE: Shape = BTreeMap::<K, V>::SHAPE;

    fn heap_size(&self) -> usize {
        by_tier!(&self.0, map => map.heap_size(), paged => paged.heap_size())
    }

    fn store(&self, out: &mut Vec<u8>) {
        let map = by_tier!(&self.0, map => map, paged => return paged.store(None, out));
        if let Some(book) = tiered::book_for(map.len(), &|| map.heap_size()) {
            let mut entries = map.iter();
            let store_next = &mut |out: &mut Vec<u8>| {
                if let Some((key, value)) = entries.next() {
                    key.store(out);
                    value.store(out);
                }
            };
            return book.store_list(map.len(), store_next, out);
        }
        map.store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        tiered::load(saved, BTreeMap::load).map(Self)
    }
}
