//! The rows of one key of a join, each with a value. It is an [`Indexed`] that can be paged.

use table_core::Value;
use table_core::persist::{Persist, Shape};

use super::indexed::Indexed;
use super::maps::update_paged;
use super::paged::{Index, Paged};
use super::tiered::{self, Tiered, by_tier};
use crate::Result;
use crate::state::book::Root;
use crate::state::stable_hash;

/// Entries stand in the order of their insertion, but the last takes the place of one that is removed.
pub struct RowMap<K, V>(Tiered<Indexed<K, V>, PagedRows<K, V>>);

struct PagedRows<K, V> {
    /// Its index has the hash and the position of each key.
    list: Paged<(K, V)>,
    /// Whether it had a hash table in memory, and so needs one if it is restored there.
    was_hashed: bool,
}

impl<K, V> Default for RowMap<K, V> {
    #[inline]
    fn default() -> Self {
        Self(Tiered::default())
    }
}

impl<K: Value, V: Persist> RowMap<K, V> {
    #[inline]
    pub fn len(&self) -> usize {
        by_tier!(&self.0, map => map.entries().len(), paged => paged.list.len())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(self.0, Tiered::Memory(_))
    }

    /// The key must be left as it is.
    #[inline]
    pub fn entry(&mut self, position: usize) -> Result<&mut (K, V)> {
        by_tier!(&mut self.0, map => Ok(&mut map.entries_mut()[position]), paged => paged.list.get_mut(position))
    }

    #[inline]
    pub fn at(&mut self, position: usize) -> Result<&mut V> {
        Ok(&mut self.entry(position)?.1)
    }

    #[inline]
    pub fn position(&mut self, key: K::Ref<'_>) -> Result<Option<usize>> {
        by_tier!(&mut self.0, map => Ok(map.position(key)), paged => paged.position(key))
    }

    /// The key must be new. Returns its position.
    #[inline]
    pub fn insert(&mut self, key: K::Ref<'_>, value: V) -> Result<usize> {
        by_tier!(&mut self.0, map => Ok(map.insert(key, value)), paged => paged.push(key, value))
    }

    /// For a map that is only ever walked: it builds no index, and keys may repeat.
    #[inline]
    pub fn push(&mut self, key: K::Ref<'_>, value: V) -> Result<()> {
        by_tier!(&mut self.0, map => map.push(key, value), paged => _ = paged.push(key, value)?);
        Ok(())
    }

    pub fn remove(&mut self, position: usize) -> Result<()> {
        by_tier!(&mut self.0, map => map.remove(position), paged => paged.remove(position)?);
        Ok(())
    }

    /// Visits the entries while `visit` returns `true`.
    #[inline]
    pub fn scan(&self, mut visit: impl FnMut(&(K, V)) -> Result<bool>) -> Result<()> {
        for entry in
            by_tier!(&self.0, map => map.entries(), paged => return paged.list.scan(0, &mut visit))
        {
            if !visit(entry)? {
                break;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn for_each_mut(&mut self, mut visit: impl FnMut(&K, &mut V) -> Result<()>) -> Result<()> {
        let entries = by_tier!(&mut self.0, map => map.entries_mut(), paged => {
            return paged.list.scan_mut(0, &mut |(key, value)| visit(key, value).map(|()| true));
        });
        for (key, value) in entries {
            visit(key, value)?;
        }
        Ok(())
    }

    /// The entries that stay keep their order.
    pub fn retain(&mut self, keep: &mut dyn FnMut(&mut V) -> Result<bool>) -> Result<()> {
        let map = by_tier!(&mut self.0, map => map, paged => return paged.retain(keep));
        let mut outcome = Ok(());
        map.retain(|value| keep(value).map_err(|error| outcome = Err(error)).unwrap_or(true));
        outcome
    }
}

impl<K: Value, V: Persist> PagedRows<K, V> {
    fn position(&mut self, key: K::Ref<'_>) -> Result<Option<usize>> {
        if self.list.index.is_none() {
            let (mut index, mut positions) = (self.list.new_index(), 0..);
            self.list.scan(0, &mut |(key, _)| {
                set::<K>(&mut index, key.lend(), positions.next().unwrap_or(0), true).map(|()| true)
            })?;
            (self.list.index, self.was_hashed) = (Some(index.into()), true);
        }
        let (hash, mut found) = (stable_hash::<K>(key), None);
        if let Some(index) = &self.list.index {
            index.scan(
                index.partition_point(&|((own, _), ())| *own < hash)?,
                &mut |&((own, position), ())| {
                    if own == hash
                        && self
                            .list
                            .get(position as usize)?
                            .is_some_and(|(held, _)| K::same(held.lend(), key))
                    {
                        found = Some(position as usize);
                    }
                    Ok(own == hash && found.is_none())
                },
            )?;
        }
        Ok(found)
    }

    fn index(&mut self, key: K::Ref<'_>, position: usize, is_there: bool) -> Result<()> {
        self.list.index.as_mut().map_or(Ok(()), |index| set::<K>(index, key, position, is_there))
    }

    fn push(&mut self, key: K::Ref<'_>, value: V) -> Result<usize> {
        let position = self.list.len();
        self.list.insert(position, (K::own(key), value))?;
        self.index(key, position, true).map(|()| position)
    }

    fn remove(&mut self, position: usize) -> Result<()> {
        let last = self.list.len() - 1;
        let moved = self.list.remove(last)?;
        self.index(moved.0.lend(), last, false)?;
        if position < last {
            self.index(moved.0.lend(), position, true)?;
            let (key, _) = std::mem::replace(self.list.get_mut(position)?, moved);
            self.index(key.lend(), position, false)?;
        }
        Ok(())
    }

    fn retain(&mut self, keep: &mut dyn FnMut(&mut V) -> Result<bool>) -> Result<()> {
        let mut position = 0;
        while position < self.list.len() {
            if keep(&mut self.list.get_mut(position)?.1)? {
                position += 1;
            } else {
                self.list.remove(position)?;
                self.list.index = None;
            }
        }
        Ok(())
    }
}

fn set<K: Value>(
    index: &mut Index,
    key: K::Ref<'_>,
    position: usize,
    is_there: bool,
) -> Result<()> {
    update_paged(index, (stable_hash::<K>(key), position as u64), |_| is_there.then_some(()))
}

impl<K: Value, V: Persist> Persist for RowMap<K, V> {
    const SHAPE: Shape = Indexed::<K, V>::SHAPE;

    fn heap_size(&self) -> usize {
        by_tier!(&self.0, map => map.heap_size(), paged => paged.list.heap_size())
    }

    fn store(&self, out: &mut Vec<u8>) {
        let map = by_tier!(&self.0, map => map, paged => {
            paged.was_hashed.store(out);
            return paged.list.store(None, out);
        });
        if let Some(book) = tiered::book_for(map.entries().len(), &|| map.heap_size()) {
            matches!(map, Indexed::Hashed(_)).store(out);
            return tiered::store_paged(book, map.entries().len(), map.entries().iter(), out);
        }
        map.store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let mut rest = *saved;
        if let Some(was_hashed) = bool::load(&mut rest)
            && Root::take_marker(&mut rest)
        {
            *saved = rest;
            return Some(Self(Tiered::Paged(Box::new(PagedRows {
                list: Paged::load(saved)?,
                was_hashed,
            }))));
        }
        Indexed::load(saved).map(|map| Self(Tiered::Memory(map)))
    }
}
