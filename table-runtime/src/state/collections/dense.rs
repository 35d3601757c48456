//! A hash map whose entries lie in a list. Its table is small and quick to grow however large the
//! entries are, and keys that came at about the same time lie close together.

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use table_core::persist::Persist;
use table_core::{Lend, Ref, Value};

use super::hash;

/// Entries stand in the order of their insertion, but the last takes the place of one that is removed.
pub struct Dense<K, V> {
    /// Only the values may be changed from outside.
    pub entries: Vec<(K, V)>,
    positions: HashTable<usize>,
    seed: RandomState,
}

impl<K: Lend, V> Dense<K, V> {
    pub fn of(entries: Vec<(K, V)>) -> Self {
        let mut dense = Self { entries, positions: HashTable::new(), seed: RandomState::default() };
        dense.index_all();
        dense
    }

    #[inline(always)]
    pub fn position(&self, key: Ref<'_, K::Value>) -> Option<usize> {
        let found = self.positions.find(
            hash::<K::Value>(&self.seed, key),
            #[inline(always)]
            |&at| K::Value::same(self.entries[at].0.lend(), key),
        );
        found.copied()
    }

    /// The key must be new. Returns its position.
    #[inline]
    pub fn push(&mut self, entry: (K, V)) -> usize {
        let position = self.entries.len();
        self.entries.push(entry);
        if self.positions.len() < self.positions.capacity() {
            self.index(position);
        } else {
            self.index_all();
        }
        position
    }

    pub fn remove(&mut self, position: usize) -> V {
        let last = self.entries.len() - 1;
        if let Ok(found) = self.positions.find_entry(self.hash_at(position), |&at| at == position) {
            found.remove();
        }
        if let Some(moved) = self.positions.find_mut(self.hash_at(last), |&at| at == last) {
            *moved = position;
        }
        let (_, value) = self.entries.swap_remove(position);
        if self.entries.capacity() > 64 && self.entries.len() * 8 < self.entries.capacity() {
            self.shrink();
        }
        value
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut V) -> bool) {
        let before = self.entries.len();
        self.entries.retain_mut(|(_, value)| keep(value));
        if self.entries.len() < before {
            self.shrink();
        }
    }

    #[cold]
    fn shrink(&mut self) {
        self.entries.shrink_to(self.entries.len() * 2);
        self.index_all();
    }

    #[inline]
    fn hash_at(&self, position: usize) -> u64 {
        hash::<K::Value>(&self.seed, self.entries[position].0.lend())
    }

    #[inline]
    fn index(&mut self, position: usize) {
        let rehash = |&at: &usize| hash::<K::Value>(&self.seed, self.entries[at].0.lend());
        self.positions.insert_unique(rehash(&position), position, rehash);
    }

    /// This reads the entries in order. A table that grew by itself would jump among them.
    #[cold]
    fn index_all(&mut self) {
        self.positions = HashTable::with_capacity(self.entries.len() * 3 / 2);
        (0..self.entries.len()).for_each(|position| self.index(position));
    }
}

impl<K: Persist, V: Persist> Dense<K, V> {
    pub fn heap_size(&self) -> usize {
        self.entries.heap_size() + self.positions.allocation_size()
    }
}
