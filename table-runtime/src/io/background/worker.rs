//! A thread that reads ahead.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use futures_channel::mpsc;
use futures_core::Stream;
use tracing::dispatcher::{self, Dispatch};
use tracing::subscriber::NoSubscriber;

use crate::{Error, ErrorKind, Result};

/// A thread that waits notices within this time that its job is gone.
const ATTENTION: Duration = Duration::from_millis(100);

type Work<T> = Box<dyn FnOnce(&mut Handover<T>) -> Result<()> + Send>;

/// The items that a function gives on a thread of its own, which starts when the first is asked for.
pub struct Worker<T> {
    unstarted: Option<(Work<T>, Handover<T>)>,
    /// `Ok(None)` says that the function has returned, and has not panicked.
    items: mpsc::Receiver<Result<Option<T>>>,
}

/// The thread's end of a [`Worker`].
pub struct Handover<T>(mpsc::Sender<Result<Option<T>>>);

/// Starts the thread of a source. Its warnings go where the job's go, even if that subscriber is not the global one.
pub fn spawn_source(work: impl FnOnce() + Send + 'static) -> Result<()> {
    let log =
        Some(dispatcher::get_default(Dispatch::clone)).filter(|log| !log.is::<NoSubscriber>());
    let run = move || {
        let _log = log.as_ref().map(dispatcher::set_default);
        work();
    };
    let thread = std::thread::Builder::new().name("typed-table-source".to_owned());
    thread.spawn(run).map(drop).map_err(|error| Error::io("start a thread", error))
}

impl<T: Send + 'static> Worker<T> {
    /// The thread gets about `capacity` items ahead.
    pub fn new(
        capacity: usize,
        work: impl FnOnce(&mut Handover<T>) -> Result<()> + Send + 'static,
    ) -> Self {
        let (sender, items) = mpsc::channel(capacity);
        Self { unstarted: Some((Box::new(work), Handover(sender))), items }
    }

    /// The two ends, for items that a thread which already runs will give.
    pub fn channel(capacity: usize) -> (Handover<T>, Self) {
        let (sender, items) = mpsc::channel(capacity);
        (Handover(sender), Self { unstarted: None, items })
    }

    /// `None` at the end. It is not called again after that, or after an error.
    pub fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<T>>> {
        if let Some((work, mut handover)) = self.unstarted.take() {
            spawn_source(move || {
                let outcome = work(&mut handover);
                handover.send(outcome.map(|()| None));
            })?;
        }
        let panicked =
            || Err(Error::new(ErrorKind::Input, "the thread that reads this table has panicked"));
        Poll::Ready(ready!(Pin::new(&mut self.items).poll_next(cx)).unwrap_or_else(panicked))
    }
}

impl<T> Handover<T> {
    /// Waits until there is room for the item. Returns [`Handover::is_wanted`].
    #[must_use]
    pub fn give(&mut self, item: T) -> bool {
        self.send(Ok(Some(item)))
    }

    /// Ends the items with an error.
    pub fn fail(&mut self, error: Error) {
        self.send(Err(error));
    }

    /// Whether the job is still there.
    pub fn is_wanted(&self) -> bool {
        !self.0.is_closed()
    }

    /// Sleeps, unless the job goes. Returns [`Handover::is_wanted`].
    #[must_use]
    pub fn pause(&self, length: Duration) -> bool {
        let start = Instant::now();
        while self.is_wanted() && start.elapsed() < length {
            std::thread::sleep(length.saturating_sub(start.elapsed()).min(ATTENTION));
        }
        self.is_wanted()
    }

    fn send(&mut self, message: Result<Option<T>>) -> bool {
        pollster::block_on(poll_fn(|cx| self.0.poll_ready(cx)))
            .and_then(|()| self.0.start_send(message))
            .is_ok()
    }
}
