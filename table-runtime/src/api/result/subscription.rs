//! A view's table and then its changes, as a stream.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::task::{Context, Poll, Waker};

use futures_core::{FusedStream, Stream};
use table_core::{Change, ChangeKind};

use super::Status;
use super::backlog::Backlog;
use super::view::Shared;
use crate::Result;

/// The stream of [`View::subscribe`](super::View::subscribe).
#[must_use = "a stream does nothing until it is polled"]
pub struct Subscription<R> {
    shared: Arc<Shared<R>>,
    /// `None` after the last item.
    subscriber: Option<Arc<Subscriber<R>>>,
}

/// What a subscription shares with the view's writer. Both lock the table first.
pub(super) struct Subscriber<R>(Mutex<Standing<R>>);

pub(super) struct Standing<R> {
    /// `None` until the subscriber has been given the table.
    pub backlog: Option<Backlog<R>>,
    pub waker: Option<Waker>,
}

impl<R> Subscriber<R> {
    pub fn lock(&self) -> MutexGuard<'_, Standing<R>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A view's subscribers, of which some may have gone.
pub(super) struct Subscribers<R>(Mutex<Vec<Weak<Subscriber<R>>>>);

impl<R> Subscribers<R> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Weak<Subscriber<R>>>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|subscriber| subscriber.strong_count() > 0);
        all
    }

    pub fn current(&self) -> Vec<Arc<Subscriber<R>>> {
        self.lock().iter().filter_map(Weak::upgrade).collect()
    }

    pub fn wake_all(&self) {
        for subscriber in self.current() {
            let waker = subscriber.lock().waker.take();
            waker.into_iter().for_each(Waker::wake);
        }
    }
}

impl<R> Subscription<R> {
    pub(super) fn new(shared: Arc<Shared<R>>) -> Self {
        let subscriber = Arc::new(Subscriber(Mutex::new(Standing { backlog: None, waker: None })));
        shared.subscribers.lock().push(Arc::downgrade(&subscriber));
        Self { shared, subscriber: Some(subscriber) }
    }
}

impl<R: Clone + PartialEq> Stream for Subscription<R> {
    type Item = Result<Vec<Change<R>>>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        let Some(subscriber) = &this.subscriber else { return Poll::Ready(None) };
        // The query cannot write while this is held, so no edit or wake-up is missed.
        let contents = this.shared.read();
        let mut standing = subscriber.lock();
        if let Some(backlog) = &mut standing.backlog {
            let changes = backlog.take(&contents.rows);
            if !changes.is_empty() {
                return Poll::Ready(Some(Ok(changes)));
            }
        } else if contents.has_table() {
            standing.backlog = Some(Backlog::new());
            let rows = contents.iter().map(|row| Change::new(ChangeKind::Insert, row.clone()));
            return Poll::Ready(Some(Ok(rows.collect())));
        }
        let last = match &contents.status {
            Status::Starting | Status::Running => {
                standing.waker = Some(cx.waker().clone());
                return Poll::Pending;
            }
            Status::Finished => None,
            Status::Failed(error) => Some(Err(error.clone())),
        };
        drop(standing);
        this.subscriber = None;
        Poll::Ready(last)
    }
}

impl<R: Clone + PartialEq> FusedStream for Subscription<R> {
    fn is_terminated(&self) -> bool {
        self.subscriber.is_none()
    }
}

impl<R> std::fmt::Debug for Subscription<R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Subscription").finish_non_exhaustive()
    }
}
