//! The typed entries of a state, as the code that is not generic sees them.

use table_core::persist::Persist;
use table_core::{Form, Lend, Value};

use crate::state::{Groups, HAS_DISK, Precision, decode};

/// An entry's share of its hash table, and of the allocator's own memory.
const OVERHEAD: usize = 16;
/// A state with more keys than this answers a [quick](Precision::Quick) question from so many of them.
const SAMPLE: usize = 1 << 15;

/// A table of a state, and a position in it.
pub type At = (usize, usize);

/// How many entries a value counts as in statistics.
pub type Figure<V> = Box<dyn Fn(&V) -> usize + Send>;

#[derive(Default, Clone, Copy)]
pub struct Weight {
    pub bytes: usize,
    pub entries: usize,
}

impl Weight {
    pub fn of<K: Persist, V: Persist>(key: &K, value: &V, figure: &Option<Figure<V>>) -> Self {
        Self {
            bytes: OVERHEAD + size_of::<(K, V)>() + key.heap_size() + value.heap_size(),
            entries: figure.as_ref().map_or(1, |figure| figure(value)),
        }
    }

    /// For a sum in which one part has changed.
    pub fn replace(&mut self, before: Self, now: Self) {
        self.bytes = self.bytes + now.bytes - before.bytes;
        self.entries = self.entries + now.entries - before.entries;
    }

    /// The sum over tables of these lengths.
    pub fn total(lengths: &[usize], precision: Precision, weigh: &dyn Fn(At) -> Self) -> Self {
        let count: usize = lengths.iter().sum();
        let step = if precision == Precision::Quick { count.div_ceil(SAMPLE).max(1) } else { 1 };
        let (mut sum, mut taken, mut position) = (Self::default(), 0, 0);
        for (table, &length) in lengths.iter().enumerate() {
            while position < length {
                sum.replace(Self::default(), weigh((table, position)));
                (taken, position) = (taken + 1, position + step);
            }
            position -= length;
        }
        let scaled = |part: usize| (part as u128 * count as u128 / taken.max(1)) as usize;
        Self { bytes: scaled(sum.bytes), entries: scaled(sum.entries) }
    }
}

pub trait Tables {
    fn len(&self, table: usize) -> usize;

    /// How many of its positions have an entry.
    fn count(&self, table: usize) -> usize {
        self.len(table)
    }

    /// Whether there is an entry. One that has been removed leaves its position to another, or empty.
    fn holds(&self, (table, position): At) -> bool {
        position < self.len(table)
    }

    fn weigh(&self, at: At) -> Weight;

    /// Whether a value can own memory, and so be large.
    fn has_heap(&self) -> bool {
        true
    }

    /// Writes its record.
    fn store(&self, at: At, out: &mut Vec<u8>);

    /// Keys that are the same get the same bytes.
    fn store_key(&self, at: At, out: &mut Vec<u8>);

    /// Replaces an entry by the record of its key. Returns whether that could be read.
    fn reload(&mut self, at: At, record: &[u8]) -> bool;

    /// `None` unless the entries can be evicted.
    fn as_cache(&mut self) -> Option<&mut dyn CachedTables> {
        None
    }
}

pub trait CachedTables: Tables {
    /// Adds an entry. Returns whether its record could be read.
    fn push(&mut self, table: usize, record: &[u8]) -> bool;

    /// `keep` is asked for each entry in turn.
    fn retain(&mut self, table: usize, keep: &mut dyn FnMut() -> bool);
}

pub struct Typed<'a, K, V> {
    pub tables: &'a mut [Groups<K, V>],
    pub figure: &'a Option<Figure<V>>,
}

impl<K: Lend + Persist, V: Persist> Tables for Typed<'_, K, V> {
    fn len(&self, table: usize) -> usize {
        self.tables[table].len()
    }

    fn weigh(&self, (table, position): At) -> Weight {
        let (key, value) = &self.tables[table].entries[position];
        Weight::of(key, value, self.figure)
    }

    fn has_heap(&self) -> bool {
        std::mem::needs_drop::<V>()
    }

    fn store(&self, (table, position): At, out: &mut Vec<u8>) {
        self.tables[table].entries[position].store(out);
    }

    fn store_key(&self, (table, position): At, out: &mut Vec<u8>) {
        K::Value::store_ref(self.tables[table].entries[position].0.lend(), Form::Canonical, out);
    }

    fn reload(&mut self, (table, position): At, record: &[u8]) -> bool {
        decode(record).map(|entry| self.tables[table].entries[position] = entry).is_ok()
    }

    fn as_cache(&mut self) -> Option<&mut dyn CachedTables> {
        if HAS_DISK { Some(self) } else { None }
    }
}

impl<K: Lend + Persist, V: Persist> CachedTables for Typed<'_, K, V> {
    fn push(&mut self, table: usize, record: &[u8]) -> bool {
        decode(record).map(|entry| self.tables[table].push(entry)).is_ok()
    }

    fn retain(&mut self, table: usize, keep: &mut dyn FnMut() -> bool) {
        self.tables[table].retain(keep);
    }
}
