//! Rows in a list, which is sorted in place.

use std::cmp::Ordering;

use table_core::Value;
use table_core::persist::Persist;

use super::changes::Changes;
use crate::Result;
use crate::state::{
    KeyGroupSet, KeyMask, PersistentState, RecordWriter, SortBuffer, StateKind, StateSchema,
    load_each,
};

#[derive(Default)]
pub struct MemorySortBuffer<R> {
    rows: Vec<R>,
    changes: Changes,
}

impl<R: Value> SortBuffer<R> for MemorySortBuffer<R> {
    #[inline(always)]
    fn push(&mut self, row: R) -> Result<()> {
        self.changes.note(self.rows.push_mut(row));
        Ok(())
    }

    fn drain_sorted(
        &mut self,
        compare: impl Fn(&R, &R) -> Ordering,
        belong_together: impl Fn(&R, &R) -> bool,
        visit: impl FnMut(&[R]) -> Result<()>,
    ) -> Result<()> {
        let Self { mut rows, .. } = std::mem::take(self);
        rows.sort_by(compare);
        rows.chunk_by(belong_together).try_for_each(visit)
    }

    fn count(&self) -> usize {
        self.rows.len()
    }
}

/// A record is a row.
impl<R: Value> PersistentState for MemorySortBuffer<R> {
    fn schema(&self) -> StateSchema {
        StateSchema { kind: StateKind::SortBuffer, record: R::SHAPE }
    }

    fn save(&self, out: &mut RecordWriter) -> Result<()> {
        for (position, row) in self.rows.iter().enumerate() {
            out.write::<R>(row.lend(), position as u64, &|bytes| row.store(bytes));
        }
        Ok(())
    }

    fn restore(&mut self, records: &[&[u8]]) -> Result<()> {
        *self = Self::default();
        load_each(records, &mut |saved| {
            self.rows.push(R::load(saved)?);
            Some(())
        })
    }

    fn take_changes(&mut self, mask: KeyMask) -> Option<KeyGroupSet> {
        self.changes.take(mask)
    }

    fn size(&self) -> usize {
        self.rows.heap_size()
    }
}
