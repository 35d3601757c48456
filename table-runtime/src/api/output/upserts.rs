//! Turns retractions into upserts.

use std::collections::VecDeque;

use table_core::{Change, ChangeKind, Ref};

use super::queue::Queued;
use crate::Result;
use crate::api::plan::Plan;
use crate::execution::OpenUpdates;
use crate::execution::OutputOf;
use crate::execution::{Cause, Output};
use crate::flow::Receiver;
use crate::io::sink::{Guarantee, Sink};
use crate::state::Groups;

/// Holds the changes of an input row back until its update is whole, and gives one for each key. So
/// it never shows a row that the result has only between two such changes, as an outer join's padding.
pub(crate) struct UpsertQueue<P: Plan> {
    changes: VecDeque<Change<P::Row>>,
    touched: Groups<P::Key, Touched<P::Row>>,
    open_updates: OpenUpdates,
}

/// What the changes of one update do to a key.
struct Touched<R> {
    /// The row that it had before them.
    old: Option<R>,
    new: Option<Change<R>>,
}

impl<R> Default for Touched<R> {
    fn default() -> Self {
        Self { old: None, new: None }
    }
}

impl<P: Plan> Default for UpsertQueue<P> {
    fn default() -> Self {
        Self {
            changes: VecDeque::new(),
            touched: Groups::default(),
            open_updates: OpenUpdates::default(),
        }
    }
}

impl<P: Plan> Receiver<OutputOf<P>> for UpsertQueue<P> {
    #[inline]
    fn row(&mut self, kind: ChangeKind, row: Ref<'_, OutputOf<P>>) -> Result<()> {
        let Touched { old, new } = self.touched.get_or_default(P::key(row));
        if !kind.is_retraction() {
            let kind = if old.is_some() { ChangeKind::UpdateAfter } else { kind };
            *new = Some(Change::new(kind, P::own_row(row)?));
        } else if new.take().is_none() {
            *old = Some(P::own_row(row)?);
        }
        Ok(())
    }
}

impl<P: Plan> Sink for UpsertQueue<P> {
    fn guarantee(&self) -> Guarantee {
        Guarantee::Unknown
    }
}

impl<P: Plan> Output<OutputOf<P>> for UpsertQueue<P> {
    fn sink(&mut self) -> Option<&mut dyn Sink> {
        Some(self)
    }

    #[inline]
    fn is_full(&self) -> bool {
        !self.changes.is_empty()
    }

    fn is_settled(&self) -> bool {
        self.open_updates.are_whole()
    }

    #[inline]
    fn settle(&mut self, cause: Cause) {
        if !self.open_updates.note(cause) || self.touched.len() == 0 {
            return;
        }
        for Touched { old, new } in self.touched.values_mut() {
            if let Some(change) = new.take() {
                self.changes.push_back(change);
                *old = None;
            }
        }
        let gone = self.touched.values_mut().filter_map(|key| key.old.take());
        self.changes.extend(gone.map(|row| Change::new(ChangeKind::Delete, row)));
        self.touched.clear();
    }
}

impl<P: Plan> Queued<P> for UpsertQueue<P> {
    type Item = Change<P::Row>;

    #[inline]
    fn pop(&mut self) -> Option<Change<P::Row>> {
        self.changes.pop_front()
    }
}
