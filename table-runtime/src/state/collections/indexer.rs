//! Indexes a large [`Groups`](super::Groups) at a restore, where each insertion misses the cache.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{Builder, JoinHandle};

use hashbrown::HashTable;

use super::groups::index;

/// Fewer entries are not worth a thread.
const LEAST_ENTRIES: usize = 1 << 16;
const WAITING_BATCHES: usize = 128;
const LOOKAHEAD: usize = 64;

/// Builds the table of positions on another thread, while the entries are still being decoded.
pub struct Indexer {
    hashes: usize,
    batches: SyncSender<Vec<u64>>,
    thread: JoinHandle<HashTable<usize>>,
}

impl Indexer {
    /// The entries of so many hashes are still in the cache.
    pub const BATCH: usize = 1 << 12;

    /// For at most this many entries. `None` if they are few, or if no thread can be started.
    pub fn start(entries: usize) -> Option<Self> {
        if entries < LEAST_ENTRIES {
            return None;
        }
        let (batches, received) = sync_channel(WAITING_BATCHES);
        let build = move || build_table(&received, entries);
        let thread = Builder::new().name("typed-table-index".to_owned()).spawn(build).ok()?;
        Some(Self { hashes: 0, batches, thread })
    }

    /// How many hashes it has been given.
    #[inline]
    pub fn len(&self) -> usize {
        self.hashes
    }

    /// Takes the hashes of the next entries.
    pub fn add(&mut self, batch: Vec<u64>) {
        self.hashes += batch.len();
        // If the thread has ended, the table lacks these entries, and its length tells so.
        let _ = self.batches.send(batch);
    }

    /// The table, which has fewer entries than were added if those were more than announced.
    pub fn finish(self) -> HashTable<usize> {
        drop(self.batches);
        self.thread.join().unwrap_or_default()
    }
}

fn build_table(batches: &Receiver<Vec<u64>>, entries: usize) -> HashTable<usize> {
    let mut positions = HashTable::with_capacity(entries);
    for batch in batches {
        let room = entries - positions.len();
        for hashes in batch[..room.min(batch.len())].chunks(LOOKAHEAD) {
            // Lookups can wait for memory all at once, whereas each insertion waits for the one before.
            for &hash in hashes {
                std::hint::black_box(positions.find(hash, |_| false));
            }
            for &hash in hashes {
                let position = positions.len();
                index(&mut positions, hash, position);
            }
        }
    }
    positions
}
