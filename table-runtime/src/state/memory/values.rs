//! Keyed values that lie side by side, under packed keys.

use table_core::persist::{Persist, Shape};
use table_core::{Lend, Value};

use super::changes::Changes;
use crate::Result;
use crate::state::collections::{Groups, Packed};
use crate::state::{
    KeyGroupSet, KeyMask, KeyedValues, PersistentState, RecordWriter, Slot, StateKind, StateSchema,
    Stored, load_each,
};

pub struct MemoryValues<K: Value, V> {
    map: Groups<Packed<K>, V>,
    changes: Changes,
}

impl<K: Value, V> Default for MemoryValues<K, V> {
    fn default() -> Self {
        Self { map: Groups::default(), changes: Changes::default() }
    }
}

impl<K: Value, V: Stored> KeyedValues<K, V> for MemoryValues<K, V> {
    #[inline(always)]
    fn find(&mut self, key: K::Ref<'_>) -> Result<Option<Slot>> {
        let Some(position) = self.map.position(key) else { return Ok(None) };
        Ok(Some(Slot(position)))
    }

    #[inline]
    fn insert(&mut self, key: K::Ref<'_>, value: V) -> Result<Slot> {
        let position = self.map.push((Packed::new(key), value));
        self.changes.note(&self.map.entries[position].0);
        Ok(Slot(position))
    }

    #[inline(always)]
    fn get(&self, slot: Slot) -> &V {
        &self.map.entries[slot.0].1
    }

    #[inline(always)]
    fn get_mut(&mut self, slot: Slot) -> &mut V {
        let (key, value) = &mut self.map.entries[slot.0];
        self.changes.note(key);
        value
    }

    fn remove(&mut self, slot: Slot) -> V {
        // The last entry takes its place, and so gets another ordinal.
        self.changes.note(&self.map.entries[self.map.entries.len() - 1].0);
        self.changes.note(&self.map.entries[slot.0].0);
        self.map.remove(slot.0)
    }

    fn retain(&mut self, keep: impl FnMut(&mut V) -> bool) -> Result<()> {
        self.changes.note_all();
        self.map.retain(keep);
        Ok(())
    }

    fn for_each(&self, mut visit: impl FnMut(K::Ref<'_>, &V) -> Result<()>) -> Result<()> {
        self.map.entries.iter().try_for_each(|(key, value)| visit(key.lend(), value))
    }

    fn for_each_by_key(&self, mut visit: impl FnMut(K::Ref<'_>, &V) -> Result<()>) -> Result<()> {
        let mut entries: Vec<_> = self.map.entries.iter().collect();
        entries.sort_unstable_by(|left, right| K::order(left.0.lend(), right.0.lend()));
        entries.into_iter().try_for_each(|(key, value)| visit(key.lend(), value))
    }

    fn clear(&mut self) -> Result<()> {
        *self = Self::default();
        Ok(())
    }

    fn count(&self) -> usize {
        self.map.entries.len()
    }

    fn total(&self, figure: impl Fn(&V) -> usize) -> usize {
        self.map.total(&figure)
    }
}

/// A record is a key and its value.
impl<K: Value, V: Stored> PersistentState for MemoryValues<K, V> {
    fn schema(&self) -> StateSchema {
        StateSchema {
            kind: StateKind::Values,
            record: const { Shape::Struct(&[K::SHAPE, V::SHAPE]) },
        }
    }

    fn save(&self, out: &mut RecordWriter) -> Result<()> {
        for (position, entry) in self.map.entries.iter().enumerate() {
            out.write::<K>(entry.0.lend(), position as u64, &|bytes| entry.store(bytes));
        }
        Ok(())
    }

    fn restore(&mut self, records: &[&[u8]]) -> Result<()> {
        let mut entries = Vec::with_capacity(records.len());
        load_each(records, &mut |saved| {
            entries.push(Persist::load(saved)?);
            Some(())
        })?;
        *self = Self { map: Groups::of(entries), changes: Changes::default() };
        Ok(())
    }

    fn take_changes(&mut self, mask: KeyMask) -> Option<KeyGroupSet> {
        self.changes.take(mask)
    }

    fn size(&self) -> usize {
        self.map.heap_size()
    }
}
