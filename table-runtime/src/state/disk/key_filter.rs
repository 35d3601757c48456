//! A Bloom filter of all keys that the engine has been given.
//!
//! Most lookups that miss the cache are of new keys. The engine would ask its memtables and a filter of each table
//! for those, and this asks one word. It has a fixed size, so with very many keys it only saves less.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::quality::RandomState;

pub struct KeyFilter {
    words: Vec<AtomicU64>,
    seed: RandomState,
}

impl KeyFilter {
    pub fn new(bytes: usize) -> Self {
        Self {
            words: (0..bytes.div_ceil(8)).map(|_| AtomicU64::new(0)).collect(),
            seed: RandomState::default(),
        }
    }

    /// The key's word, and its three bits there.
    fn place(&self, key: &[u8]) -> (&AtomicU64, u64) {
        let hash = self.seed.hash_one(key);
        let bits = 1 << (hash & 63) | 1 << (hash >> 6 & 63) | 1 << (hash >> 12 & 63);
        (&self.words[(((hash >> 32) * self.words.len() as u64) >> 32) as usize], bits)
    }

    pub fn insert(&self, key: &[u8]) {
        let (word, bits) = self.place(key);
        word.fetch_or(bits, Relaxed);
    }

    /// A key is written and read by one thread, so no order among threads is needed.
    pub fn may_contain(&self, key: &[u8]) -> bool {
        let (word, bits) = self.place(key);
        word.load(Relaxed) & bits == bits
    }
}
