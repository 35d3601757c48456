//! The last row of each key that an output has been given since the last checkpoint.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// It allocates only to grow, since every change of the output comes here.
#[derive(Default)]
pub struct Pending {
    entries: Vec<Entry>,
    positions: HashTable<usize>,
    /// Each entry's key, and then room for its row.
    bytes: Vec<u8>,
    seed: RandomState,
}

#[derive(Clone, Copy)]
struct Entry {
    hash: u64,
    start: usize,
    key_length: usize,
    row_length: usize,
    room: usize,
    copies: i64,
}

impl Pending {
    /// Sets the row of a key, and lends the number that goes with it, which starts at 0.
    #[inline]
    pub fn set(&mut self, key: &[u8], row: &[u8]) -> &mut i64 {
        let Self { entries, positions, bytes, seed } = self;
        let hash = seed.hash_one(key);
        let has_key = |&at: &usize| bytes[entries[at].start..][..entries[at].key_length] == *key;
        let position =
            *positions.entry(hash, has_key, |&at| entries[at].hash).or_insert(entries.len()).get();
        let is_new = position == entries.len();
        if is_new {
            entries.push(Entry {
                hash,
                start: 0,
                key_length: key.len(),
                row_length: 0,
                room: 0,
                copies: 0,
            });
        }
        let entry = &mut entries[position];
        if is_new || row.len() > entry.room {
            (entry.start, entry.room) = (bytes.len(), row.len().max(entry.room * 2));
            bytes.extend_from_slice(key);
            bytes.resize(bytes.len() + entry.room, 0);
        }
        entry.row_length = row.len();
        bytes[entry.start + key.len()..][..row.len()].copy_from_slice(row);
        &mut entry.copies
    }

    /// Takes out a key, its row and its number.
    pub fn pop(&mut self) -> Option<(&[u8], &[u8], i64)> {
        let Some(entry) = self.entries.pop() else {
            self.bytes.clear();
            return None;
        };
        if let Ok(found) = self.positions.find_entry(entry.hash, |&at| at == self.entries.len()) {
            found.remove();
        }
        let (key, rest) = self.bytes[entry.start..].split_at(entry.key_length);
        Some((key, &rest[..entry.row_length], entry.copies))
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// About how many bytes of memory it uses.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.entries.len() * (size_of::<Entry>() + size_of::<usize>())
    }
}
