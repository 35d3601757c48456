//! Keyed values whose timers name a key by its slot, and so copy nothing.

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use table_core::Value;
use table_core::persist::{Persist, Shape};

use super::changes::Changes;
use super::timeline::{Timeline, Timer};
use crate::Result;
use crate::state::{
    KeyGroupSet, KeyMask, PersistentState, RecordWriter, Slot, StateKind, StateSchema, Stored,
    TimedValues, hash, load_each,
};

#[derive(Default)]
pub struct MemoryTimedValues<K, V> {
    slots: HashTable<Slot>,
    entries: Vec<Entry<K, V>>,
    /// A new key takes over the allocation of one that has gone.
    free: Vec<Slot>,
    /// A timer that has been moved forward stays here. It fires only if its key is due at its time.
    timers: Timeline<Slot>,
    seed: RandomState,
    changes: Changes,
}

#[derive(Default)]
struct Entry<K, V> {
    key: K,
    value: V,
    due: Option<i64>,
    /// The timers up to this arrival were set for earlier keys in this slot.
    since: u64,
}

impl<K: Value, V: Default> MemoryTimedValues<K, V> {
    #[inline(never)]
    fn add(&mut self, key: K::Ref<'_>) -> Slot {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.entries.push(Entry::default());
            Slot(self.entries.len() - 1)
        });
        let entry = &mut self.entries[slot.0];
        entry.key.assign(key);
        entry.since = self.timers.arrivals;
        // As a `dyn`, it lets all types of keys share the code that grows the table.
        let rehash: &dyn Fn(&Slot) -> u64 =
            &|slot| hash::<K>(&self.seed, self.entries[slot.0].key.lend());
        self.slots.insert_unique(hash::<K>(&self.seed, key), slot, rehash);
        slot
    }

    fn remove(&mut self, slot: Slot) {
        let hash = hash::<K>(&self.seed, self.entries[slot.0].key.lend());
        if let Ok(found) = self.slots.find_entry(hash, |held| *held == slot) {
            found.remove();
            self.entries[slot.0].value = V::default();
            self.free.push(slot);
        }
    }
}

impl<K: Value, V: Stored + Default> TimedValues<K, V> for MemoryTimedValues<K, V> {
    #[inline(always)]
    fn find(&mut self, key: K::Ref<'_>) -> Result<Option<Slot>> {
        let is_wanted = |slot: &Slot| K::same(self.entries[slot.0].key.lend(), key);
        Ok(self.slots.find(hash::<K>(&self.seed, key), is_wanted).copied())
    }

    #[inline]
    fn insert(&mut self, key: K::Ref<'_>, time: i64) -> Result<Slot> {
        let slot = self.add(key);
        self.wake_by(slot, time).map(|()| slot)
    }

    #[inline(always)]
    fn get(&self, slot: Slot) -> &V {
        &self.entries[slot.0].value
    }

    #[inline(always)]
    fn get_mut(&mut self, slot: Slot) -> &mut V {
        let Entry { key, value, .. } = &mut self.entries[slot.0];
        self.changes.note(key);
        value
    }

    #[inline]
    fn wake_by(&mut self, slot: Slot, time: i64) -> Result<()> {
        let Entry { key, due, .. } = &mut self.entries[slot.0];
        if due.is_none_or(|due| time < due) {
            *due = Some(time);
            self.changes.note(key);
            self.timers.push(time, slot);
        }
        Ok(())
    }

    #[inline]
    fn first_time(&self) -> Option<i64> {
        self.timers.first_time()
    }

    #[inline]
    fn fire_until(
        &mut self,
        time: i64,
        mut fire: impl FnMut(i64, &K, &mut V) -> Result<Option<i64>>,
    ) -> Result<()> {
        while let Some(Timer { time, arrival, item: slot }) = self.timers.pop_until(time) {
            let Entry { key, value, due, since } = &mut self.entries[slot.0];
            self.changes.note(key);
            if *due == Some(time) && arrival > *since {
                *due = None;
                match fire(time, key, value)? {
                    Some(next) => self.wake_by(slot, next)?,
                    None => self.remove(slot),
                }
            }
        }
        Ok(())
    }

    fn total(&self, figure: impl Fn(&V) -> usize) -> usize {
        self.slots.iter().map(|slot| figure(&self.entries[slot.0].value)).sum()
    }
}

/// A record is a timer: its time, its key, and the key's value if the key is due at that time. The
/// other timers of a key are kept too, since they decide which of two keys of one time fires first.
impl<K: Value, V: Stored + Default> PersistentState for MemoryTimedValues<K, V> {
    fn schema(&self) -> StateSchema {
        let record = const { Shape::Struct(&[i64::SHAPE, K::SHAPE, Shape::Option(&V::SHAPE)]) };
        StateSchema { kind: StateKind::TimedValues, record }
    }

    fn save(&self, out: &mut RecordWriter) -> Result<()> {
        for &Timer { time, arrival, item: slot } in self.timers.timers() {
            let Entry { key, value, due, since } = &self.entries[slot.0];
            if due.is_some() && arrival > *since {
                out.write::<K>(key.lend(), arrival, &|bytes| {
                    time.store(bytes);
                    key.store(bytes);
                    (*due == Some(time)).store(bytes);
                    if *due == Some(time) {
                        value.store(bytes);
                    }
                });
            }
        }
        Ok(())
    }

    fn restore(&mut self, records: &[&[u8]]) -> Result<()> {
        *self = Self::default();
        load_each(records, &mut |saved| {
            let (time, key) = (i64::load(saved)?, K::load(saved)?);
            let slot = self.find(key.lend()).ok()?.unwrap_or_else(|| self.add(key.lend()));
            self.timers.push(time, slot);
            if bool::load(saved)? {
                let entry = &mut self.entries[slot.0];
                (entry.value, entry.due) = (V::load(saved)?, Some(time));
            }
            Some(())
        })
    }

    fn take_changes(&mut self, mask: KeyMask) -> Option<KeyGroupSet> {
        self.changes.take(mask)
    }

    fn size(&self) -> usize {
        let of_entry =
            |own: &Entry<K, V>| size_of_val(own) + own.key.heap_size() + own.value.heap_size();
        self.entries.iter().map(of_entry).sum::<usize>()
            + self.slots.allocation_size()
            + self.timers.len() * size_of::<Timer<Slot>>()
    }
}
