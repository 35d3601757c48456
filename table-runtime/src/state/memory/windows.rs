//! A table of keys for each window. A window that is removed leaves its allocations to the next.

use std::collections::BTreeMap;
use std::ops::Range;

use table_core::Value;
use table_core::persist::{Persist, Shape};

use super::changes::Changes;
use crate::Result;
use crate::state::{
    Groups, KeyGroupSet, KeyMask, PersistentState, RecordWriter, StateKind, StateSchema, Stored,
    WindowId, WindowedValues, load_each,
};

#[derive(Default)]
pub struct MemoryWindows<K, V> {
    directory: Directory,
    tables: Vec<Groups<K, V>>,
    /// Scratch for [`WindowedValues::for_each_merged`].
    merged: Groups<K, V>,
    changes: Changes,
}

/// Which table each window has. It is apart so that it is not compiled again for each type of key.
#[derive(Default)]
struct Directory {
    tables: BTreeMap<i64, usize>,
    first: Option<i64>,
    free_tables: Vec<usize>,
}

impl Directory {
    /// A new window gets a table that is free, or else the number of one that is still to be added.
    fn open(&mut self, window: i64) -> usize {
        let next = self.tables.len();
        self.first = Some(window.min(self.first.unwrap_or(window)));
        *self.tables.entry(window).or_insert_with(|| self.free_tables.pop().unwrap_or(next))
    }

    /// Removes the first window, unless it is after `last`. Its table is free from then on.
    fn pop_until(&mut self, last: i64) -> Option<(i64, usize)> {
        self.first.filter(|first| *first <= last)?;
        let (window, table) = self.tables.pop_first()?;
        self.first = self.tables.keys().next().copied();
        self.free_tables.push(table);
        Some((window, table))
    }

    /// The sum of a figure of each table that is in use.
    fn total(&self, figure: &dyn Fn(usize) -> usize) -> usize {
        self.tables.values().copied().map(figure).sum()
    }
}

impl<K: Value, V: Stored + Default> WindowedValues<K, V> for MemoryWindows<K, V> {
    fn open(&mut self, window: i64) -> WindowId {
        let table = self.directory.open(window);
        if table == self.tables.len() {
            self.tables.push(Groups::default());
        }
        WindowId(table)
    }

    #[inline(always)]
    fn get_or_default(&mut self, window: WindowId, key: K::Ref<'_>) -> Result<&mut V> {
        let table = &mut self.tables[window.0];
        let position = table.position_or_default(key);
        let (key, value) = &mut table.entries[position];
        self.changes.note(key);
        Ok(value)
    }

    #[inline(always)]
    fn first_window(&self) -> Option<i64> {
        self.directory.first
    }

    fn remove_until(
        &mut self,
        last: i64,
        mut visit: impl FnMut(i64, &K, &V) -> Result<()>,
    ) -> Result<()> {
        while let Some((window, table)) = self.directory.pop_until(last) {
            for (key, value) in self.tables[table].entries() {
                self.changes.note(key);
                visit(window, key, value)?;
            }
            self.tables[table].clear();
        }
        Ok(())
    }

    fn for_each_merged(
        &mut self,
        windows: Range<i64>,
        latest_first: bool,
        mut merge: impl FnMut(&mut V, &V) -> Result<()>,
        mut visit: impl FnMut(&K, &V) -> Result<()>,
    ) -> Result<()>
    where
        V: Clone,
    {
        let mut windows = self.directory.tables.range(windows);
        while let Some((_, &table)) =
            if latest_first { windows.next_back() } else { windows.next() }
        {
            for (key, value) in self.tables[table].entries() {
                let (known, position) =
                    (self.merged.len(), self.merged.position_or_default(key.lend()));
                let whole = &mut self.merged.entries[position].1;
                if position == known { whole.clone_from(value) } else { merge(whole, value)? }
            }
        }
        self.merged.entries().iter().try_for_each(|(key, whole)| visit(key, whole))?;
        self.merged.clear();
        Ok(())
    }

    fn total(&self, figure: impl Fn(&V) -> usize) -> usize {
        self.directory.total(&|table| self.tables[table].total(&figure))
    }
}

/// A record is a window, a key and its value.
impl<K: Value, V: Stored + Default> PersistentState for MemoryWindows<K, V> {
    fn schema(&self) -> StateSchema {
        let record = const { Shape::Struct(&[i64::SHAPE, K::SHAPE, V::SHAPE]) };
        StateSchema { kind: StateKind::Windows, record }
    }

    fn save(&self, out: &mut RecordWriter) -> Result<()> {
        for (window, &table) in &self.directory.tables {
            for (position, entry) in self.tables[table].entries().iter().enumerate() {
                out.write::<K>(entry.0.lend(), position as u64, &|bytes| {
                    window.store(bytes);
                    entry.store(bytes);
                });
            }
        }
        Ok(())
    }

    fn restore(&mut self, records: &[&[u8]]) -> Result<()> {
        *self = Self::default();
        load_each(records, &mut |saved| {
            let WindowId(table) = self.open(i64::load(saved)?);
            self.tables[table].push(Persist::load(saved)?);
            Some(())
        })
    }

    fn take_changes(&mut self, mask: KeyMask) -> Option<KeyGroupSet> {
        self.changes.take(mask)
    }

    fn size(&self) -> usize {
        self.directory.total(&|table| self.tables[table].heap_size())
    }
}
