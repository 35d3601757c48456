//! What a reader of files shares with the thread that reads ahead of it, and with its workers.

use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, PoisonError};

const MOST_SPARE_CHUNKS: usize = 16;

#[derive(Default)]
pub struct ReadAhead {
    /// How far the thread has got in all the files.
    pub bytes_read: AtomicU64,
    pub total_bytes: AtomicU64,
    /// Chunks that have been decoded. Using them again spares their pages being faulted in.
    spare: Mutex<Vec<Vec<u8>>>,
}

impl ReadAhead {
    pub fn put_spare(&self, chunk: Vec<u8>) {
        let mut spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        if spare.len() < MOST_SPARE_CHUNKS && chunk.capacity() > 0 {
            spare.push(chunk);
        }
    }

    pub fn take_spare(&self) -> Vec<u8> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default()
    }
}
