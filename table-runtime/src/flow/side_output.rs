//! The streams through which the user gets late rows, failed rows and damaged records.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use futures_channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use futures_core::Stream;

use super::lock;

/// A stream of the rows or records that a query has set aside. It ends when the query does.
///
/// It never holds the query up, so items that are not taken stay in memory until it is dropped.
#[derive(Debug)]
#[must_use = "what a query sets aside is kept only for as long as this stream is"]
pub struct SideOutput<T>(UnboundedReceiver<T>);

impl<T> SideOutput<T> {
    /// Takes the items that have come so far, and does not wait for more. It needs no executor.
    pub fn try_iter(&mut self) -> impl Iterator<Item = T> {
        std::iter::from_fn(|| self.0.try_recv().ok())
    }

    pub(crate) fn of(origins: &[Readers<T>]) -> Self {
        let (sender, receiver) = mpsc::unbounded();
        origins.iter().for_each(|readers| lock(&readers.0).push(sender.clone()));
        Self(receiver)
    }
}

impl<T> Stream for SideOutput<T> {
    type Item = T;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<T>> {
        Pin::new(&mut self.0).poll_next(cx)
    }
}

/// The side outputs that want the items of one job or source.
#[derive(Clone)]
pub(crate) struct Readers<T>(Arc<Mutex<Vec<UnboundedSender<T>>>>);

impl<T> Default for Readers<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Readers<T> {
    pub fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    /// Makes an item for each reader, and forgets those that have been dropped.
    pub fn send(&self, item: impl Fn() -> T) {
        lock(&self.0).retain(|reader| reader.unbounded_send(item()).is_ok());
    }

    /// Ends the readers' streams.
    pub fn close(&self) {
        lock(&self.0).clear();
    }
}
