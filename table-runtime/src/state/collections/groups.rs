//! A map from rows to state that keeps the order of insertion, and is emptied all at once.

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use table_core::Value;
use table_core::persist::Persist;

use super::hash;

pub struct Groups<K, V> {
    positions: HashTable<usize>,
    /// Entries past the number of positions are left from before [`Groups::clear`]. Their keys are
    /// overwritten, which saves allocating new ones.
    entries: Vec<(K, V)>,
    seed: RandomState,
}

impl<K, V> Default for Groups<K, V> {
    fn default() -> Self {
        Self { positions: HashTable::new(), entries: Vec::new(), seed: RandomState::default() }
    }
}

impl<K: Value, V: Default> Groups<K, V> {
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub fn entries(&self) -> &[(K, V)] {
        &self.entries[..self.len()]
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.entries[..self.positions.len()].iter_mut().map(|(_, value)| value)
    }

    pub fn contains(&self, key: K::Ref<'_>) -> bool {
        let is_same = |&at: &usize| K::same(self.entries[at].0.lend(), key);
        self.positions.find(hash::<K>(&self.seed, key), is_same).is_some()
    }

    #[inline(always)]
    pub fn get_or_default(&mut self, key: K::Ref<'_>) -> &mut V {
        self.entry(key).2
    }

    /// The same, with the entry's position and key.
    #[inline(always)]
    pub fn entry(&mut self, key: K::Ref<'_>) -> (usize, &K, &mut V) {
        let hash = hash::<K>(&self.seed, key);
        let found = self.positions.find(hash, |&at| K::same(self.entries[at].0.lend(), key));
        let position = match found {
            Some(&position) => position,
            None => self.insert(hash, key),
        };
        let (key, value) = &mut self.entries[position];
        (position, key, value)
    }

    #[inline(never)]
    fn insert(&mut self, hash_of_key: u64, key: K::Ref<'_>) -> usize {
        let position = self.len();
        match self.entries.get_mut(position) {
            Some((held, value)) => {
                held.assign(key);
                *value = V::default();
            }
            None => self.entries.push((K::own(key), V::default())),
        }
        let rehash = |&at: &usize| hash::<K>(&self.seed, self.entries[at].0.lend());
        self.positions.insert_unique(hash_of_key, position, rehash);
        position
    }

    /// Keeps the memory for the next use, unless the last needed far less of it.
    pub fn clear(&mut self) {
        if self.entries.len() > 4 * self.len() + 64 {
            *self = Self::default();
        }
        self.positions.clear();
    }
}

impl<K: Persist, V: Persist> Groups<K, V> {
    pub fn heap_size(&self) -> usize {
        self.entries.heap_size() + self.positions.allocation_size()
    }
}
