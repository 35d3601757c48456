//! Changes that wait to be taken, and the polling of a query for them.

use std::collections::VecDeque;
use std::task::{Context, Poll};

use table_core::{Change, ChangeKind, Lend, Ref};

use crate::api::plan::Plan;
use crate::execution::{Output, OutputOf, Progress, Running};
use crate::flow::Receiver;
use crate::flow::spill::Spill;
use crate::io::sink::{Guarantee, Sink};
use crate::{Result, Summary};

/// An output whose changes a stream takes one by one.
pub(crate) trait Queued<P: Plan>: Output<OutputOf<P>> + Default {
    type Item;

    /// The error is that of reading spilled changes back.
    fn pop(&mut self) -> Option<Result<Self::Item>>;
}

/// The changes that the last input row caused. No more input is read until they are taken.
pub(crate) struct Queue<P: Plan> {
    changes: VecDeque<Change<P::Row>>,
    /// The changes after those, if there were too many.
    spilled: Spill,
    consumer: Consumer,
}

impl<P: Plan> Default for Queue<P> {
    fn default() -> Self {
        Self { changes: VecDeque::new(), spilled: Spill::default(), consumer: Consumer }
    }
}

impl<P: Plan> Receiver<OutputOf<P>> for Queue<P> {
    #[inline]
    fn row(&mut self, kind: ChangeKind, row: Ref<'_, OutputOf<P>>) -> Result<()> {
        // A row that does not fit its struct fails the job at once, even if it is spilled.
        let change = Change::new(kind, P::own_row(row)?);
        if !self.spilled.takes::<OutputOf<P>>(self.changes.len(), kind, row)? {
            self.changes.push_back(change);
        }
        Ok(())
    }
}

/// Whoever polls a stream, as the job's sink.
pub(super) struct Consumer;

impl Sink for Consumer {
    fn guarantee(&self) -> Guarantee {
        Guarantee::Unknown
    }
}

impl<P: Plan> Output<OutputOf<P>> for Queue<P> {
    fn sink(&mut self) -> Option<&mut dyn Sink> {
        Some(&mut self.consumer)
    }

    #[inline]
    fn is_full(&self) -> bool {
        !self.changes.is_empty() || !self.spilled.is_empty()
    }
}

impl<P: Plan> Queued<P> for Queue<P> {
    type Item = Change<P::Row>;

    #[inline]
    fn pop(&mut self) -> Option<Result<Change<P::Row>>> {
        match self.changes.pop_front() {
            Some(change) => Some(Ok(change)),
            None if self.spilled.is_empty() => None,
            None => pop_spilled::<P>(&mut self.spilled).transpose(),
        }
    }
}

#[cold]
fn pop_spilled<P: Plan>(spilled: &mut Spill) -> Result<Option<Change<P::Row>>> {
    let Some((kind, row)) = spilled.pop::<(ChangeKind, OutputOf<P>)>()? else { return Ok(None) };
    Ok(Some(Change::new(kind, P::own_row(row.lend())?)))
}

/// Runs a query only as far as its next change needs.
pub(crate) struct Drain<P: Plan, Q: Queued<P>> {
    pub running: Running<P, Q>,
    /// How the query has ended. The changes that came before are given out first.
    ending: Option<Result<()>>,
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
    fn pop(&mut self) -> Option<Result<Q::Item>> {
        let output = self.running.output()?;
        let item = output.pop()?;
        // Changes are lost, so this is the last item, and no checkpoint may follow.
        if item.is_err() {
            *output = Q::default();
            self.ending = Some(Ok(()));
            self.running.stop();
        }
        Some(item)
    }

    #[inline]
    pub fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Q::Item>>> {
        loop {
            if let Some(item) = self.pop() {
                return Poll::Ready(Some(item));
            }
            if let Some(ending) = &mut self.ending {
                return Poll::Ready(std::mem::replace(ending, Ok(())).err().map(Err));
            }
            self.ending = match self.running.poll_progress(cx) {
                Poll::Ready(Ok(Progress::OutputIsFull)) => None,
                Poll::Ready(Ok(Progress::Finished)) => Some(Ok(())),
                Poll::Ready(Err(error)) => Some(Err(error)),
                Poll::Pending => return self.pop().map_or(Poll::Pending, |item| Some(item).into()),
            };
        }
    }
}
