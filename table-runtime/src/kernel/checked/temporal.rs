//! Sums of dates, times and intervals.

use table_core::temporal::MILLIS_PER_DAY;
use table_core::{Date, IntervalMillis, IntervalMonths, Time, Timestamp, TimestampLtz};

use super::Fault;
use crate::kernel::calendar::{self, Unit};
use crate::kernel::integer::division_by_zero;
use crate::kernel::temporal::{Interval, Shift};

/// As [`Shift`], with `None` for a result that the type does not hold.
pub trait CheckedShift<I>: Sized {
    const NAME: &str;

    fn checked_shift(self, by: I) -> Option<Self>;
}

macro_rules! shifts {
    ($($point:ty, $name:literal, $interval:ident: |$at:ident, $by:ident| $shifted:expr;)*) => {$(
        impl CheckedShift<$interval> for $point {
            const NAME: &str = $name;

            #[inline(always)]
            fn checked_shift(self, $by: $interval) -> Option<Self> {
                let $at = self;
                $shifted
            }
        }
    )*};
}
shifts! {
    Date, "DATE", IntervalMillis: |date, by| {
        let days = i64::from(date.epoch_days()) + by.0 / MILLIS_PER_DAY;
        days.try_into().ok().map(Date::from_epoch_days)
    };
    // A date stops at the calendar's ends.
    Date, "DATE", IntervalMonths: |date, by| {
        Some(date.shift(by)).filter(|date| ![i32::MIN, i32::MAX].contains(&date.epoch_days()))
    };
    // A time of day goes round the clock, which is no overflow.
    Time, "TIME", IntervalMillis: |time, by| Some(time.shift(by));
    Timestamp, "TIMESTAMP", IntervalMillis: |at, by| {
        at.epoch_millis().checked_add(by.0).map(|_| at.shift(by))
    };
    Timestamp, "TIMESTAMP", IntervalMonths: |at, by| {
        Some(Timestamp::new(super::cast::date(at).ok()?.checked_shift(by)?, at.time()))
    };
    TimestampLtz, "TIMESTAMP_LTZ", IntervalMillis: |at, by| Some(at.to_utc().checked_shift(by)?.and_utc());
    TimestampLtz, "TIMESTAMP_LTZ", IntervalMonths: |at, by| Some(at.to_utc().checked_shift(by)?.and_utc());
    IntervalMillis, "INTERVAL", IntervalMillis: |length, by| length.0.checked_add(by.0).map(IntervalMillis);
    IntervalMonths, "INTERVAL", IntervalMonths: |length, by| length.0.checked_add(by.0).map(IntervalMonths);
}

#[cold]
#[inline(never)]
fn overflow(name: &str) -> Fault {
    Fault::new(format!(
        "the result overflows {name} (check the unit of each operand, or use a shorter interval)"
    ))
}

#[inline(always)]
fn interval<I: Interval>(count: Option<i64>) -> Result<I, Fault> {
    let fitting = count.filter(|&count| I::from_count(count).count() == count);
    fitting.map(I::from_count).ok_or_else(|| overflow("INTERVAL"))
}

#[inline(always)]
fn truncated<I: Interval>(count: f64) -> Result<I, Fault> {
    interval(super::cast::float_to_integer::<i64, i64>(count).ok())
}

#[inline(always)]
pub fn add<T: CheckedShift<I>, I>(point: T, interval: I) -> Result<T, Fault> {
    point.checked_shift(interval).ok_or_else(|| overflow(T::NAME))
}

#[inline(always)]
pub fn subtract<T: CheckedShift<I>, I: Interval>(point: T, interval: I) -> Result<T, Fault> {
    add(point, negate(interval)?)
}

#[inline(always)]
pub fn negate<I: Interval>(length: I) -> Result<I, Fault> {
    interval(length.count().checked_neg())
}

#[inline(always)]
pub fn multiply<I: Interval>(length: I, factor: i64) -> Result<I, Fault> {
    interval(length.count().checked_mul(factor))
}

#[inline]
pub fn scale<I: Interval>(length: I, factor: f64) -> Result<I, Fault> {
    truncated(length.count() as f64 * factor)
}

pub fn divide<I: Interval>(length: I, divisor: f64) -> Result<I, Fault> {
    if divisor == 0.0 {
        Err(division_by_zero())
    } else {
        truncated(length.count() as f64 / divisor)
    }
}

#[inline(always)]
pub fn from_count<I: Interval>(count: i64) -> Result<I, Fault> {
    interval(Some(count))
}

#[inline]
pub fn millis_after(end: Timestamp, start: Timestamp) -> Result<IntervalMillis, Fault> {
    interval(end.epoch_millis().checked_sub(start.epoch_millis()))
}

/// `TIMESTAMPDIFF`, whose count of nanoseconds overflows after 292 years.
#[inline(always)]
pub fn difference(start: Timestamp, end: Timestamp, unit: Unit) -> Result<i64, Fault> {
    let per_milli = match unit {
        Unit::Nanosecond => 1_000_000,
        Unit::Microsecond => 1000,
        _ => 1,
    };
    match millis_after(end, start)?.0.checked_mul(per_milli) {
        Some(_) => Ok(calendar::difference(start, end, unit)),
        None => Err(Fault::new("the result overflows BIGINT (count in a longer unit)")),
    }
}
