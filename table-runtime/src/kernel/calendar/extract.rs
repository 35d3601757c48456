//! `EXTRACT`. The unit is a constant, so that each call inlines to one arm.

use table_core::temporal::{
    Length, MILLIS_PER_DAY, MILLIS_PER_HOUR, MILLIS_PER_MINUTE, MILLIS_PER_SECOND, NANOS_PER_MILLI,
    NANOS_PER_SECOND, Unit,
};
use table_core::{IntervalMillis, IntervalMonths, Timestamp};

#[inline(always)]
pub fn extract(at: Timestamp, unit: Unit) -> i64 {
    let date = at.date();
    let year = || i64::from(date.ymd().0);
    // The year 2000 is the last of the 20th century.
    let era_of = |years: i64| match year() {
        year @ 1.. => (year + years - 1) / years,
        year => (year - years + 1) / years,
    };
    match unit {
        Unit::Millennium => era_of(1000),
        Unit::Century => era_of(100),
        Unit::Decade => year() / 10,
        Unit::Year => year(),
        Unit::IsoYear => date.iso_week().0.into(),
        Unit::Quarter => date.ymd().1.div_ceil(3).into(),
        Unit::Month => date.ymd().1.into(),
        Unit::Week => date.iso_week().1.into(),
        Unit::Day => date.ymd().2.into(),
        Unit::DayOfWeek => date.weekday().into(),
        Unit::IsoDayOfWeek => date.iso_weekday().into(),
        Unit::DayOfYear => date.day_of_year().into(),
        Unit::Hour | Unit::Minute | Unit::Second | Unit::Millisecond => {
            extract_of_millis(IntervalMillis(at.time().nanos() / NANOS_PER_MILLI), unit)
        }
        Unit::Microsecond => at.time().nanos() % NANOS_PER_SECOND / 1000,
        Unit::Nanosecond => at.time().nanos() % NANOS_PER_SECOND,
        Unit::Epoch => at.epoch_millis() / MILLIS_PER_SECOND,
    }
}

/// For `DAY` to `MILLISECOND`. Each part has the interval's sign.
#[inline(always)]
pub fn extract_of_millis(IntervalMillis(millis): IntervalMillis, unit: Unit) -> i64 {
    match unit {
        Unit::Hour => millis % MILLIS_PER_DAY / MILLIS_PER_HOUR,
        Unit::Minute => millis % MILLIS_PER_HOUR / MILLIS_PER_MINUTE,
        Unit::Second => millis % MILLIS_PER_MINUTE / MILLIS_PER_SECOND,
        Unit::Millisecond => millis % MILLIS_PER_SECOND,
        _ => millis / MILLIS_PER_DAY,
    }
}

#[inline(always)]
pub fn extract_of_months(IntervalMonths(months): IntervalMonths, unit: Unit) -> i64 {
    i64::from(match (unit, unit.length()) {
        (Unit::Quarter, _) => (months % 12 - 1) / 3 + 1,
        (_, Some(Length::Months(length @ 12..))) => months / length,
        _ => months % 12,
    })
}
