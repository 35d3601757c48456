//! The open sessions of each key. A row's own lasts for one gap, and joins all that it touches.
//!
//! A gap is time that passes, so sessions go by instants and not by a zone's wall clock.

use std::collections::VecDeque;

use table_core::Value;
use table_core::persist::Persist;

use super::{Bounds, bounds, within_range};
use crate::Result;
use crate::flow::late::LateCounter;
use crate::flow::{Signal, Watermark};
use crate::operator::Progress;
use crate::state::{Stored, TimedValues, operator_state};

const FEW_SESSIONS: usize = 16;

/// A key's timer is no later than the last millisecond of its first session.
pub(super) struct Sessions<K: Value, V: Stored + Default> {
    gap: i64,
    keys: TimedValues<K, VecDeque<Session<V>>>,
    progress: Progress,
    late: LateCounter,
}

struct Session<V> {
    start: i64,
    end: i64,
    value: V,
}

impl<K: Value, V: Stored + Default> Sessions<K, V> {
    /// In statistics, a session counts as `figure` entries. That is asked of a key's first few.
    pub fn new(late: LateCounter, progress: Progress, gap: i64, figure: fn(&V) -> usize) -> Self {
        let keys = TimedValues::counting(move |sessions: &VecDeque<Session<V>>| {
            let few = sessions.iter().take(FEW_SESSIONS);
            few.map(|session| figure(&session.value)).sum::<usize>()
                + sessions.len().saturating_sub(FEW_SESSIONS)
        });
        Self { gap, keys, progress: progress.by_instants(), late }
    }

    /// The session of a row. If that has already closed, the row is counted as late. `merge` adds
    /// a session to the one before it.
    #[inline]
    pub fn join(
        &mut self,
        key: K::Ref<'_>,
        time: i64,
        merge: impl FnOnce(&mut V, V) -> Result<()>,
    ) -> Result<Option<&mut V>> {
        let (start, found) = (within_range(time), self.keys.find(key)?);
        let end = start + self.gap;
        let (index, touches) = found.map_or((0, false), |slot| {
            let sessions = self.keys.get(slot);
            let index = sessions.partition_point(|session| session.end < start);
            (index, sessions.get(index).is_some_and(|session| session.start <= end))
        });
        if !touches && end - 1 <= self.progress.reached() {
            self.late.count();
            return Ok(None);
        }
        self.late.note_used();
        let slot = found.map_or_else(|| self.keys.insert(key, end - 1), Ok)?;
        if !touches {
            self.keys.wake_by(slot, end - 1)?;
            self.progress.wait_for(Some(end - 1));
        }
        let sessions = self.keys.get_mut(slot)?;
        if !touches {
            // Most keys have one session, and a `VecDeque` would start with room for four.
            sessions.reserve_exact(usize::from(sessions.is_empty()));
            sessions.insert(index, Session { start, end, value: V::default() });
        }
        // Each session lasts for a gap at least, so a row touches no more than two.
        let bridges = sessions.get(index + 1).is_some_and(|later| later.start <= end);
        let later = bridges.then(|| sessions.remove(index + 1)).flatten();
        let session = &mut sessions[index];
        (session.start, session.end) = (session.start.min(start), session.end.max(end));
        if let Some(later) = later {
            session.end = later.end;
            merge(&mut session.value, later.value)?;
        }
        Ok(Some(&mut session.value))
    }

    /// Gives `close` each session that the signal closes, and returns the signal to pass on.
    #[inline(always)]
    pub fn on_signal(
        &mut self,
        signal: Signal,
        mut close: impl FnMut(&K, Bounds, V) -> Result<()>,
    ) -> Result<Signal> {
        // A row at the very end of a session still joins it. So while rows may tie with the
        // watermark, the sessions that end there stay open, and hold the watermark back.
        let ties_at = self.progress.ties_at(signal);
        if self.progress.follows(signal) {
            let last = self.progress.reached() - i64::from(ties_at.is_some());
            self.keys.fire_until(last, |time, key, sessions| {
                if let Some(session) = sessions.pop_front_if(|session| session.end - 1 <= time) {
                    close(key, bounds(session.start, session.end), session.value)?;
                }
                Ok(sessions.front().map(|session| session.end - 1))
            })?;
            self.progress.wait_for(self.keys.first_time());
        }
        Ok(ties_at.map_or(signal, |time| Signal::Watermark(Watermark::admitting_ties_at(time - 1))))
    }
}

table_core::persist! {
    [V: Persist] Session<V> { start, end, value }
}

operator_state! {
    [K: Value, V: Stored + Default] Sessions<K, V> { keys, progress, late } but { gap }
}
