//! The dates and times of the `time` crate.

use time::{Duration, Month, OffsetDateTime, PrimitiveDateTime, UtcDateTime, Weekday};

use super::{BridgeError, bridge, convertible, outside, parsed, since_1970, whole_millis};
use crate::{Date, IntervalMillis, Time, Timestamp, TimestampLtz};

const JULIAN_DAY_OF_1970: i32 = 2_440_588;

bridge!(time::Date as Date, |date| Ok(sql_date(*date)), |date| rust_date(date));
bridge!(time::Time as Time, |time| Ok(sql_time(*time)), |time| Ok(rust_time(time)));
bridge!(
    PrimitiveDateTime as Timestamp,
    |at| Ok(Timestamp::new(sql_date(at.date()), sql_time(at.time()))),
    |at| rust_timestamp(at)
);
// SQL keeps the instant and not the offset, so it comes back in UTC.
bridge!(
    OffsetDateTime as TimestampLtz,
    |at| since_1970(at, at.unix_timestamp_nanos()).map(Timestamp::and_utc),
    |at| rust_timestamp(at.to_utc()).map(PrimitiveDateTime::assume_utc)
);
bridge!(
    UtcDateTime as TimestampLtz,
    |at| since_1970(at, at.unix_timestamp_nanos()).map(Timestamp::and_utc),
    |at| rust_timestamp(at.to_utc()).map(PrimitiveDateTime::as_utc)
);
bridge!(
    Duration as IntervalMillis,
    |length| whole_millis(length, length.whole_milliseconds(), length.subsec_nanoseconds()),
    |length| Ok(Duration::milliseconds(length.0))
);
bridge!(Month as String, |month| Ok(month.to_string()), |name| parsed(name, "month"));
bridge!(Weekday as String, |day| Ok(day.to_string()), |name| parsed(name, "day of the week"));

convertible! {
    Date => time::Date, Time => time::Time, Timestamp => PrimitiveDateTime,
    TimestampLtz => OffsetDateTime, TimestampLtz => UtcDateTime, IntervalMillis => Duration
}

#[inline]
fn sql_date(date: time::Date) -> Date {
    Date::from_epoch_days(date.to_julian_day() - JULIAN_DAY_OF_1970)
}

#[inline]
fn sql_time(time: time::Time) -> Time {
    Time::from_nanos((time - time::Time::MIDNIGHT).whole_nanoseconds() as i64)
}

#[inline]
fn rust_date(date: Date) -> Result<time::Date, BridgeError> {
    let day = date.epoch_days().saturating_add(JULIAN_DAY_OF_1970);
    time::Date::from_julian_day(day).map_err(|_| outside(date, "`time::Date`"))
}

#[inline]
fn rust_time(time: Time) -> time::Time {
    time::Time::MIDNIGHT + Duration::nanoseconds(time.nanos())
}

#[inline]
fn rust_timestamp(at: Timestamp) -> Result<PrimitiveDateTime, BridgeError> {
    let utc = UtcDateTime::from_unix_timestamp_nanos(at.epoch_nanos());
    let utc = utc.map_err(|_| outside(at, "the years of `time`"))?;
    Ok(PrimitiveDateTime::new(utc.date(), utc.time()))
}
