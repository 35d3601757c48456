//! The output of a query that feeds another: its changes, and its watermarks among them.

use std::collections::VecDeque;

use table_core::{Change, ChangeKind, InputEvent, Ref};

use super::queue::{Queue, Queued};
use crate::Result;
use crate::api::plan::Plan;
use crate::checkpoint::Consumer;
use crate::execution::{Cause, OpenUpdates, Output, OutputOf};
use crate::flow::{Receiver, Signal, Watermark};

/// Its events are numbered from the start of the job.
pub(crate) struct Relay<P: Plan> {
    changes: Queue<P>,
    /// The watermarks among the changes, each with its number.
    watermarks: VecDeque<(u64, Watermark)>,
    /// The number of the last change, if that is a `-U`.
    last_retraction: Option<u64>,
    /// The numbers of the `-U`s that ended an update. They are given out as deletions, since the next
    /// query would wait for a `+U` that a filter has dropped.
    lone_retractions: VecDeque<u64>,
    pushed: u64,
    /// The events before this one can be taken without the half of an update.
    whole: u64,
    popped: u64,
    open_updates: OpenUpdates,
}

impl<P: Plan> Default for Relay<P> {
    fn default() -> Self {
        Self {
            changes: Queue::default(),
            watermarks: VecDeque::new(),
            last_retraction: None,
            lone_retractions: VecDeque::new(),
            pushed: 0,
            whole: 0,
            popped: 0,
            open_updates: OpenUpdates::default(),
        }
    }
}

impl<P: Plan> Receiver<OutputOf<P>> for Relay<P> {
    #[inline]
    fn row(&mut self, kind: ChangeKind, row: Ref<'_, OutputOf<P>>) -> Result<()> {
        self.changes.row(kind, row)?;
        self.last_retraction = (kind == ChangeKind::UpdateBefore).then_some(self.pushed);
        self.pushed += 1;
        Ok(())
    }

    #[inline]
    fn signal(&mut self, signal: Signal) -> Result<()> {
        if let Signal::Watermark(watermark) = signal
            && watermark != Watermark::END
        {
            self.watermarks.push_back((self.pushed, watermark));
            self.pushed += 1;
        }
        Ok(())
    }
}

impl<P: Plan> Output<OutputOf<P>> for Relay<P> {
    const CONSUMER: Consumer = Consumer::Query;

    #[inline]
    fn is_full(&self) -> bool {
        self.popped < self.whole
    }

    fn is_settled(&self) -> bool {
        self.popped == self.pushed && self.open_updates.are_whole()
    }

    #[inline]
    fn settle(&mut self, cause: Cause) {
        if self.open_updates.note(cause) {
            self.whole = self.pushed;
            self.lone_retractions.extend(self.last_retraction.take());
        }
    }
}

impl<P: Plan> Queued<P> for Relay<P> {
    /// A watermark is its [`Watermark::to_bits`].
    type Item = InputEvent<Change<P::Row>>;

    #[inline]
    fn pop(&mut self) -> Option<Result<Self::Item>> {
        let number = self.is_full().then_some(self.popped)?;
        self.popped += 1;
        if let Some((_, watermark)) = self.watermarks.pop_front_if(|(at, _)| *at == number) {
            return Some(Ok(InputEvent::Watermark(watermark.to_bits())));
        }
        let is_lone = self.lone_retractions.pop_front_if(|at| *at == number).is_some();
        Some(self.changes.pop()?.map(|Change { kind, row }| {
            InputEvent::Row(Change::new(if is_lone { ChangeKind::Delete } else { kind }, row))
        }))
    }
}
