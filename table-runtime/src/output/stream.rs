//! The outputs that are streams of owned rows.

use std::collections::VecDeque;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_core::Stream;
use table_core::{Change, ChangeKind, Ref};

use super::Output;
use crate::driver::{OutputOf, Progress, Running};
use crate::flow::Receiver;
use crate::graph::Sink;
use crate::plan::Plan;
use crate::{Error, Result, Summary};

/// The changes that the last input row caused. No more input is read until they are taken.
pub(crate) struct Queue<P: Plan> {
    pub changes: VecDeque<Change<P::Row>>,
}

impl<P: Plan> Default for Queue<P> {
    fn default() -> Self {
        Self { changes: VecDeque::new() }
    }
}

impl<P: Plan> Receiver<OutputOf<P>> for Queue<P> {
    #[inline]
    fn row(&mut self, kind: ChangeKind, row: Ref<'_, OutputOf<P>>) -> Result<()> {
        self.changes.push_back(Change::new(kind, P::own_row(row)?));
        Ok(())
    }
}

impl<P: Plan> Sink for Queue<P> {}

impl<P: Plan> Output<OutputOf<P>> for Queue<P> {
    #[inline]
    fn is_full(&self) -> bool {
        !self.changes.is_empty()
    }
}

/// The stream of [`Query::changelog`](crate::Query::changelog). An error is its last item.
///
/// It reads its inputs only as far as the next change needs. Dropping it stops the query.
#[must_use = "a stream does nothing until it is polled"]
pub struct Changelog<P: Plan> {
    running: Running<P, Queue<P>>,
    ending: Option<Ending>,
}

/// How the query ended. The changes that came before are given out first.
enum Ending {
    Failed(Error),
    Finished,
}

impl<P: Plan> Changelog<P> {
    pub(crate) fn new(plan: Result<P>) -> Self {
        Self { running: Running::new(plan, Queue::default()), ending: None }
    }

    /// What the query has done so far, such as how many rows were late.
    pub fn summary(&self) -> Summary {
        self.running.summary()
    }

    fn pop(&mut self) -> Option<Change<P::Row>> {
        self.running.output()?.changes.pop_front()
    }
}

/// Nothing in a query is pinned in place: an input stream is pinned in a box of its own.
impl<P: Plan> Unpin for Changelog<P> {}

impl<P: Plan> Stream for Changelog<P> {
    type Item = Result<Change<P::Row>>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        loop {
            if let Some(change) = self.pop() {
                return Poll::Ready(Some(Ok(change)));
            }
            if self.ending.is_some() {
                return Poll::Ready(match self.ending.replace(Ending::Finished) {
                    Some(Ending::Failed(error)) => Some(Err(error)),
                    _ => None,
                });
            }
            self.ending = match self.running.poll_progress(cx) {
                Poll::Ready(Ok(Progress::OutputIsFull)) => None,
                Poll::Ready(Ok(Progress::Finished)) => Some(Ending::Finished),
                Poll::Ready(Err(error)) => Some(Ending::Failed(error)),
                Poll::Pending => return self.pop().map_or(Poll::Pending, |c| Some(Ok(c)).into()),
            };
        }
    }
}

/// The stream of [`Query::rows`](crate::Query::rows). An error is its last item.
///
/// It reads its inputs only as far as the next row needs. Dropping it stops the query.
#[must_use = "a stream does nothing until it is polled"]
pub struct Rows<P: Plan>(Changelog<P>);

impl<P: Plan> Rows<P> {
    pub(crate) fn new(insertions: Changelog<P>) -> Self {
        Self(insertions)
    }

    /// What the query has done so far, such as how many rows were late.
    pub fn summary(&self) -> Summary {
        self.0.summary()
    }
}

impl<P: Plan> Stream for Rows<P> {
    type Item = Result<P::Row>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        Pin::new(&mut self.0).poll_next(cx).map_ok(|change| change.row)
    }
}

impl<P: Plan> std::fmt::Debug for Changelog<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Changelog").finish_non_exhaustive()
    }
}

impl<P: Plan> std::fmt::Debug for Rows<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rows").finish_non_exhaustive()
    }
}
