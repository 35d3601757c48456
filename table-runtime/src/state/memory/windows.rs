//! A table of keys for each window. A window that is removed leaves its allocations to the next.

use std::collections::BTreeMap;
use std::ops::Range;

use table_core::Value;
use table_core::persist::{Persist, Shape};

use super::changes::Changes;
use crate::Result;
use crate::state::{
    Groups, KeyGroupSet, KeyMask, PersistentState, RecordWriter, StateKind, StateSchema, Stored,
    WindowId, WindowedValues, decode,
};

#[derive(Default)]
pub struct MemoryWindows<K, V> {
    /// Each window's place in `tables`.
    windows: BTreeMap<i64, usize>,
    first: Option<i64>,
    tables: Vec<Groups<K, V>>,
    free_tables: Vec<usize>,
    /// Scratch for [`WindowedValues::for_each_merged`].
    merged: Groups<K, V>,
    changes: Changes,
}

impl<K: Value, V: Stored + Default> WindowedValues<K, V> for MemoryWindows<K, V> {
    fn open(&mut self, window: i64) -> WindowId {
        if let Some(&table) = self.windows.get(&window) {
            return WindowId(table);
        }
        let table = self.free_tables.pop().unwrap_or(self.tables.len());
        if table == self.tables.len() {
            self.tables.push(Groups::default());
        }
        self.windows.insert(window, table);
        self.first = Some(window.min(self.first.unwrap_or(window)));
        WindowId(table)
    }

    #[inline(always)]
    fn get_or_default(&mut self, window: WindowId, key: K::Ref<'_>) -> Result<&mut V> {
        let (_, key, value) = self.tables[window.0].entry(key);
        self.changes.note(key);
        Ok(value)
    }

    #[inline(always)]
    fn first_window(&self) -> Option<i64> {
        self.first
    }

    fn remove_until(
        &mut self,
        last: i64,
        mut visit: impl FnMut(i64, &K, &V) -> Result<()>,
    ) -> Result<()> {
        while let Some(window) = self.first.filter(|first| *first <= last)
            && let Some((_, table)) = self.windows.pop_first()
        {
            self.first = self.windows.keys().next().copied();
            for (key, value) in self.tables[table].entries() {
                self.changes.note(key);
                visit(window, key, value)?;
            }
            self.tables[table].clear();
            self.free_tables.push(table);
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
        let mut windows = self.windows.range(windows);
        while let Some((_, &table)) =
            if latest_first { windows.next_back() } else { windows.next() }
        {
            for (key, value) in self.tables[table].entries() {
                let known = self.merged.len();
                let (position, _, whole) = self.merged.entry(key.lend());
                if position == known { whole.clone_from(value) } else { merge(whole, value)? }
            }
        }
        self.merged.entries().iter().try_for_each(|(key, whole)| visit(key, whole))?;
        self.merged.clear();
        Ok(())
    }

    fn total(&self, figure: impl Fn(&V) -> usize) -> usize {
        self.tables.iter().flat_map(Groups::entries).map(|(_, value)| figure(value)).sum()
    }
}

/// A record is a window, a key and its value.
impl<K: Value, V: Stored + Default> PersistentState for MemoryWindows<K, V> {
    fn schema(&self) -> StateSchema {
        let record = const { Shape::Struct(&[i64::SHAPE, K::SHAPE, V::SHAPE]) };
        StateSchema { kind: StateKind::Windows, record }
    }

    fn save(&self, out: &mut RecordWriter) -> Result<()> {
        for (window, &table) in &self.windows {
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
        for record in records {
            let (window, key, value) = decode::<(i64, K, V)>(record)?;
            let WindowId(table) = self.open(window);
            *self.tables[table].get_or_default(key.lend()) = value;
        }
        Ok(())
    }

    fn take_changes(&mut self, mask: KeyMask) -> Option<KeyGroupSet> {
        self.changes.take(mask)
    }

    fn size(&self) -> usize {
        self.windows.values().map(|&table| self.tables[table].heap_size()).sum()
    }
}
