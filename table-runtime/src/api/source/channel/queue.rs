//! The sends that a job has not yet read.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};

use futures_channel::oneshot;

use crate::flow::lock;
use crate::{Error, ErrorKind, Result};

/// Tells a sender that its rows are safe. Dropping it fails the send.
pub type Receipt = oneshot::Sender<()>;

/// The rows of one send.
pub struct Batch<T> {
    pub rows: std::vec::IntoIter<T>,
    pub receipt: Receipt,
}

pub struct Queue<T>(Mutex<Contents<T>>);

struct Contents<T> {
    /// By their tickets, so that any of them can be taken back.
    batches: BTreeMap<u64, Batch<T>>,
    last_ticket: u64,
    job: Option<Waker>,
    is_closed: bool,
}

/// Takes its batch back when it is dropped, or abandoned sends would pile up before a slow job.
struct Ticket<'a, T> {
    queue: &'a Queue<T>,
    number: u64,
}

impl<T> Queue<T> {
    pub fn new() -> Self {
        let batches = BTreeMap::new();
        Self(Mutex::new(Contents { batches, last_ticket: 0, job: None, is_closed: false }))
    }

    pub async fn send(&self, rows: Vec<T>) -> Result<()> {
        let (receipt, covered) = oneshot::channel();
        let _ticket = self.add(Batch { rows: rows.into_iter(), receipt });
        covered.await.map_err(|_| {
            Error::new(ErrorKind::Stopped, "the job has ended before a checkpoint covered the rows")
        })
    }

    /// A closed queue drops the batch.
    fn add(&self, batch: Batch<T>) -> Option<Ticket<'_, T>> {
        let mut contents = Some(lock(&self.0)).filter(|contents| !contents.is_closed)?;
        contents.last_ticket += 1;
        let (number, job) = (contents.last_ticket, contents.job.take());
        contents.batches.insert(number, batch);
        drop(contents);
        job.into_iter().for_each(Waker::wake);
        Some(Ticket { queue: self, number })
    }

    pub fn poll_take(&self, cx: &Context<'_>) -> Poll<Batch<T>> {
        let mut contents = lock(&self.0);
        let Some((_, batch)) = contents.batches.pop_first() else {
            contents.job = Some(cx.waker().clone());
            return Poll::Pending;
        };
        Poll::Ready(batch)
    }

    /// Fails the sends that wait here, and all later ones.
    pub fn close(&self) {
        let mut contents = lock(&self.0);
        (contents.is_closed, contents.job) = (true, None);
        let unread = std::mem::take(&mut contents.batches);
        // Dropping them runs the user's destructors and wakers.
        drop(contents);
        drop(unread);
    }
}

impl<T> Drop for Ticket<'_, T> {
    fn drop(&mut self) {
        let unread = lock(&self.queue.0).batches.remove(&self.number);
        drop(unread);
    }
}
