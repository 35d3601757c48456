//! The calls that wait for a view to change.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::Waker;

#[derive(Default)]
pub(super) struct Readers {
    wakers: Mutex<BTreeMap<u64, Waker>>,
    next_number: AtomicU64,
}

/// Takes its waker back when it is dropped, or a quiet view would hold every task that gave up on it.
pub(super) struct Reader<'a> {
    readers: &'a Readers,
    number: u64,
}

impl Readers {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<u64, Waker>> {
        self.wakers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn join(&self) -> Reader<'_> {
        Reader { readers: self, number: self.next_number.fetch_add(1, Relaxed) }
    }

    pub fn wake_all(&self) {
        let wakers = std::mem::take(&mut *self.lock());
        wakers.into_values().for_each(Waker::wake);
    }
}

impl Reader<'_> {
    pub fn wait(&self, waker: &Waker) {
        let earlier = self.readers.lock().insert(self.number, waker.clone());
        // Dropping a waker can drop a task, and so another reader.
        drop(earlier);
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        let waker = self.readers.lock().remove(&self.number);
        drop(waker);
    }
}
