//! `Duration` and `SystemTime`.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{BridgeError, bridge, convertible, outside, since_1970, whole_millis};
use crate::temporal::NANOS_PER_SECOND;
use crate::{IntervalMillis, TimestampLtz};

bridge!(
    Duration as IntervalMillis,
    |length| whole_millis(
        length,
        length.as_millis().cast_signed(),
        length.subsec_nanos().cast_signed()
    ),
    |length| length
        .0
        .try_into()
        .map(Duration::from_millis)
        .map_err(|_| outside(length, "`Duration`"))
);
bridge!(SystemTime as TimestampLtz, |at| sql_instant(*at), |at| system_time(at));

convertible!(IntervalMillis => Duration, TimestampLtz => SystemTime);

#[inline]
fn sql_instant(at: SystemTime) -> Result<TimestampLtz, BridgeError> {
    let nanos = match at.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos().cast_signed(),
        Err(before) => -before.duration().as_nanos().cast_signed(),
    };
    Ok(since_1970(at, nanos)?.and_utc())
}

#[inline]
fn system_time(at: TimestampLtz) -> Result<SystemTime, BridgeError> {
    let nanos = at.to_utc().epoch_nanos();
    let (distance, second) = (nanos.unsigned_abs(), NANOS_PER_SECOND as u128);
    let distance = Duration::new((distance / second) as u64, (distance % second) as u32);
    let time =
        if nanos < 0 { UNIX_EPOCH.checked_sub(distance) } else { UNIX_EPOCH.checked_add(distance) };
    time.ok_or_else(|| outside(at, "`SystemTime`"))
}
