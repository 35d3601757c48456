//! Keyed state for each open window, where every row belongs to just one.

use std::collections::BTreeMap;

use table_core::Value;
use table_core::persist::Persist;

use crate::flow::Signal;
use crate::flow::late::LateCounter;
use crate::operator::Progress;
use crate::state::Groups;
use crate::{Result, Summary};

/// A window is known by its last millisecond.
pub(super) struct OpenWindows<K, V> {
    progress: Progress,
    /// Each window's place in `slots`.
    windows: BTreeMap<i64, usize>,
    slots: Vec<Groups<K, V>>,
    free_slots: Vec<usize>,
    /// The window of the last row, which is most likely that of the next.
    recent: Option<(i64, usize)>,
    first: Option<i64>,
    late: LateCounter,
}

impl<K: Value, V: Default> OpenWindows<K, V> {
    pub fn new(late: LateCounter, progress: Progress) -> Self {
        Self {
            progress,
            windows: BTreeMap::new(),
            slots: Vec::new(),
            free_slots: Vec::new(),
            recent: None,
            first: None,
            late,
        }
    }

    /// If the window has closed, the row is counted as late.
    #[inline(always)]
    pub fn group(&mut self, window: i64, key: K::Ref<'_>) -> Option<&mut V> {
        let slot = match self.recent {
            Some((recent, slot)) if recent == window => slot,
            _ => self.open(window)?,
        };
        self.late.note_used();
        Some(self.slots[slot].get_or_default(key))
    }

    #[inline(never)]
    fn open(&mut self, window: i64) -> Option<usize> {
        if window <= self.progress.reached() {
            self.late.count();
            return None;
        }
        if self.first.is_none_or(|first| window < first) {
            self.first = Some(window);
            self.progress.wait_for(self.first);
        }
        let slot = self.slot(window);
        self.recent = Some((window, slot));
        Some(slot)
    }

    fn slot(&mut self, window: i64) -> usize {
        *self.windows.entry(window).or_insert_with(|| {
            self.free_slots.pop().unwrap_or_else(|| {
                self.slots.push(Groups::default());
                self.slots.len() - 1
            })
        })
    }

    /// Gives `close` each group of the windows that the signal closes.
    #[inline(always)]
    pub fn on_signal(
        &mut self,
        signal: Signal,
        close: impl FnMut(i64, &K, &V) -> Result<()>,
    ) -> Result<()> {
        if self.progress.follows(signal) {
            if self.first.is_some_and(|first| first <= self.progress.reached()) {
                self.close(close)?;
            }
            self.progress.wait_for(self.first);
        }
        Ok(())
    }

    #[inline(never)]
    fn close(&mut self, mut close: impl FnMut(i64, &K, &V) -> Result<()>) -> Result<()> {
        self.recent = None;
        let reached = self.progress.reached();
        for (window, slot) in self.windows.extract_if(..=reached, |_, _| true) {
            let groups = &mut self.slots[slot];
            groups.entries().iter().try_for_each(|(key, group)| close(window, key, group))?;
            groups.clear();
            self.free_slots.push(slot);
        }
        self.first = self.windows.keys().next().copied();
        Ok(())
    }

    /// `entries` counts those of one group.
    pub fn report(&self, summary: &mut Summary, entries: impl Fn(&V) -> usize) {
        let groups = self.slots.iter().flat_map(Groups::entries);
        summary.add_state_entries(groups.map(|(_, group)| entries(group)).sum());
        self.late.report(summary);
    }
}

table_core::state! {
    [K: Value, V: Persist + Default] OpenWindows<K, V> { progress, windows, slots, free_slots, first, late }
        but { recent }
}

#[cfg(feature = "parallel")]
impl<K: Value, V: Default> crate::execution::workers::Divisible for OpenWindows<K, V> {
    fn take_share(&mut self, other: &mut Self, share: &crate::execution::workers::Share) {
        for (&window, &theirs) in &other.windows {
            let own = self.slot(window);
            self.slots[own].take_share(&mut other.slots[theirs], share);
        }
        self.first = self.windows.keys().next().copied();
        self.progress.take_share(&mut other.progress, share);
        self.late.take_share(&mut other.late, share);
    }
}
