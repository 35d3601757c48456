//! The output of a query that feeds another: its changes, and its watermarks among them.

use std::collections::VecDeque;

use table_core::{Change, ChangeKind, InputEvent, Ref};

use super::queue::Queued;
use crate::Result;
use crate::api::plan::Plan;
use crate::execution::OpenUpdates;
use crate::execution::OutputOf;
use crate::execution::{Cause, Output};
use crate::flow::{Receiver, Signal, Watermark};

pub(crate) struct Relay<P: Plan> {
    /// A watermark among them is its [`Watermark::to_bits`].
    events: VecDeque<InputEvent<Change<P::Row>>>,
    /// How many of the events can be taken without the half of an update.
    whole: usize,
    open_updates: OpenUpdates,
}

impl<P: Plan> Default for Relay<P> {
    fn default() -> Self {
        Self { events: VecDeque::new(), whole: 0, open_updates: OpenUpdates::default() }
    }
}

impl<P: Plan> Receiver<OutputOf<P>> for Relay<P> {
    #[inline]
    fn row(&mut self, kind: ChangeKind, row: Ref<'_, OutputOf<P>>) -> Result<()> {
        self.events.push_back(InputEvent::Row(Change::new(kind, P::own_row(row)?)));
        Ok(())
    }

    #[inline]
    fn signal(&mut self, signal: Signal) -> Result<()> {
        if let Signal::Watermark(watermark) = signal
            && watermark != Watermark::END
        {
            self.events.push_back(InputEvent::Watermark(watermark.to_bits()));
        }
        Ok(())
    }
}

impl<P: Plan> Output<OutputOf<P>> for Relay<P> {
    #[inline]
    fn is_full(&self) -> bool {
        self.whole > 0
    }

    fn is_settled(&self) -> bool {
        self.events.is_empty() && self.open_updates.are_whole()
    }

    /// The next query would wait for the other half of a `-U` that a filter has left alone.
    #[inline]
    fn settle(&mut self, cause: Cause) {
        if !self.open_updates.note(cause) {
            return;
        }
        self.whole = self.events.len();
        let last = self.events.iter_mut().rfind(|event| matches!(event, InputEvent::Row(_)));
        if let Some(InputEvent::Row(Change { kind: kind @ ChangeKind::UpdateBefore, .. })) = last {
            *kind = ChangeKind::Delete;
        }
    }
}

impl<P: Plan> Queued<P> for Relay<P> {
    type Item = InputEvent<Change<P::Row>>;

    #[inline]
    fn pop(&mut self) -> Option<Self::Item> {
        self.whole = self.whole.checked_sub(1)?;
        self.events.pop_front()
    }
}
