//! The last row of each key that an output has been given since the last checkpoint.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::hash_table::{HashTable, IntoIter};

/// With these, an entry fills one cache line.
const SHORT_BYTES: usize = 46;
/// So many changes are looked up together, so that they wait for memory at the same time.
const BATCH: usize = 32;
/// One table would stop the job for long when it grows.
const SHARDS: usize = 64;

/// Every change of the output comes here, and so costs one miss of the cache and no allocation.
#[derive(Default)]
pub struct Pending {
    /// Whether a change's number replaces that of its key, or else is added to it.
    is_unique: bool,
    shards: Vec<HashTable<Entry>>,
    /// The shard that `pop` has taken last, and what is left of it.
    popped_shard: usize,
    popped: IntoIter<Entry>,
    entries: usize,
    /// The changes that are not yet in a shard, and each one's key and row.
    batch: Vec<Change>,
    batch_bytes: Vec<u8>,
    /// What the entries have on the heap.
    long_bytes: usize,
    seed: RandomState,
}

struct Change {
    /// It is set with its batch, since hashing a key that has just been written would wait for those writes.
    hash: u64,
    key_length: usize,
    length: usize,
    copies: i64,
}

#[derive(Default, Clone)]
#[repr(align(64))]
pub struct Entry {
    pub copies: i64,
    key_length: usize,
    /// The key, and then the row.
    bytes: Bytes,
}

#[derive(Clone)]
enum Bytes {
    Short(u8, [u8; SHORT_BYTES]),
    Long(Vec<u8>),
}

impl Default for Bytes {
    fn default() -> Self {
        Self::Short(0, [0; SHORT_BYTES])
    }
}

impl Entry {
    pub fn key_and_row(&self) -> (&[u8], &[u8]) {
        match &self.bytes {
            Bytes::Short(length, bytes) => &bytes[..usize::from(*length)],
            Bytes::Long(bytes) => bytes,
        }
        .split_at(self.key_length)
    }

    fn assign(&mut self, new: &[u8]) {
        match &mut self.bytes {
            Bytes::Short(length, bytes) if new.len() <= SHORT_BYTES => {
                bytes[..new.len()].copy_from_slice(new);
                *length = new.len() as u8;
            }
            Bytes::Short(..) => self.bytes = Bytes::Long(new.to_vec()),
            Bytes::Long(bytes) => new.clone_into(bytes),
        }
    }

    fn heap_size(&self) -> usize {
        if let Bytes::Long(bytes) = &self.bytes { bytes.capacity() } else { 0 }
    }
}

impl Pending {
    pub fn new(is_unique: bool) -> Self {
        Self { is_unique, shards: vec![HashTable::new(); SHARDS], ..Self::default() }
    }

    /// The output has got so many more copies of a row.
    #[inline]
    pub fn add(&mut self, key: &[u8], row: &[u8], copies: i64) {
        let key_length = key.len();
        // The second half of an update takes the place of the first.
        if self.is_unique
            && let Some(last) = self.batch.last()
            && let start = self.batch_bytes.len() - last.length
            && self.batch_bytes[start..][..last.key_length] == *key
        {
            self.batch_bytes.truncate(start);
            self.batch.pop();
        } else if self.batch.len() == BATCH {
            self.apply_batch();
        }
        self.batch_bytes.extend_from_slice(key);
        self.batch_bytes.extend_from_slice(row);
        self.batch.push(Change { hash: 0, key_length, length: key_length + row.len(), copies });
    }

    fn apply_batch(&mut self) {
        let Self { shards, seed, .. } = self;
        let mut rest = &self.batch_bytes[..];
        for Change { hash, key_length, length, .. } in &mut self.batch {
            *hash = seed.hash_one(&rest[..*key_length]);
            rest = &rest[*length..];
        }
        for &Change { hash, .. } in &self.batch {
            std::hint::black_box(shards[shard_of(hash)].find(hash, |_| true).map(|own| own.copies));
        }
        let mut rest = &self.batch_bytes[..];
        for Change { hash, key_length, length, copies } in self.batch.drain(..) {
            let bytes;
            (bytes, rest) = rest.split_at(length);
            let has_key = |entry: &Entry| *entry.key_and_row().0 == bytes[..key_length];
            let rehash = |entry: &Entry| seed.hash_one(entry.key_and_row().0);
            let new = || {
                self.entries += 1;
                Entry { key_length, ..Entry::default() }
            };
            let entry = shards[shard_of(hash)].entry(hash, has_key, rehash);
            let entry = entry.or_insert_with(new).into_mut();
            self.long_bytes -= entry.heap_size();
            entry.assign(bytes);
            self.long_bytes += entry.heap_size();
            entry.copies = if self.is_unique { copies } else { entry.copies + copies };
        }
        self.batch_bytes.clear();
    }

    pub fn pop(&mut self) -> Option<Entry> {
        self.apply_batch();
        while self.entries > 0 {
            if let Some(entry) = self.popped.next() {
                self.entries -= 1;
                self.long_bytes -= entry.heap_size();
                return Some(entry);
            }
            self.popped_shard = (self.popped_shard + 1) % SHARDS;
            self.popped = std::mem::take(&mut self.shards[self.popped_shard]).into_iter();
        }
        None
    }

    pub fn len(&self) -> usize {
        self.entries + self.batch.len()
    }

    /// About how many bytes of memory it uses.
    pub fn size(&self) -> usize {
        // A table is between half full and full.
        self.entries * size_of::<Entry>() * 3 / 2 + self.long_bytes + self.batch_bytes.len()
    }
}

/// The tables use the lowest bits and the highest.
fn shard_of(hash: u64) -> usize {
    (hash >> 40) as usize % SHARDS
}
