//! Keeps a changelog whole where one half of an update can be set aside.

use table_core::ChangeKind::{self, Delete, Insert, UpdateAfter, UpdateBefore};
use table_core::Value;

use crate::Result;
use crate::flow::Receiver;

/// What a guarded part does with the updates that it gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Updates {
    /// It has none, or none that a failure could halve.
    Kept,
    /// Each `-U` that it takes is directly followed by its `+U`, and so can wait for that one's fate.
    Paired,
    /// A `-U` could wait for ever, so each update becomes a deletion and an insertion.
    Split,
}

pub(super) struct Pairing<R> {
    updates: Updates,
    /// The row of a `-U` whose `+U` has not yet passed.
    waiting: Option<R>,
}

impl<R: Value> Pairing<R> {
    pub fn new(updates: Updates) -> Self {
        Self { updates, waiting: None }
    }

    #[inline]
    pub fn pass(
        &mut self,
        kind: ChangeKind,
        row: R::Ref<'_>,
        next: &mut impl Receiver<R>,
    ) -> Result<()> {
        let kind = match (self.updates, kind) {
            (Updates::Kept, _) => kind,
            (Updates::Paired, UpdateBefore) => {
                self.release(Delete, next)?;
                self.waiting = Some(R::own(row));
                return Ok(());
            }
            (Updates::Paired, UpdateAfter) if self.waiting.is_some() => {
                self.release(UpdateBefore, next)?;
                UpdateAfter
            }
            _ => {
                self.release(Delete, next)?;
                if kind.is_retraction() { Delete } else { Insert }
            }
        };
        send(kind, row, next)
    }

    /// Gives the row that waits, if one does, as a change of this kind.
    #[inline]
    pub fn release(&mut self, kind: ChangeKind, next: &mut impl Receiver<R>) -> Result<()> {
        self.waiting.take().map_or(Ok(()), |row| send::<R>(kind, row.lend(), next))
    }
}

/// Out of line, so that the rest of the graph is not compiled into each of its callers.
#[inline(never)]
fn send<R: Value>(kind: ChangeKind, row: R::Ref<'_>, next: &mut impl Receiver<R>) -> Result<()> {
    next.row(kind, row)
}
