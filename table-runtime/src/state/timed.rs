//! Keyed state with one timer for each key.

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use table_core::Value;
use table_core::persist::Persist;

use super::{Timeline, hash, index};

/// Where a key is held. A timer names its key by this, and so copies nothing.
#[derive(Clone, Copy, PartialEq)]
pub struct Slot(usize);

pub struct Timed<K, V> {
    slots: HashTable<Slot>,
    entries: Vec<Entry<K, V>>,
    /// A new key takes over the allocation of one that has gone.
    free: Vec<Slot>,
    /// A timer counts only if it has the time that its entry has.
    timers: Timeline<Slot>,
    seed: RandomState,
}

#[derive(Default)]
struct Entry<K, V> {
    key: K,
    value: V,
    due: Option<i64>,
}

impl<K, V> Default for Timed<K, V> {
    fn default() -> Self {
        Self {
            slots: HashTable::new(),
            entries: Vec::new(),
            free: Vec::new(),
            timers: Timeline::default(),
            seed: RandomState::default(),
        }
    }
}

impl<K: Value, V: Default> Timed<K, V> {
    #[inline(always)]
    pub fn find(&self, key: K::Ref<'_>) -> Option<Slot> {
        let is_wanted = |slot: &Slot| K::same(self.entries[slot.0].key.lend(), key);
        self.slots.find(hash::<K>(&self.seed, key), is_wanted).copied()
    }

    /// The key must be new.
    #[inline(never)]
    pub fn insert(&mut self, key: K::Ref<'_>) -> Slot {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.entries.push(Entry::default());
            Slot(self.entries.len() - 1)
        });
        self.entries[slot.0].key.assign(key);
        let rehash = |slot: &Slot| hash::<K>(&self.seed, self.entries[slot.0].key.lend());
        self.slots.insert_unique(rehash(&slot), slot, rehash);
        slot
    }

    #[inline(always)]
    pub fn at(&mut self, slot: Slot) -> (&K, &mut V) {
        let entry = &mut self.entries[slot.0];
        (&entry.key, &mut entry.value)
    }

    /// Sets the key's timer, unless it is set for an earlier time.
    #[inline]
    pub fn wake_by(&mut self, slot: Slot, time: i64) {
        let due = &mut self.entries[slot.0].due;
        if due.is_none_or(|due| time < due) {
            *due = Some(time);
            self.timers.push(time, slot);
        }
    }

    /// No timer is set for an earlier time.
    #[inline]
    pub fn first_time(&self) -> Option<i64> {
        self.timers.first_time()
    }

    /// Calls `ring` for each timer up to `time`, in order. It returns the key's next time, or else
    /// the key is removed.
    #[inline]
    pub fn ring_until<E>(
        &mut self,
        time: i64,
        mut ring: impl FnMut(i64, &K, &mut V) -> Result<Option<i64>, E>,
    ) -> Result<(), E> {
        while let Some((time, slot)) = self.timers.pop_until(time) {
            let Entry { key, value, due } = &mut self.entries[slot.0];
            if due.take_if(|due| *due == time).is_some() {
                match ring(time, key, value)? {
                    Some(next) => self.wake_by(slot, next),
                    None => self.remove(slot),
                }
            }
        }
        Ok(())
    }

    fn remove(&mut self, slot: Slot) {
        let hash = hash::<K>(&self.seed, self.entries[slot.0].key.lend());
        if let Ok(found) = self.slots.find_entry(hash, |held| *held == slot) {
            found.remove();
            self.entries[slot.0].value = V::default();
            self.free.push(slot);
        }
    }

    /// The sum of a figure of each entry.
    pub fn total(&self, figure: impl Fn(&V) -> usize) -> usize {
        self.slots.iter().map(|slot| figure(&self.entries[slot.0].value)).sum()
    }
}

table_core::persist! {
    [] Slot { 0 }
    [K: Value, V: Persist] Entry<K, V> { key, value, due }
}

/// The free slots are kept, since they decide which of two timers of one time rings first.
impl<K: Value, V: Persist> Persist for Timed<K, V> {
    fn store(&self, out: &mut Vec<u8>) {
        self.entries.store(out);
        self.free.store(out);
        self.timers.store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let (entries, free, timers) = <(Vec<Entry<K, V>>, Vec<Slot>, _)>::load(saved)?;
        let (mut is_used, seed) = (vec![true; entries.len()], RandomState::default());
        free.iter().try_for_each(|slot| is_used.get_mut(slot.0).map(|is_used| *is_used = false))?;
        let used = (0..entries.len()).filter(|&at| is_used[at]).map(Slot);
        Some(Self {
            slots: index(used, |slot| hash::<K>(&seed, entries[slot.0].key.lend())),
            entries,
            free,
            timers,
            seed,
        })
    }
}

#[cfg(feature = "parallel")]
impl<K: Value, V: Default> crate::execution::workers::Divisible for Timed<K, V> {
    fn take_share(&mut self, other: &mut Self, share: &crate::execution::workers::Share) {
        while let Some((time, slot)) = other.timers.pop_until(i64::MAX) {
            let Entry { key, value, due } = &mut other.entries[slot.0];
            if due.take_if(|due| *due == time).is_some() && share.has::<K>(K::lend(key)) {
                let slot = self.insert(K::lend(key));
                self.entries[slot.0].value = std::mem::take(value);
                self.wake_by(slot, time);
            }
        }
    }
}
