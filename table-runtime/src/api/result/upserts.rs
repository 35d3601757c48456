//! Turns retractions into upserts.

use std::collections::VecDeque;

use table_core::persist::Persist;
use table_core::{Change, ChangeKind, Lend, Ref, Value};

use super::netting::{self, Netted, Touched};
use super::queue::{Consumer, Queued};
use crate::api::plan::Plan;
use crate::execution::{Cause, OpenUpdates, Output, OutputOf};
use crate::flow::Receiver;
use crate::flow::spill::{self, Spill};
use crate::io::sink::Sink;
use crate::state::Groups;
use crate::{Error, Result};

/// Holds the changes of an input row back until its update is whole, and gives one for each key. So
/// it never shows a row that the result has only between two such changes, as an outer join's padding.
pub(crate) struct UpsertQueue<P: Plan> {
    ready: VecDeque<Ready<P::Row>>,
    touched: Groups<P::Key, Touched<P::Row>>,
    /// The changes to further keys, once `touched` is full.
    overflow: Spill,
    open_updates: OpenUpdates,
    consumer: Consumer,
}

enum Ready<R> {
    Change(Change<R>),
    Spilled(Box<Spill>),
    Failed(Error),
}

impl<P: Plan> Default for UpsertQueue<P> {
    fn default() -> Self {
        let (ready, touched, overflow, open_updates) = Default::default();
        Self { ready, touched, overflow, open_updates, consumer: Consumer }
    }
}

impl<P: Plan> Receiver<OutputOf<P>> for UpsertQueue<P> {
    #[inline]
    fn row(&mut self, kind: ChangeKind, row: Ref<'_, OutputOf<P>>) -> Result<()> {
        let is_full =
            !self.overflow.is_empty() || spill::is_due::<OutputOf<P>>(self.touched.len(), row);
        if is_full && !self.touched.contains(P::key(row)) {
            return self.spill(kind, row);
        }
        self.touched.get_or_default(P::key(row)).apply(kind, || Ok(P::own_row(row)?))
    }
}

impl<P: Plan> UpsertQueue<P> {
    #[cold]
    fn spill(&mut self, kind: ChangeKind, row: Ref<'_, OutputOf<P>>) -> Result<()> {
        // A row that does not fit its struct fails the job at once.
        P::own_row(row)?;
        let (mut key, mut bytes) = Default::default();
        P::Key::own(P::key(row)).store(&mut key);
        OutputOf::<P>::own(row).store(&mut bytes);
        netting::append(&mut self.overflow, key, kind, bytes)
    }

    #[cold]
    fn net_overflow(&mut self) -> [Option<Ready<P::Row>>; 2] {
        match netting::net(std::mem::take(&mut self.overflow)) {
            Ok(netted) => netted.map(|changes| Some(Ready::Spilled(changes.into()))),
            Err(error) => [Some(Ready::Failed(error)), None],
        }
    }

    #[cold]
    fn pop_spilled(&mut self, mut changes: Box<Spill>) -> Result<Option<Change<P::Row>>> {
        let Some((_, kind, bytes)) = changes.pop::<Netted>()? else {
            return self.pop().transpose();
        };
        self.ready.push_front(Ready::Spilled(changes));
        let row = OutputOf::<P>::load(&mut &bytes[..]).ok_or_else(spill::damaged)?;
        Ok(Some(Change::new(kind, P::own_row(row.lend())?)))
    }
}

impl<P: Plan> Output<OutputOf<P>> for UpsertQueue<P> {
    fn sink(&mut self) -> Option<&mut dyn Sink> {
        Some(&mut self.consumer)
    }

    #[inline]
    fn is_full(&self) -> bool {
        !self.ready.is_empty()
    }

    fn is_settled(&self) -> bool {
        self.open_updates.are_whole()
    }

    #[inline]
    fn settle(&mut self, cause: Cause) {
        if !self.open_updates.note(cause) || self.touched.len() == 0 {
            return;
        }
        let [more_upserts, more_deletions] =
            if self.overflow.is_empty() { [None, None] } else { self.net_overflow() };
        let ready = |(kind, row)| Ready::Change(Change::new(kind, row));
        self.ready.extend(self.touched.values_mut().filter_map(Touched::take_upsert).map(ready));
        self.ready.extend(more_upserts);
        self.ready.extend(self.touched.values_mut().filter_map(Touched::take_deletion).map(ready));
        self.ready.extend(more_deletions);
        self.touched.clear();
    }
}

impl<P: Plan> Queued<P> for UpsertQueue<P> {
    type Item = Change<P::Row>;

    #[inline]
    fn pop(&mut self) -> Option<Result<Change<P::Row>>> {
        match self.ready.pop_front()? {
            Ready::Change(change) => Some(Ok(change)),
            Ready::Spilled(changes) => self.pop_spilled(changes).transpose(),
            Ready::Failed(error) => Some(Err(error)),
        }
    }
}
