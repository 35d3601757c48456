//! Indexes a large [`Groups`](super::Groups) at a restore, where each insertion misses the cache.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{Builder, JoinHandle};

use hashbrown::HashTable;

use super::groups::index;

/// Fewer entries are not worth a thread.
const LEAST_ENTRIES: usize = 1 << 16;
const HASHES_IN_A_BATCH: usize = 1 << 13;
const WAITING_BATCHES: usize = 64;
const LOOKAHEAD: usize = 64;

/// Builds the table of positions on another thread, while the entries are still being decoded.
pub struct Indexer {
    batch: Vec<u64>,
    batches: SyncSender<Vec<u64>>,
    thread: JoinHandle<HashTable<usize>>,
}

impl Indexer {
    /// For at most this many entries. `None` if they are few, or if no thread can be started.
    pub fn start(entries: usize) -> Option<Self> {
        if entries < LEAST_ENTRIES {
            return None;
        }
        let (batches, received) = sync_channel(WAITING_BATCHES);
        let build = move || build_table(&received, entries);
        let thread = Builder::new().name("typed-table-index".to_owned()).spawn(build).ok()?;
        Some(Self { batch: Vec::with_capacity(HASHES_IN_A_BATCH), batches, thread })
    }

    /// Takes the hash of the next entry.
    #[inline]
    pub fn push(&mut self, hash: u64) {
        self.batch.push(hash);
        if self.batch.len() == HASHES_IN_A_BATCH {
            self.send();
        }
    }

    fn send(&mut self) {
        let batch = std::mem::replace(&mut self.batch, Vec::with_capacity(HASHES_IN_A_BATCH));
        // If the thread has ended, the table lacks these entries, and its length tells so.
        let _ = self.batches.send(batch);
    }

    /// The table, which has fewer entries than were pushed if those were more than announced.
    pub fn finish(mut self) -> HashTable<usize> {
        self.send();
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
