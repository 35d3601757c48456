//! Where a graph leaves the rows for a sink from Rust.

use table_core::{Change, ChangeKind, Value};

use crate::Result;
use crate::flow::Receiver;

/// The changes that the last input row caused. Its rows are used again, with their allocations.
#[derive(Default)]
pub struct Outbox<R> {
    changes: Vec<Change<R>>,
    waiting: std::ops::Range<usize>,
}

impl<R> Outbox<R> {
    #[inline]
    pub fn has_rows(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Takes the oldest change.
    #[inline]
    pub fn pop(&mut self) -> Option<&Change<R>> {
        self.waiting.next().map(|at| &self.changes[at])
    }
}

impl<R: Value> Receiver<R> for Outbox<R> {
    #[inline]
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        if self.waiting.is_empty() {
            self.waiting = 0..0;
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
