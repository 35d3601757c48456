//! The bounds of windows. They are times of the wall clock, in milliseconds.

use table_core::Timestamp;
use table_core::temporal::{MILLIS_PER_DAY, Zone};

/// The start of the tumbling window that holds `time`.
#[inline]
pub fn start(time: i64, size: i64, offset: i64) -> i64 {
    time.saturating_sub(time.wrapping_sub(offset).rem_euclid(size))
}

/// The last instant at which the clocks of `zone` are before `end`.
#[inline]
pub fn last_instant(zone: &Zone, end: i64) -> i64 {
    let last = Timestamp::from_epoch_millis(end.saturating_sub(1));
    let instant = zone.to_later_instant(last);
    if zone.to_local(instant) == last {
        return instant.epoch_millis();
    }
    // The clocks skip this time, so the window ends when they jump.
    let (mut before, mut after) = (instant.epoch_millis() - MILLIS_PER_DAY, instant.epoch_millis());
    while after - before > 1 {
        let middle = before + (after - before) / 2;
        if middle + zone.offset_at(middle) < end { before = middle } else { after = middle }
    }
    before
}
