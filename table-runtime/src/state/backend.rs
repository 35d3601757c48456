//! The state API: keyed values, keyed logs and timers.
//!
//! A lookup borrows its key. Whatever may have to read or write a disk returns a `Result`, which the
//! compiler removes for [`Memory`](super::Memory). No order here depends on a hash.

use std::cmp::Ordering;
use std::ops::Range;

use table_core::Value;
use table_core::persist::Persist;

use super::PersistentState;
use crate::Result;

/// What a backend can hold under a key.
pub trait Stored: Persist + Send + 'static {}

impl<T: Persist + Send + 'static> Stored for T {}

/// Where operators keep their state. Each of its types starts empty.
pub trait Backend: 'static {
    type Values<K: Value, V: Stored>: KeyedValues<K, V>;
    type Windows<K: Value, V: Stored + Default>: WindowedValues<K, V>;
    type Log<K: Value, R: Value>: KeyedLog<K, R>;
    type SortBuffer<R: Value>: SortBuffer<R>;
    type Timers<R: Value>: Timers<R>;
    type TimedValues<K: Value, V: Stored + Default>: TimedValues<K, V>;
}

/// Where the value of a key is held in memory, until the state is next searched, added to or removed from.
#[derive(Clone, Copy, PartialEq)]
pub struct Slot(pub(super) usize);

/// One value for each key.
pub trait KeyedValues<K: Value, V>: PersistentState + Default + Send + 'static {
    fn find(&mut self, key: K::Ref<'_>) -> Result<Option<Slot>>;

    /// The key must be new.
    fn insert(&mut self, key: K::Ref<'_>, value: V) -> Result<Slot>;

    fn get(&self, slot: Slot) -> &V;

    /// The value counts as changed.
    fn get_mut(&mut self, slot: Slot) -> &mut V;

    fn remove(&mut self, slot: Slot) -> V;

    #[inline(always)]
    fn get_or_default(&mut self, key: K::Ref<'_>) -> Result<&mut V>
    where
        V: Default,
    {
        let slot = match self.find(key)? {
            Some(slot) => slot,
            None => self.insert(key, V::default())?,
        };
        Ok(self.get_mut(slot))
    }

    /// `keep` sees the values in no order, and may change them.
    fn retain(&mut self, keep: impl FnMut(&mut V) -> bool) -> Result<()>;

    /// Visits the keys in the order of their insertion, if none has been [removed](Self::remove).
    fn for_each(&self, visit: impl FnMut(K::Ref<'_>, &V) -> Result<()>) -> Result<()>;

    /// Visits the keys from the least to the greatest.
    fn for_each_by_key(&self, visit: impl FnMut(K::Ref<'_>, &V) -> Result<()>) -> Result<()>;

    fn clear(&mut self) -> Result<()>;

    fn count(&self) -> usize;

    /// The sum of a figure of each value, for statistics.
    fn total(&self, figure: impl Fn(&V) -> usize) -> usize;
}

/// Stands for a window of [`WindowedValues`] until that is removed.
#[derive(Clone, Copy, Default)]
pub struct WindowId(pub(super) usize);

/// One value for each key in each window. A window is known by a time, and is removed as a whole.
pub trait WindowedValues<K: Value, V>: PersistentState + Default + Send + 'static {
    /// Finds the window, or adds it.
    fn open(&mut self, window: i64) -> WindowId;

    fn get_or_default(&mut self, window: WindowId, key: K::Ref<'_>) -> Result<&mut V>;

    fn first_window(&self) -> Option<i64>;

    /// Removes the windows up to `last` in order, and visits the keys of each in the order of their insertion.
    fn remove_until(
        &mut self,
        last: i64,
        visit: impl FnMut(i64, &K, &V) -> Result<()>,
    ) -> Result<()>;

    /// Merges the values that each key has in these windows, from the first window or from the
    /// latest, and visits the keys in the order in which that has met them.
    fn for_each_merged(
        &mut self,
        windows: Range<i64>,
        latest_first: bool,
        merge: impl FnMut(&mut V, &V) -> Result<()>,
        visit: impl FnMut(&K, &V) -> Result<()>,
    ) -> Result<()>
    where
        V: Clone;

    /// The sum of a figure of each value, for statistics.
    fn total(&self, figure: impl Fn(&V) -> usize) -> usize;
}

/// The rows of each key in the order of their arrival. They are only appended, and forgotten by their time.
pub trait KeyedLog<K: Value, R: Value>: PersistentState + Default + Send + 'static {
    /// What the other methods take with a key. It serves every log of the backend in this process,
    /// so a join hashes a key once for both sides.
    fn hash(&self, key: K::Ref<'_>) -> u64;

    fn append(&mut self, hash: u64, key: K::Ref<'_>, row: R::Ref<'_>, time: i64) -> Result<()>;

    fn for_each(
        &mut self,
        hash: u64,
        key: K::Ref<'_>,
        visit: impl FnMut(R::Ref<'_>) -> Result<()>,
    ) -> Result<()>;

    /// The rows up to this time are no longer needed, though some may stay for a while.
    fn forget_until(&mut self, time: i64) -> Result<()>;

    fn clear(&mut self) -> Result<()>;

    fn count(&self) -> usize;
}

/// A log that is read once, in an order of the reader's. Each row starts with its key.
pub trait SortBuffer<R: Value>: PersistentState + Default + Send + 'static {
    fn push(&mut self, row: R) -> Result<()>;

    /// Removes all rows, and visits them in runs of neighbours that `belong_together`. Rows that
    /// tie keep their order.
    fn drain_sorted(
        &mut self,
        compare: impl Fn(&R, &R) -> Ordering,
        belong_together: impl Fn(&R, &R) -> bool,
        visit: impl FnMut(&[R]) -> Result<()>,
    ) -> Result<()>;

    fn count(&self) -> usize;
}

/// Rows that wait for a time, each of which starts with its key. Those of one time keep their order.
pub trait Timers<R: Value>: PersistentState + Default + Send + 'static {
    fn push(&mut self, time: i64, row: R) -> Result<()>;

    fn first_time(&self) -> Option<i64>;

    /// The first row, unless its time is after `time`.
    fn pop_until(&mut self, time: i64) -> Result<Option<(i64, R)>>;

    /// Fills `peers` with all rows of the first time, unless that is after `time`, and returns it.
    #[inline]
    fn pop_peers_until(&mut self, time: i64, peers: &mut Vec<R>) -> Result<Option<i64>> {
        peers.clear();
        let Some(first) = self.first_time().filter(|first| *first <= time) else { return Ok(None) };
        while let Some((_, row)) = self.pop_until(first)? {
            peers.push(row);
        }
        Ok(Some(first))
    }

    fn count(&self) -> usize;
}

/// One value and one timer for each key. A key lives as long as its timer is set.
pub trait TimedValues<K: Value, V>: PersistentState + Default + Send + 'static {
    fn find(&mut self, key: K::Ref<'_>) -> Result<Option<Slot>>;

    /// Gives a new key the default value, and sets its timer.
    fn insert(&mut self, key: K::Ref<'_>, time: i64) -> Result<Slot>;

    fn get(&self, slot: Slot) -> &V;

    /// The value counts as changed.
    fn get_mut(&mut self, slot: Slot) -> &mut V;

    /// Sets the key's timer, unless it is set for an earlier time.
    fn wake_by(&mut self, slot: Slot, time: i64) -> Result<()>;

    /// No timer is set for an earlier time.
    fn first_time(&self) -> Option<i64>;

    /// Calls `fire` for each timer up to `time`, in order. It returns the key's next time, or else
    /// the key is removed.
    fn fire_until(
        &mut self,
        time: i64,
        fire: impl FnMut(i64, &K, &mut V) -> Result<Option<i64>>,
    ) -> Result<()>;

    /// The sum of a figure of each value, for statistics.
    fn total(&self, figure: impl Fn(&V) -> usize) -> usize;
}
