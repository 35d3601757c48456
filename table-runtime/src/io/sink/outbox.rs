//! Where a graph leaves the rows for a sink from Rust.

use table_core::{Change, ChangeKind, Value};

use crate::Result;
use crate::flow::Receiver;
use crate::flow::spill::Spill;

/// The changes that the last input row caused. Its rows are used again, with their allocations.
#[derive(Default)]
pub struct Outbox<R> {
    changes: Vec<Change<R>>,
    waiting: std::ops::Range<usize>,
    /// The changes after those, if there were too many.
    spilled: Spill,
}

impl<R: Value> Outbox<R> {
    #[inline]
    pub fn has_rows(&self) -> bool {
        !self.waiting.is_empty() || !self.spilled.is_empty()
    }

    /// Takes the oldest change. The error is that of reading a spilled one back.
    #[inline]
    pub fn pop(&mut self) -> Result<Option<&Change<R>>> {
        match self.waiting.next() {
            Some(at) => Ok(Some(&self.changes[at])),
            None => self.pop_spilled(),
        }
    }

    #[cold]
    fn pop_spilled(&mut self) -> Result<Option<&Change<R>>> {
        self.changes.clear();
        self.changes.extend(self.spilled.pop()?.map(|(kind, row)| Change::new(kind, row)));
        Ok(self.changes.first())
    }
}

impl<R: Value> Receiver<R> for Outbox<R> {
    #[inline]
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        if self.waiting.is_empty() {
            self.waiting = 0..0;
        }
        if self.spilled.takes::<R>(self.waiting.end, kind, row)? {
            return Ok(());
        }
        match self.changes.get_mut(self.waiting.end) {
            Some(change) => {
                change.kind = kind;
                change.row.assign(row);
            }
            None => self.changes.push(Change::new(kind, R::own(row))),
        }
        self.waiting.end += 1;
        Ok(())
    }
}
