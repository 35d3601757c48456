//! A [`Journal`] in which the rows of one key are linked.

use std::sync::LazyLock;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use table_core::persist::{Persist, Shape};
use table_core::{Lend, Value};

use super::changes::Changes;
use super::journal::{Journal, NO_ROW};
use crate::Result;
use crate::state::{
    KeyGroupSet, KeyMask, KeyedLog, PersistentState, RecordWriter, StateKind, StateSchema, hash,
    load_each,
};

/// Indexing a row costs about as much as passing over its hash this many times.
const SEARCHES_PER_INDEXING: usize = 64;
/// Up to this many new rows are indexed at the first search.
const FEW_ROWS: usize = 256;

/// All logs share it, since the hash of one must serve another.
static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);

/// Rows are indexed only when they are searched, and if that is rare, not at all. The word of a
/// row is its key's hash until it is indexed, and then the number of the last row before it with that hash.
pub struct MemoryLog<K: Value, R: Value> {
    journal: Journal<(K, R)>,
    last_rows: LastRows,
    first_unindexed: usize,
    /// How many hashes have been passed over since the last indexing.
    searched: usize,
    /// The numbers of the rows that the last search has found, from the last to the first.
    found: Vec<usize>,
    seed: RandomState,
    changes: Changes,
}

impl<K: Value, R: Value> Default for MemoryLog<K, R> {
    fn default() -> Self {
        let (journal, last_rows, searched, found, changes) = Default::default();
        let seed = SEED.clone();
        Self { journal, last_rows, first_unindexed: NO_ROW, searched, found, seed, changes }
    }
}

impl<K: Value, R: Value> KeyedLog<K, R> for MemoryLog<K, R> {
    #[inline(always)]
    fn hash(&self, key: K::Ref<'_>) -> u64 {
        hash::<K>(&self.seed, key)
    }

    #[inline(always)]
    fn append(&mut self, hash: u64, key: K::Ref<'_>, row: R::Ref<'_>, time: i64) -> Result<()> {
        self.journal.push((K::reborrow(key), R::reborrow(row)), hash, time);
        self.changes.note_key::<K>(key);
        Ok(())
    }

    #[inline(always)]
    fn for_each(
        &mut self,
        hash: u64,
        key: K::Ref<'_>,
        mut visit: impl FnMut(R::Ref<'_>) -> Result<()>,
    ) -> Result<()> {
        self.found.clear();
        if self.first_unindexed < self.journal.numbers().end {
            self.find_among_new_rows(hash);
        }
        let mut last = self.last_rows.get(hash);
        while self.journal.holds(last) {
            self.found.push(last);
            last = self.journal.word(last) as usize;
        }
        for &number in self.found.iter().rev() {
            let (held_key, row) = self.journal.row(number);
            if K::same(key, held_key) {
                visit(row)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn forget_until(&mut self, time: i64) -> Result<()> {
        if self.journal.forget_until(time) {
            self.changes.note_all();
        }
        Ok(())
    }

    fn clear(&mut self) -> Result<()> {
        *self = Self::default();
        Ok(())
    }

    fn count(&self) -> usize {
        self.journal.len()
    }
}

impl<K: Value, R: Value> MemoryLog<K, R> {
    #[inline(never)]
    fn find_among_new_rows(&mut self, hash: u64) {
        let held = self.journal.numbers();
        let new = held.start.max(self.first_unindexed)..held.end;
        self.searched += new.len();
        if new.len() > FEW_ROWS && self.searched < SEARCHES_PER_INDEXING * new.len() {
            return self.journal.search(new.start, hash, &mut self.found);
        }
        (self.first_unindexed, self.searched) = (new.end, 0);
        for number in new {
            let word = self.journal.word_mut(number);
            *word = self.last_rows.replace(*word, number, held.start) as u64;
        }
    }
}

/// Each hash, with the last row that has it. It is not generic, so all logs share its code.
#[derive(Default)]
struct LastRows(HashTable<(u64, usize)>);

impl LastRows {
    #[inline]
    fn get(&self, hash: u64) -> usize {
        self.0.find(hash, |held| held.0 == hash).map_or(NO_ROW, |held| held.1)
    }

    /// Returns the row that was the last. Those before `start` are forgotten.
    #[inline]
    fn replace(&mut self, hash: u64, row: usize, start: usize) -> usize {
        if self.0.len() == self.0.capacity() {
            self.make_room(start);
        }
        let entry = self.0.entry(hash, |held| held.0 == hash, hash_of);
        std::mem::replace(&mut entry.or_insert((hash, NO_ROW)).into_mut().1, row)
    }

    #[cold]
    fn make_room(&mut self, start: usize) {
        self.0.retain(|held| held.1 >= start);
        self.0.reserve(self.0.len().max(1), hash_of);
    }
}

fn hash_of(held: &(u64, usize)) -> u64 {
    held.0
}

/// A record is a key, a row, and a time that is no earlier than the row's.
impl<K: Value, R: Value> PersistentState for MemoryLog<K, R> {
    fn schema(&self) -> StateSchema {
        let record = const { Shape::Struct(&[K::SHAPE, R::SHAPE, i64::SHAPE]) };
        StateSchema { kind: StateKind::Log, record }
    }

    fn save(&self, out: &mut RecordWriter) -> Result<()> {
        let mut owned = <(K, R)>::default();
        for number in self.journal.numbers() {
            owned.assign(self.journal.row(number));
            out.write::<K>(owned.0.lend(), number as u64, &|bytes| {
                owned.store(bytes);
                self.journal.latest_near(number).store(bytes);
            });
        }
        Ok(())
    }

    fn restore(&mut self, records: &[&[u8]]) -> Result<()> {
        *self = Self::default();
        load_each(records, &mut |saved| {
            let (row, time): ((K, R), i64) = (Persist::load(saved)?, i64::load(saved)?);
            self.journal.push(row.lend(), self.hash(row.0.lend()), time);
            Some(())
        })
    }

    fn take_changes(&mut self, mask: KeyMask) -> Option<KeyGroupSet> {
        self.changes.take(mask)
    }

    fn size(&self) -> usize {
        self.journal.heap_size() + self.last_rows.0.allocation_size()
    }
}
