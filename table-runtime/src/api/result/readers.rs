//! The calls and the subscriptions that follow a view.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use super::Status;
use super::backlog::Backlog;
use super::view::{Contents, Shared};
use crate::Result;
use crate::flow::lock;

/// Whoever locks both this and the view's table locks the table first.
pub(super) struct Readers<R> {
    pub places: Mutex<BTreeMap<u64, Place<R>>>,
    next_number: AtomicU64,
}

/// What a [`Reader`] shares with the view's writer.
pub(super) struct Place<R> {
    waker: Option<Waker>,
    /// `None` unless the reader is a subscription that has been given the table.
    pub backlog: Option<Backlog<R>>,
}

/// Gives up its place when it is dropped, or a quiet view would hold every task that gave up on it.
pub(super) struct Reader<R> {
    pub view: Arc<Shared<R>>,
    number: u64,
}

impl<R> Readers<R> {
    pub fn new() -> Self {
        Self { places: Mutex::default(), next_number: AtomicU64::new(0) }
    }

    pub fn wake_all(&self) {
        let wakers: Vec<_> =
            lock(&self.places).values_mut().filter_map(|own| own.waker.take()).collect();
        wakers.into_iter().for_each(Waker::wake);
    }
}

impl<R> Reader<R> {
    pub fn new(view: Arc<Shared<R>>) -> Self {
        Self { number: view.readers.next_number.fetch_add(1, Relaxed), view }
    }

    /// What `change` returns is dropped outside the lock, since that can drop another reader.
    pub fn with_place<T>(&self, change: impl FnOnce(&mut Place<R>) -> T) -> T {
        let mut places = lock(&self.view.readers.places);
        change(places.entry(self.number).or_insert(Place { waker: None, backlog: None }))
    }

    /// Is ready with the query's outcome if the table is final, and else waits for the next write. The
    /// query cannot write while `contents` is borrowed, so no wake-up is missed.
    pub fn poll_end(&self, contents: &Contents<R>, waker: &Waker) -> Poll<Result<()>> {
        match &contents.status {
            Status::Finished => Poll::Ready(Ok(())),
            Status::Failed(error) => Poll::Ready(Err(error.clone())),
            Status::Starting | Status::Running => {
                self.with_place(|place| place.waker.replace(waker.clone()));
                Poll::Pending
            }
        }
    }
}

impl<R> Drop for Reader<R> {
    fn drop(&mut self) {
        // It outlives the lock, since dropping a waker can drop a task, and so another reader.
        let _place = lock(&self.view.readers.places).remove(&self.number);
    }
}
