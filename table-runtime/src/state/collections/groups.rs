//! A hash map whose entries lie in a list. Its table is small and quick to grow however large the
//! entries are, and keys that came at about the same time lie close together.

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use table_core::persist::Persist;
use table_core::{Lend, Ref, Value};

use super::hash;
use super::indexer::Indexer;
use super::prefault::prefault;

/// Entries stand in the order of their insertion, but the last takes the place of one that is removed.
pub struct Groups<K, V> {
    /// Only the values may be changed from outside.
    pub(in crate::state) entries: Vec<(K, V)>,
    positions: HashTable<usize>,
    /// New keys take over the allocations of those that [`Groups::clear`] has removed.
    spare_keys: Vec<K>,
    seed: RandomState,
}

impl<K, V> Default for Groups<K, V> {
    fn default() -> Self {
        let (positions, seed) = Default::default();
        Self { entries: Vec::new(), positions, spare_keys: Vec::new(), seed }
    }
}

impl<K: Lend, V> Groups<K, V> {
    /// The keys must differ.
    pub fn of(entries: Vec<(K, V)>) -> Self {
        let mut groups = Self { entries, ..Self::default() };
        groups.index_all();
        groups
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn entries(&self) -> &[(K, V)] {
        &self.entries
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.entries.iter_mut().map(|(_, value)| value)
    }

    #[inline(always)]
    pub fn position(&self, key: Ref<'_, K::Value>) -> Option<usize> {
        self.find(hash::<K::Value>(&self.seed, key), key)
    }

    /// The table compares through a closure that is seldom inlined if keys are long. So it is only asked
    /// for its first candidate, which is nearly always the one.
    #[inline(always)]
    fn find(&self, hash: u64, key: Ref<'_, K::Value>) -> Option<usize> {
        let &first = self.positions.find(hash, |_| true)?;
        if K::Value::same(self.entries[first].0.lend(), key) {
            return Some(first);
        }
        self.find_among_all(hash, key)
    }

    #[inline(never)]
    fn find_among_all(&self, hash: u64, key: Ref<'_, K::Value>) -> Option<usize> {
        self.positions.find(hash, |&at| K::Value::same(self.entries[at].0.lend(), key)).copied()
    }

    /// The key must be new. Returns its position.
    #[inline]
    pub fn push(&mut self, entry: (K, V)) -> usize {
        self.push_hashed(hash::<K::Value>(&self.seed, entry.0.lend()), entry)
    }

    #[inline]
    fn push_hashed(&mut self, hash: u64, entry: (K, V)) -> usize {
        let position = self.entries.len();
        self.entries.push(entry);
        if self.positions.len() < self.positions.capacity() {
            index(&mut self.positions, hash, position);
        } else {
            self.index_all();
        }
        position
    }

    /// Prepares an empty map for about this many calls of [`Groups::push_in_bulk`], if they are many.
    pub fn begin_bulk(&mut self, count: usize) -> Option<Indexer> {
        self.entries.try_reserve_exact(count).ok()?;
        Indexer::start(count)
    }

    /// For a map that is about to fill the room that it has.
    pub fn prefault(&mut self) {
        prefault(self.entries.spare_capacity_mut());
    }

    /// As `push`, but no key can be found until [`Groups::end_bulk`].
    #[inline]
    pub fn push_in_bulk(&mut self, entry: (K, V), indexer: &mut Indexer) -> usize {
        self.entries.push(entry);
        if self.entries.len() - indexer.len() == Indexer::BATCH {
            self.hash_rest(indexer);
        }
        self.entries.len() - 1
    }

    /// Hashing a key that has just been written would wait for those writes.
    fn hash_rest(&self, indexer: &mut Indexer) {
        indexer.add((indexer.len()..self.entries.len()).map(|at| self.hash_at(at)).collect());
    }

    pub fn end_bulk(&mut self, mut indexer: Indexer) {
        self.hash_rest(&mut indexer);
        self.positions = indexer.finish();
        if self.positions.len() != self.entries.len() {
            self.index_all();
        }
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
        if self.is_sparse() {
            self.shrink();
        }
        value
    }

    /// `keep` is asked for each entry in turn.
    pub fn retain(&mut self, keep: &mut dyn FnMut() -> bool) {
        let before = self.entries.len();
        self.entries.retain(|_| keep());
        if self.entries.len() < before {
            self.shrink();
        }
    }

    /// Keeps the memory for the next use, unless the last needed far less of it.
    pub fn clear(&mut self) {
        if self.is_sparse() {
            *self = Self::default();
        }
        while std::mem::needs_drop::<K>()
            && let Some((key, _)) = self.entries.pop()
        {
            self.spare_keys.push(key);
        }
        self.entries.clear();
        self.positions.clear();
    }

    #[inline]
    fn is_sparse(&self) -> bool {
        self.entries.capacity() > 64 && self.entries.len() * 8 < self.entries.capacity()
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

    /// This reads the entries in order. A table that grew by itself would jump among them.
    #[cold]
    fn index_all(&mut self) {
        self.positions = HashTable::with_capacity(self.entries.len() * 3 / 2);
        for position in 0..self.entries.len() {
            let hash = self.hash_at(position);
            index(&mut self.positions, hash, position);
        }
    }
}

/// The table must have room. So this needs no keys, and is not compiled again for each type of them.
#[inline]
pub(super) fn index(positions: &mut HashTable<usize>, hash: u64, position: usize) {
    positions.insert_unique(hash, position, |_| unreachable!("a table with room does not grow"));
}

impl<K: Value, V: Default> Groups<K, V> {
    pub fn contains(&self, key: K::Ref<'_>) -> bool {
        self.position(key).is_some()
    }

    #[inline(always)]
    pub fn get_or_default(&mut self, key: K::Ref<'_>) -> &mut V {
        let position = self.position_or_default(key);
        &mut self.entries[position].1
    }

    #[inline(always)]
    pub fn position_or_default(&mut self, key: K::Ref<'_>) -> usize {
        let hash = hash::<K>(&self.seed, key);
        match self.find(hash, key) {
            Some(position) => position,
            None => self.push_default(hash, key),
        }
    }

    #[inline(never)]
    fn push_default(&mut self, hash: u64, key: K::Ref<'_>) -> usize {
        let mut owned = self.spare_keys.pop().unwrap_or_default();
        owned.assign(key);
        self.push_hashed(hash, (owned, V::default()))
    }
}

impl<K: Persist, V: Persist> Groups<K, V> {
    pub fn heap_size(&self) -> usize {
        self.entries.heap_size() + self.positions.allocation_size()
    }
}
