//! The open sessions of each key. A row's own lasts for one gap, and joins all that it touches.
//!
//! A gap is time that passes, so sessions go by instants and not by a zone's wall clock.

use std::collections::VecDeque;

use table_core::persist::{Persist, State};
use table_core::temporal::Zone;
use table_core::{Timestamp, Value};

use super::{Bounds, bounds, within_range};
use crate::flow::late::LateCounter;
use crate::flow::{Signal, Watermark};
use crate::operator::Progress;
use crate::state::Timed;
use crate::{Result, Summary};

/// A key's timer is no later than the last millisecond of its first session.
pub(super) struct Sessions<K, V> {
    gap: i64,
    keys: Timed<K, VecDeque<Session<V>>>,
    progress: Progress,
    /// A checkpoint of format 1 has the times of this zone's wall clock.
    zone: Zone,
    late: LateCounter,
}

struct Session<V> {
    start: i64,
    end: i64,
    value: V,
}

impl<K: Value, V: Default> Sessions<K, V> {
    pub fn new(late: LateCounter, mut progress: Progress, gap: i64) -> Self {
        Self { gap, keys: Timed::default(), zone: progress.take_zone(), progress, late }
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
        let (start, found) = (within_range(time), self.keys.find(key));
        let end = start + self.gap;
        let (index, touches) = found.map_or((0, false), |slot| {
            let sessions = self.keys.at(slot).1;
            let index = sessions.partition_point(|session| session.end < start);
            (index, sessions.get(index).is_some_and(|session| session.start <= end))
        });
        if !touches && end - 1 <= self.progress.reached() {
            self.late.count();
            return Ok(None);
        }
        self.late.note_used();
        let slot = found.unwrap_or_else(|| self.keys.insert(key));
        if !touches {
            self.keys.wake_by(slot, end - 1);
            self.progress.wait_for(Some(end - 1));
        }
        let sessions = self.keys.at(slot).1;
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
            self.keys.ring_until(last, |time, key, sessions| -> Result<_> {
                if let Some(session) = sessions.pop_front_if(|session| session.end - 1 <= time) {
                    close(key, bounds(session.start, session.end), session.value)?;
                }
                Ok(sessions.front().map(|session| session.end - 1))
            })?;
            self.progress.wait_for(self.keys.first_time());
        }
        Ok(ties_at.map_or(signal, |time| Signal::Watermark(Watermark::admitting_ties_at(time - 1))))
    }

    /// `entries` counts those of one session.
    pub fn report(&self, summary: &mut Summary, entries: impl Fn(&V) -> usize) {
        let of_key =
            |sessions: &VecDeque<Session<V>>| sessions.iter().map(|s| entries(&s.value)).sum();
        summary.add_state_entries(self.keys.total(of_key));
        self.late.report(summary);
    }
}

table_core::persist! {
    [V: Persist] Session<V> { start, end, value }
}

/// Format 1 starts with the number of keys, which is never this. It says that the times are instants.
const BY_INSTANTS: u64 = u64::MAX;

impl<K: Value, V: Persist + Default> State for Sessions<K, V> {
    fn save(&self, out: &mut Vec<u8>) {
        BY_INSTANTS.store(out);
        self.keys.save(out);
        self.progress.save(out);
        self.late.save(out);
    }

    fn restore(&mut self, saved: &mut &[u8]) -> Option<()> {
        let mut after_mark = *saved;
        let is_by_instants = u64::load(&mut after_mark)? == BY_INSTANTS;
        if is_by_instants {
            *saved = after_mark;
        }
        self.keys.restore(saved)?;
        self.progress.restore(saved)?;
        if !is_by_instants && !matches!(self.zone, Zone::Fixed(0)) {
            self.leave_wall_clock();
        }
        self.late.restore(saved)
    }

    fn reset_watermark(&mut self, millis: i64) {
        self.progress.reset_watermark(millis);
    }
}

impl<K: Value, V: Default> Sessions<K, V> {
    /// Turns the restored times into instants. One that the clocks show twice is the first, unless
    /// its session would then have closed.
    fn leave_wall_clock(&mut self) {
        self.progress.leave_wall_clock(&self.zone);
        let Self { gap, keys, progress, zone, .. } = self;
        let mut old = std::mem::take(keys);
        let Ok(()) = old.ring_until(i64::MAX, |_, key, sessions| {
            for session in sessions.iter_mut() {
                let [first_row, last_row] =
                    [session.start, session.end - *gap].map(Timestamp::from_epoch_millis);
                let mut end = zone.to_instant(last_row).epoch_millis() + *gap;
                let mut start = zone.to_instant(first_row).epoch_millis();
                if end - 1 <= progress.reached() {
                    end = zone.to_later_instant(last_row).epoch_millis() + *gap;
                    start = zone.to_later_instant(first_row).epoch_millis();
                }
                (session.start, session.end) = (start, end);
            }
            sessions.make_contiguous().sort_by_key(|session| session.start);
            if let Some(first) = sessions.front() {
                let slot = keys.insert(key.lend());
                keys.wake_by(slot, first.end - 1);
                *keys.at(slot).1 = std::mem::take(sessions);
            }
            Ok::<_, std::convert::Infallible>(None)
        });
    }
}

crate::divisible! { [K: Value, V: Persist] Sessions<K, V> { keys, progress, late } }
