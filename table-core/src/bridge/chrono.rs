//! The dates and times of `chrono`.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use chrono::{Month, Months, TimeZone, Timelike, Utc, Weekday};

use super::{BridgeError, FromSql, ToSql, bridge, convertible, outside, parsed, whole_millis};
use crate::{Date, IntervalMillis, IntervalMonths, Lend, Time, Timestamp, TimestampLtz};

/// `chrono` counts days from the year 1.
const DAYS_BEFORE_1970: i32 = 719_163;

bridge!(NaiveDate as Date, |date| Ok(sql_date(*date)), |date| chrono_date(date));
bridge!(NaiveTime as Time, |time| sql_time(*time), |time| Ok(chrono_time(time)));
bridge!(NaiveDateTime as Timestamp, |at| sql_timestamp(*at), |at| chrono_timestamp(at));
bridge!(
    TimeDelta as IntervalMillis,
    |length| whole_millis(length, length.num_milliseconds().into(), length.subsec_nanos()),
    |length| TimeDelta::try_milliseconds(length.0).ok_or_else(|| outside(length, "`TimeDelta`"))
);
bridge!(
    Months as IntervalMonths,
    |months| i32::try_from(months.as_u32())
        .map(IntervalMonths)
        .map_err(|_| outside(months.as_u32(), "an INTERVAL of months")),
    |length| length.0.try_into().map(Months::new).map_err(|_| outside(length, "`Months`"))
);

bridge!(Month as String, |month| Ok(month.name()), |name| parsed(name, "month"));
bridge!(Weekday as String, |day| Ok(day.to_string()), |name| parsed(name, "day of the week"));

convertible! {
    Date => NaiveDate,
    Time => NaiveTime,
    Timestamp => NaiveDateTime,
    TimestampLtz => DateTime<Utc>,
    TimestampLtz => DateTime<FixedOffset>,
    IntervalMillis => TimeDelta
}

/// SQL keeps the instant and not the offset, so a `DateTime` comes back in UTC or in local time.
impl<Zone: TimeZone> ToSql<TimestampLtz> for DateTime<Zone> {
    #[inline]
    fn to_sql(&self) -> Result<impl Lend<Value = TimestampLtz>, BridgeError> {
        sql_timestamp(self.naive_utc()).map(Timestamp::and_utc)
    }
}

impl<Zone: TimeZone> FromSql<'_, TimestampLtz> for DateTime<Zone>
where
    Self: From<DateTime<Utc>>,
{
    #[inline]
    fn from_sql(value: TimestampLtz) -> Result<Self, BridgeError> {
        Ok(chrono_timestamp(value.to_utc())?.and_utc().into())
    }
}

#[inline]
fn sql_date(date: NaiveDate) -> Date {
    Date::from_epoch_days(date.num_days_from_ce() - DAYS_BEFORE_1970)
}

#[inline]
fn sql_time(time: NaiveTime) -> Result<Time, BridgeError> {
    if time.nanosecond() >= 1_000_000_000 {
        return Err(BridgeError::new(time, "is a leap second, which SQL does not have"));
    }
    let seconds = i64::from(time.num_seconds_from_midnight());
    Ok(Time::from_nanos(seconds * 1_000_000_000 + i64::from(time.nanosecond())))
}

#[inline]
fn sql_timestamp(at: NaiveDateTime) -> Result<Timestamp, BridgeError> {
    sql_time(at.time())?;
    let at = at.and_utc();
    Ok(Timestamp::from_parts(at.timestamp_millis(), at.timestamp_subsec_nanos() % 1_000_000))
}

#[inline]
fn chrono_date(date: Date) -> Result<NaiveDate, BridgeError> {
    let days = date.epoch_days().checked_add(DAYS_BEFORE_1970);
    days.and_then(NaiveDate::from_num_days_from_ce_opt).ok_or_else(|| outside(date, "`chrono`"))
}

#[inline]
fn chrono_time(time: Time) -> NaiveTime {
    let (hour, minute, second, nano) = time.hms_nano();
    NaiveTime::from_hms_nano_opt(hour, minute, second, nano).unwrap_or_default()
}

#[inline]
fn chrono_timestamp(at: Timestamp) -> Result<NaiveDateTime, BridgeError> {
    let millis = at.epoch_millis();
    let nanos = millis.rem_euclid(1000) as u32 * 1_000_000 + at.nanos_of_milli();
    let instant = DateTime::from_timestamp(millis.div_euclid(1000), nanos);
    instant.map(|instant| instant.naive_utc()).ok_or_else(|| outside(at, "`chrono`"))
}
