//! The bounds of windows. They are times of the wall clock, in milliseconds.

use std::ops::Range;

use table_core::temporal::{MILLIS_PER_DAY, Zone};
use table_core::{Timestamp, TimestampLtz};

/// The start of the tumbling window that holds `time`.
#[inline]
pub fn start(time: i64, size: i64, offset: i64) -> i64 {
    time.saturating_sub(time.wrapping_sub(offset).rem_euclid(size))
}

/// What the clocks of `zone` show when a session ends. If they go back just then, it is the time that
/// they go back from, as for other windows.
#[inline]
pub fn session_end(zone: &Zone, end: TimestampLtz) -> Timestamp {
    let millis = end.epoch_millis();
    end.to_utc().add_millis(zone.offset_at(millis).max(zone.offset_at(millis - 1)))
}

/// The last instant at which the clocks of `zone` are before `end`.
#[inline]
pub(crate) fn last_instant(zone: &Zone, end: i64) -> i64 {
    let last = Timestamp::from_epoch_millis(end.saturating_sub(1));
    let instant = zone.to_later_instant(last);
    if zone.to_local(instant) == last {
        return instant.epoch_millis();
    }
    // The clocks skip this time, so the window ends when they jump.
    let after = instant.epoch_millis();
    first_instant(after - MILLIS_PER_DAY..after, |at| at + zone.offset_at(at) >= end) - 1
}

/// The first instant of which `holds`. It must not hold at the start, and must from the end on.
pub(crate) fn first_instant(
    Range { mut start, mut end }: Range<i64>,
    holds: impl Fn(i64) -> bool,
) -> i64 {
    while end - start > 1 {
        let middle = start + (end - start) / 2;
        if holds(middle) { end = middle } else { start = middle }
    }
    end
}
