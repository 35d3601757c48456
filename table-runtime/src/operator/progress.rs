//! How far an operator's time has got, be it event time or processing time.

use table_core::persist::Persist;
use table_core::temporal::{MILLIS_PER_DAY, Zone};

use crate::Result;
use crate::flow::time::Now;
use crate::flow::{Signal, Watermark};
use crate::kernel::window::{first_instant, last_instant};
use crate::state::{StateKind, StateSchema, UnkeyedState, save_record};

/// Its times are those of the wall clock in a zone, as the bounds of windows are.
pub struct Progress {
    reached: i64,
    /// `None` for event time.
    now: Option<Now>,
    zone: Zone,
    /// The zone's offset, and an instant up to which no change of it has to be heeded.
    offset: (i64, i64),
}

impl Progress {
    pub fn of_event_time(zone: Zone) -> Self {
        Self { reached: i64::MIN, now: None, zone, offset: (0, i64::MIN) }
    }

    /// When the input ends, processing time too goes to its end, so that nothing stays behind.
    pub fn of_processing_time(zone: Zone, now: Now) -> Self {
        Self { now: Some(now), ..Self::of_event_time(zone) }
    }

    /// The same, with instants for its times.
    pub(crate) fn by_instants(self) -> Self {
        Self { zone: Zone::UTC, ..self }
    }

    /// The last millisecond for which no more rows are expected.
    #[inline(always)]
    pub(crate) fn reached(&self) -> i64 {
        self.reached
    }

    #[inline(always)]
    pub(crate) fn is_event_time(&self) -> bool {
        self.now.is_none()
    }

    /// Whether the signal is about this time. If so, the operator must [wait](Self::wait_for) anew.
    #[inline(always)]
    pub(crate) fn follows(&mut self, signal: Signal) -> bool {
        let instant = match (signal, &self.now) {
            (Signal::Watermark(watermark), None) => watermark.complete_until(),
            (Signal::Watermark(Watermark::END), _) => i64::MAX,
            (Signal::Tick(time), Some(_)) => self.reached_by_tick(time),
            _ => return false,
        };
        let (offset, until) = self.offset;
        self.reached = if instant <= until {
            instant.saturating_add(offset)
        } else {
            self.on_wall_clock(instant)
        };
        true
    }

    /// The time of a watermark that it follows, if more rows may have that very time.
    #[inline(always)]
    pub(crate) fn ties_at(&self, signal: Signal) -> Option<i64> {
        match signal {
            Signal::Watermark(watermark) if watermark.admits_ties() && self.is_event_time() => {
                Some(watermark.millis())
            }
            _ => None,
        }
    }

    fn reached_by_tick(&self, time: i64) -> i64 {
        if self.reached == i64::MAX { i64::MAX } else { time.saturating_sub(1) }
    }

    /// Clocks that are about to go back will show some times again, so those are not yet reached.
    #[inline(never)]
    fn on_wall_clock(&mut self, instant: i64) -> i64 {
        let Some(next) = instant.checked_add(1) else { return instant };
        let tomorrow = next.saturating_add(MILLIS_PER_DAY);
        let (offset, later_offset) = (self.zone.offset_at(next), self.zone.offset_at(tomorrow));
        let reached = instant.saturating_add(offset);
        if offset == later_offset {
            self.offset = (offset, tomorrow.saturating_sub(MILLIS_PER_DAY / 2));
            return reached;
        }
        let change = first_instant(next..tomorrow, |at| self.zone.offset_at(at) != offset);
        reached.min(change.saturating_add(later_offset - 1))
    }

    /// Sees to it that a signal comes once this time is reached.
    #[inline(always)]
    pub(crate) fn wait_for(&self, time: Option<i64>) {
        if let (Some(now), Some(time)) = (&self.now, time) {
            now.wake_at(last_instant(&self.zone, time.saturating_add(1)).saturating_add(1));
        }
    }
}

impl UnkeyedState for Progress {
    fn schema(&self) -> StateSchema {
        StateSchema { kind: StateKind::Broadcast, record: i64::SHAPE }
    }

    fn save(&self, out: &mut Vec<Vec<u8>>) {
        save_record(&self.reached, out);
    }

    fn restore(&mut self, records: &[Vec<u8>]) -> Result<()> {
        self.reached.restore(records)
    }

    fn watermark(&self) -> Option<i64> {
        let has_offset = self.reached != i64::MIN && self.reached != i64::MAX;
        let offset = if has_offset { self.zone.offset_at(self.reached) } else { 0 };
        self.is_event_time().then_some(self.reached.saturating_sub(offset))
    }

    fn reset_watermark(&mut self, millis: i64) {
        if self.is_event_time() && self.reached != i64::MAX {
            self.reached = self.reached.min(self.on_wall_clock(millis));
        }
    }
}
