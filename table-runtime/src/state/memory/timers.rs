//! Timers that carry their rows.

use table_core::Value;
use table_core::persist::{Persist, Shape};

use super::changes::Changes;
use super::timeline::{Timeline, Timer};
use crate::Result;
use crate::state::{
    KeyGroupSet, KeyMask, PersistentState, RecordWriter, StateKind, StateSchema, Timers, load_each,
};

#[derive(Default)]
pub struct MemoryTimers<R> {
    timeline: Timeline<R>,
    changes: Changes,
}

impl<R: Value> Timers<R> for MemoryTimers<R> {
    #[inline]
    fn push(&mut self, time: i64, row: R) -> Result<()> {
        self.changes.note(&row);
        self.timeline.push(time, row);
        Ok(())
    }

    #[inline]
    fn first_time(&self) -> Option<i64> {
        self.timeline.first_time()
    }

    #[inline]
    fn pop_until(&mut self, time: i64) -> Result<Option<(i64, R)>> {
        let Some(Timer { time, item, .. }) = self.timeline.pop_until(time) else { return Ok(None) };
        self.changes.note(&item);
        Ok(Some((time, item)))
    }

    fn count(&self) -> usize {
        self.timeline.len()
    }
}

/// A record is a time and a row.
impl<R: Value> PersistentState for MemoryTimers<R> {
    fn schema(&self) -> StateSchema {
        StateSchema {
            kind: StateKind::Timers,
            record: const { Shape::Struct(&[i64::SHAPE, R::SHAPE]) },
        }
    }

    fn save(&self, out: &mut RecordWriter) -> Result<()> {
        for Timer { time, arrival, item } in self.timeline.timers() {
            out.write::<R>(item.lend(), *arrival, &|bytes| {
                time.store(bytes);
                item.store(bytes);
            });
        }
        Ok(())
    }

    fn restore(&mut self, records: &[&[u8]]) -> Result<()> {
        *self = Self::default();
        load_each(records, &mut |saved| {
            self.timeline.push(i64::load(saved)?, R::load(saved)?);
            Some(())
        })
    }

    fn take_changes(&mut self, mask: KeyMask) -> Option<KeyGroupSet> {
        self.changes.take(mask)
    }

    fn size(&self) -> usize {
        self.timeline.timers().map(|timer| size_of_val(timer) + timer.item.heap_size()).sum()
    }
}
