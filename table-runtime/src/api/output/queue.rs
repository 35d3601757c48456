//! Changes that wait to be taken, and the polling of a query for them.

use std::collections::VecDeque;
use std::task::{Context, Poll};

use table_core::{Change, ChangeKind, Ref};

use crate::api::plan::Plan;
use crate::execution::Output;
use crate::execution::{OutputOf, Progress, Running};
use crate::flow::Receiver;
use crate::io::sink::{Guarantee, Sink};
use crate::{Error, Result, Summary};

/// An output whose changes a stream takes one by one.
pub(crate) trait Queued<P: Plan>: Output<OutputOf<P>> + Default {
    type Item;

    fn pop(&mut self) -> Option<Self::Item>;
}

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

impl<P: Plan> Sink for Queue<P> {
    fn guarantee(&self) -> Guarantee {
        Guarantee::Unknown
    }
}

impl<P: Plan> Output<OutputOf<P>> for Queue<P> {
    fn sink(&mut self) -> Option<&mut dyn Sink> {
        Some(self)
    }

    #[inline]
    fn is_full(&self) -> bool {
        !self.changes.is_empty()
    }
}

impl<P: Plan> Queued<P> for Queue<P> {
    type Item = Change<P::Row>;

    #[inline]
    fn pop(&mut self) -> Option<Change<P::Row>> {
        self.changes.pop_front()
    }
}

/// Runs a query only as far as its next change needs.
pub(crate) struct Drain<P: Plan, Q: Queued<P>> {
    pub running: Running<P, Q>,
    ending: Option<Ending>,
}

/// How the query ended. The changes that came before are given out first.
enum Ending {
    Failed(Error),
    Finished,
}

/// Nothing in a query is pinned in place: an input stream is pinned in a box of its own.
impl<P: Plan, Q: Queued<P>> Unpin for Drain<P, Q> {}

impl<P: Plan, Q: Queued<P>> Drain<P, Q> {
    pub fn new(plan: Result<P>) -> Self {
        Self { running: Running::new(plan, Q::default()), ending: None }
    }

    pub fn summary(&self) -> Summary {
        self.running.summary()
    }

    #[inline]
    fn pop(&mut self) -> Option<Q::Item> {
        self.running.output()?.pop()
    }

    #[inline]
    pub fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Q::Item>>> {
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
