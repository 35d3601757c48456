//! Keyed state for each open window, where every row belongs to just one.

use table_core::Value;

use crate::Result;
use crate::flow::Signal;
use crate::flow::late::LateCounter;
use crate::operator::Progress;
use crate::state::{Stored, WindowId, Windows, operator_state};

/// A window is known by its last millisecond.
pub(super) struct OpenWindows<K: Value, V: Stored + Default> {
    progress: Progress,
    windows: Windows<K, V>,
    /// The window of the last row, which is most likely that of the next.
    recent: Option<(i64, WindowId)>,
    late: LateCounter,
}

impl<K: Value, V: Stored + Default> OpenWindows<K, V> {
    pub fn new(late: LateCounter, progress: Progress, windows: Windows<K, V>) -> Self {
        Self { progress, windows, recent: None, late }
    }

    /// If the window has closed, the row is counted as late.
    #[inline(always)]
    pub fn group(&mut self, window: i64, key: K::Ref<'_>) -> Result<Option<&mut V>> {
        let id = match self.recent {
            Some((recent, id)) if recent == window => id,
            _ => match self.open(window) {
                Some(id) => id,
                None => return Ok(None),
            },
        };
        self.late.note_used();
        Ok(Some(self.windows.get_or_default(id, key)?))
    }

    #[inline(never)]
    fn open(&mut self, window: i64) -> Option<WindowId> {
        if window <= self.progress.reached() {
            self.late.count();
            return None;
        }
        if self.windows.first_window().is_none_or(|first| window < first) {
            self.progress.wait_for(Some(window));
        }
        Some(self.recent.insert((window, self.windows.open(window))).1)
    }

    /// Gives `close` each group of the windows that the signal closes.
    #[inline(always)]
    pub fn on_signal(
        &mut self,
        signal: Signal,
        close: impl FnMut(i64, &K, &V) -> Result<()>,
    ) -> Result<()> {
        if self.progress.follows(signal) {
            if self.windows.first_window().is_some_and(|first| first <= self.progress.reached()) {
                self.close(close)?;
            }
            self.progress.wait_for(self.windows.first_window());
        }
        Ok(())
    }

    #[inline(never)]
    fn close(&mut self, close: impl FnMut(i64, &K, &V) -> Result<()>) -> Result<()> {
        self.recent = None;
        self.windows.remove_until(self.progress.reached(), close)
    }
}

operator_state! {
    [K: Value, V: Stored + Default] OpenWindows<K, V> { progress, windows, late }
        but { recent }
    on_resume |own, _| own.recent = None;
}
