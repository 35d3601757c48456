//! The dates and times of `jiff`.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, ZonedDateTime, civil};

use super::{BridgeError, bridge, convertible, outside, since_1970, whole_millis};
use crate::temporal::MILLIS_PER_DAY;
use crate::{Date, IntervalMillis, Time, Timestamp, TimestampLtz};

const MIDNIGHT_1970: civil::DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

bridge!(civil::Date as Date, |date| sql_timestamp((*date).into()).map(Timestamp::date), |date| {
    rust_timestamp(Timestamp::from_epoch_millis(i64::from(date.epoch_days()) * MILLIS_PER_DAY))
        .map(|at| at.date())
});
bridge!(
    civil::Time as Time,
    |time| Ok(Time::from_nanos(time.duration_since(civil::Time::midnight()).as_nanos() as i64)),
    |time| Ok(civil::Time::midnight() + SignedDuration::from_nanos(time.nanos()))
);
bridge!(civil::DateTime as Timestamp, |at| sql_timestamp(*at), |at| rust_timestamp(at));
bridge!(jiff::Timestamp as TimestampLtz, |at| sql_instant(*at), |at| rust_instant(at));
// SQL keeps the instant and not the zone, so it comes back in UTC.
bridge!(ZonedDateTime as TimestampLtz, |at| sql_instant(at.timestamp()), |at| rust_instant(at)
    .map(|at| at.to_zoned_datetime(TimeZone::UTC)));
bridge!(
    SignedDuration as IntervalMillis,
    |length| whole_millis(length, length.as_millis(), length.subsec_nanos()),
    |length| Ok(SignedDuration::from_millis(length.0))
);

convertible! {
    Date => civil::Date, Time => civil::Time, Timestamp => civil::DateTime,
    TimestampLtz => jiff::Timestamp, TimestampLtz => ZonedDateTime, IntervalMillis => SignedDuration
}

fn sql_timestamp(at: civil::DateTime) -> Result<Timestamp, BridgeError> {
    since_1970(at, at.duration_since(MIDNIGHT_1970).as_nanos())
}

fn sql_instant(at: jiff::Timestamp) -> Result<TimestampLtz, BridgeError> {
    since_1970(at, at.as_nanosecond()).map(Timestamp::and_utc)
}

fn since_midnight_1970(at: Timestamp) -> SignedDuration {
    let nanos = at.nanos_of_milli().into();
    SignedDuration::from_millis(at.epoch_millis()) + SignedDuration::from_nanos(nanos)
}

fn rust_timestamp(at: Timestamp) -> Result<civil::DateTime, BridgeError> {
    MIDNIGHT_1970
        .checked_add(since_midnight_1970(at))
        .map_err(|_| outside(at, "the years of `jiff`"))
}

fn rust_instant(at: TimestampLtz) -> Result<jiff::Timestamp, BridgeError> {
    jiff::Timestamp::from_duration(since_midnight_1970(at.to_utc()))
        .map_err(|_| outside(at, "the years of `jiff`"))
}
