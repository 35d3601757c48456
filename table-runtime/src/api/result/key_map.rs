//! An ordered map whose type does not name that of its keys.

use std::any::Any;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use table_core::Value;

use crate::state::Ordered;

/// All keys of one map have one type. Only they are behind a trait object, so that the values need
/// not be `Send`, `Sync` or `'static`.
pub(super) struct KeyMap<V> {
    /// `None` until the first key shows the type.
    index: Option<Box<dyn AnyIndex>>,
    slots: Vec<Option<V>>,
    free_slots: Vec<usize>,
}

/// The slot of each key.
type Index<K> = BTreeMap<Ordered<K>, usize>;

trait AnyIndex: Any + Send + Sync {
    fn slots(&self) -> Box<dyn Iterator<Item = usize> + '_>;

    /// Each slot, with that of the same key in `other`.
    fn slots_beside(&self, other: Option<&dyn AnyIndex>) -> Vec<(usize, Option<usize>)>;
}

fn typed<K: Value>(index: Option<&dyn AnyIndex>) -> Option<&Index<K>> {
    (index? as &dyn Any).downcast_ref()
}

impl<K: Value> AnyIndex for Index<K> {
    fn slots(&self) -> Box<dyn Iterator<Item = usize> + '_> {
        Box::new(self.values().copied())
    }

    fn slots_beside(&self, other: Option<&dyn AnyIndex>) -> Vec<(usize, Option<usize>)> {
        let other = typed::<K>(other);
        self.iter().map(|(key, slot)| (*slot, other.and_then(|o| o.get(key)).copied())).collect()
    }
}

impl<V> KeyMap<V> {
    pub fn get<K: Value>(&self, key: &Ordered<K>) -> Option<&V> {
        self.slots[*typed(self.index.as_deref())?.get(key)?].as_ref()
    }

    /// Gives the next new key this slot, which must be after all others.
    pub fn skip_to(&mut self, slot: usize) {
        self.free_slots.extend(self.slots.len()..=slot);
        self.slots.resize_with(slot + 1, || None);
    }

    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    /// How many keys it has.
    pub fn len(&self) -> usize {
        self.slots.len() - self.free_slots.len()
    }

    /// `change` can add, alter or remove the key's value. Returns the slot that the key has, or has had, with its value.
    pub fn update<K: Value>(
        &mut self,
        key: Ordered<K>,
        change: impl FnOnce(&mut Option<V>),
    ) -> Option<(usize, Option<&V>)> {
        let index = &mut **self.index.get_or_insert_with(|| Box::new(Index::<K>::new()));
        let Some(index) = (index as &mut dyn Any).downcast_mut::<Index<K>>() else {
            unreachable!("a map has one type of key")
        };
        let slot = match index.entry(key) {
            Entry::Occupied(entry) => {
                let slot = *entry.get();
                change(&mut self.slots[slot]);
                if self.slots[slot].is_none() {
                    self.free_slots.push(entry.remove());
                }
                slot
            }
            Entry::Vacant(entry) => {
                let mut value = None;
                change(&mut value);
                let value = Some(value?);
                let slot = *entry.insert(self.free_slots.pop().unwrap_or(self.slots.len()));
                match self.slots.get_mut(slot) {
                    Some(free) => *free = value,
                    None => self.slots.push(value),
                }
                slot
            }
        };
        Some((slot, self.slots[slot].as_ref()))
    }

    /// In the order of their keys.
    pub fn values(&self) -> impl Iterator<Item = &V> {
        let slots = self.index.iter().flat_map(|index| index.slots());
        slots.filter_map(|slot| self.slots[slot].as_ref())
    }

    /// The values in the order of their keys, each with that of the same key in `other`.
    pub fn into_values_beside<W>(
        mut self,
        other: &KeyMap<W>,
    ) -> impl Iterator<Item = (V, Option<&W>)> {
        let pairs = self.index.take().map(|index| index.slots_beside(other.index.as_deref()));
        pairs.into_iter().flatten().filter_map(move |(slot, beside)| {
            Some((self.slots[slot].take()?, beside.and_then(|slot| other.slots[slot].as_ref())))
        })
    }
}

impl<V> Default for KeyMap<V> {
    fn default() -> Self {
        Self { index: None, slots: Vec::new(), free_slots: Vec::new() }
    }
}
