//! Where the thread that follows a log meets the readers of its tables.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use table_runtime::flow::lock;
use table_runtime::{Error, Result};

use super::progress::Progress;
use super::queue::Queue;
use super::{Bookmark, Capture, Change, Position};
use crate::database::{Attempt, Failure};

/// How far the thread gets ahead of the job, by [`Change::weight`].
const MOST_QUEUED: usize = 4096;

pub struct Hub {
    /// That of the first table. The others have the same server and publication.
    pub first: Arc<Capture>,
    pub has_checkpoints: bool,
    state: Mutex<State>,
    /// The job has taken a batch or has ended, or the thread has ended.
    has_changed: Condvar,
}

/// The next changes of all tables. The order among the tables does not matter, since nobody sees a part of a batch.
#[derive(Default)]
pub struct Batch {
    pub changes: Vec<Queue>,
    pub weight: usize,
    /// `None` if it ends within a transaction.
    pub end: Option<Position>,
}

#[derive(Default)]
pub struct State {
    /// Each table with its progress in the checkpoint, until the thread starts.
    pub tables: Vec<(Arc<Capture>, Progress)>,
    pub thread: Thread,
    /// Up to where the job has had all changes.
    pub bookmark: Option<Bookmark>,
    /// Up to where no run of the job needs the log any more.
    pub confirmed: Position,
    pub is_closed: bool,
    /// Whether the thread has found the log to have nothing more. A server that cannot be reached is no silence.
    pub is_quiet: bool,
    queued: Option<Batch>,
    /// Of the batch under way: the changes that no reader has taken yet, and how many readers have not finished theirs.
    current: Batch,
    unfinished: usize,
    is_mid_transaction: bool,
    failure: Option<Error>,
    waker: Option<Waker>,
}

#[derive(Default, Clone, Copy, PartialEq)]
pub enum Thread {
    #[default]
    Unstarted,
    Running,
    Ended,
}

impl Batch {
    pub fn push(&mut self, table: usize, change: Change) {
        self.changes.resize_with(self.changes.len().max(table + 1), Queue::default);
        self.weight += change.weight();
        self.changes[table].push(change);
        self.end = None;
    }

    fn append(&mut self, other: Self) {
        self.changes.resize_with(self.changes.len().max(other.changes.len()), Queue::default);
        self.changes.iter_mut().zip(other.changes).for_each(|(own, other)| own.append(other));
        (self.weight, self.end) = (self.weight + other.weight, other.end);
    }
}

impl State {
    pub fn is_settled(&self) -> bool {
        self.unfinished == 0 && !self.is_mid_transaction
    }
}

impl Hub {
    pub fn new(first: Arc<Capture>, has_checkpoints: bool) -> Self {
        Self { first, has_checkpoints, state: Mutex::default(), has_changed: Condvar::new() }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// For the thread. Leaves the batch as it is if the job has no room for it in time, and returns whether it had.
    pub fn give(&self, batch: &mut Batch, timeout: Duration) -> Attempt<bool> {
        // A batch that ends with a commit stays so, or a busy job might never see one.
        let has_room = |queued: &Batch| {
            queued.weight < MOST_QUEUED && (queued.end.is_none() || batch.end.is_some())
        };
        let must_wait =
            |state: &mut State| !state.is_closed && !state.queued.as_ref().is_none_or(has_room);
        let (mut state, wait) = self
            .has_changed
            .wait_timeout_while(self.state(), timeout, must_wait)
            .unwrap_or_else(PoisonError::into_inner);
        if state.is_closed {
            return Err(Failure::Abandoned);
        } else if wait.timed_out() {
            return Ok(false);
        }
        match &mut state.queued {
            Some(queued) => queued.append(std::mem::take(batch)),
            none => *none = Some(std::mem::take(batch)),
        }
        wake(state);
        Ok(true)
    }

    pub fn note_quiet(&self, is_quiet: bool) {
        let mut state = self.state();
        if std::mem::replace(&mut state.is_quiet, is_quiet) != is_quiet {
            wake(state);
        }
    }

    /// For the thread, as its last.
    pub fn end(&self, failure: Option<Error>) {
        let mut state = self.state();
        (state.thread, state.failure) = (Thread::Ended, failure);
        self.has_changed.notify_all();
        wake(state);
    }

    /// A table's changes in the batch under way, or else in the next. Its reader then calls [`Hub::finish`].
    pub fn poll_changes(&self, table: usize, cx: &mut Context<'_>) -> Poll<Result<Queue>> {
        let mut state = self.state();
        if state.unfinished == 0 {
            let Some(batch) = state.queued.take() else {
                state.waker = Some(cx.waker().clone());
                return state
                    .failure
                    .clone()
                    .map_or(Poll::Pending, |error| Poll::Ready(Err(error)));
            };
            self.has_changed.notify_all();
            let others = batch
                .changes
                .iter()
                .enumerate()
                .filter(|(at, own)| *at != table && !own.is_empty())
                .count();
            (state.current, state.unfinished) = (batch, others + 1);
            // They may have found nothing a moment ago.
            if others > 0 {
                cx.waker().wake_by_ref();
            }
            return Poll::Ready(Ok(state
                .current
                .changes
                .get_mut(table)
                .map(std::mem::take)
                .unwrap_or_default()));
        }
        match state.current.changes.get_mut(table).filter(|own| !own.is_empty()) {
            Some(own) => Poll::Ready(Ok(std::mem::take(own))),
            // The reader that finishes the batch asks for the next, and wakes the job if that has more for this one.
            None => Poll::Pending,
        }
    }

    pub fn finish(&self) {
        let state = &mut *self.state();
        state.unfinished -= 1;
        if state.unfinished == 0 {
            state.is_mid_transaction = state.current.end.is_none();
            if let Some((bookmark, end)) = state.bookmark.as_mut().zip(state.current.end) {
                bookmark.position = end;
                state.confirmed = if self.has_checkpoints { state.confirmed } else { end };
            }
        }
    }

    /// Ends the thread, and waits this long for its last words to the server.
    pub fn close(&self, timeout: Duration) {
        let mut state = self.state();
        if !std::mem::replace(&mut state.is_closed, true) {
            self.has_changed.notify_all();
            drop(
                self.has_changed
                    .wait_timeout_while(state, timeout, |state| state.thread == Thread::Running),
            );
        }
    }
}

fn wake(mut state: MutexGuard<'_, State>) {
    let waker = state.waker.take();
    drop(state);
    waker.into_iter().for_each(Waker::wake);
}
