//! A hash map from rows to state. Its order is never shown, and so cannot reach an output.

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use table_core::Value;
use table_core::persist::{Persist, Shape, heap_size_of_list, store_list};

use super::hash;

#[derive(Clone)]
pub struct Keyed<K, V> {
    table: HashTable<(K, V)>,
    seed: RandomState,
}

impl<K, V> Default for Keyed<K, V> {
    fn default() -> Self {
        Self { table: HashTable::new(), seed: RandomState::default() }
    }
}

impl<K: Value, V> Keyed<K, V> {
    pub fn len(&self) -> usize {
        self.table.len()
    }

    pub fn get(&self, key: K::Ref<'_>) -> Option<&V> {
        let hash = hash::<K>(&self.seed, key);
        self.table.find(hash, |(held, _)| K::same(held.lend(), key)).map(|(_, value)| value)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, key: K::Ref<'_>) -> Option<&mut V> {
        let hash = hash::<K>(&self.seed, key);
        self.table.find_mut(hash, |(held, _)| K::same(held.lend(), key)).map(|(_, value)| value)
    }

    #[inline(always)]
    pub fn get_or_default(&mut self, key: K::Ref<'_>) -> &mut V
    where
        V: Default,
    {
        let rehash = |(held, _): &(K, V)| hash::<K>(&self.seed, held.lend());
        let is_wanted = |(held, _): &(K, V)| K::same(held.lend(), key);
        let entry = self.table.entry(hash::<K>(&self.seed, key), is_wanted, rehash);
        &mut entry.or_insert_with(|| (K::own(key), V::default())).into_mut().1
    }

    /// The key must be new.
    pub fn insert(&mut self, key: K::Ref<'_>, value: V) -> &mut V {
        let rehash = |(held, _): &(K, V)| hash::<K>(&self.seed, held.lend());
        let entry =
            self.table.insert_unique(hash::<K>(&self.seed, key), (K::own(key), value), rehash);
        &mut entry.into_mut().1
    }

    pub fn remove(&mut self, key: K::Ref<'_>) -> Option<V> {
        let hash_of_key = hash::<K>(&self.seed, key);
        let entry = self.table.find_entry(hash_of_key, |(held, _)| K::same(held.lend(), key));
        let ((_, value), _) = entry.ok()?.remove();
        self.shrink();
        Some(value)
    }

    /// All entries, in the order of their keys.
    pub fn sorted(&self) -> Vec<&(K, V)> {
        let mut entries: Vec<_> = self.table.iter().collect();
        entries.sort_unstable_by(|left, right| K::order(left.0.lend(), right.0.lend()));
        entries
    }

    /// A table that has lost most of its entries gives their memory back.
    fn shrink(&mut self) {
        if self.table.num_buckets() > 64 && self.table.len() * 8 < self.table.num_buckets() {
            let rehash = |(held, _): &(K, V)| hash::<K>(&self.seed, held.lend());
            self.table.shrink_to(self.table.len() * 2, rehash);
        }
    }
}

impl<K: Value, V: Persist> Persist for Keyed<K, V> {
    const SHAPE: Shape = Shape::List(&Shape::Struct(&[K::SHAPE, V::SHAPE]));

    fn heap_size(&self) -> usize {
        heap_size_of_list(self.table.num_buckets(), self.len(), self.table.iter())
    }

    fn store(&self, out: &mut Vec<u8>) {
        store_list(self.len(), &self.table, out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let length = usize::load(saved)?;
        let (mut table, seed) =
            (HashTable::with_capacity(length.min(saved.len())), RandomState::default());
        let rehash = |(key, _): &(K, V)| hash::<K>(&seed, key.lend());
        for _ in 0..length {
            let entry = Persist::load(saved)?;
            table.insert_unique(rehash(&entry), entry, rehash);
        }
        Some(Self { table, seed })
    }
}
