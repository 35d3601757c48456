//! `TIMESTAMPDIFF` and `OVERLAPS`.

use table_core::temporal::{Length, MILLIS_PER_SECOND, NANOS_PER_SECOND, Unit};
use table_core::{Date, Timestamp};

/// The whole units from `start` to `end`. As in Flink, those below a second count whole seconds.
#[inline(always)]
pub fn difference(start: Timestamp, end: Timestamp, unit: Unit) -> i64 {
    let millis = end.epoch_millis().wrapping_sub(start.epoch_millis());
    let seconds = millis / MILLIS_PER_SECOND;
    match (unit, unit.length()) {
        (Unit::Millisecond, _) => seconds * MILLIS_PER_SECOND,
        (Unit::Microsecond, _) => seconds.wrapping_mul(NANOS_PER_SECOND / 1000),
        (_, Some(Length::Months(length))) => (months_between(start, end) / length).into(),
        (_, Some(Length::Millis(length))) => millis / length,
        (_, None) => seconds.wrapping_mul(NANOS_PER_SECOND),
    }
}

/// Flink takes a month off for an earlier time of day even where the result is negative.
fn months_between(start: Timestamp, end: Timestamp) -> i32 {
    let (first, last) = (start.date(), end.date());
    let months = if first <= last { whole_months(first, last) } else { -whole_months(last, first) };
    let is_short =
        first.add_months(months) == last && end.time().truncate(3) < start.time().truncate(3);
    months - i32::from(is_short)
}

fn whole_months(earlier: Date, later: Date) -> i32 {
    let month_number = |date: Date| {
        let (year, month, _) = date.ymd();
        year * 12 + month as i32
    };
    let months = month_number(later) - month_number(earlier);
    months - i32::from(earlier.add_months(months) > later)
}

/// A period includes both its ends, which may come in either order.
#[inline]
pub fn overlaps<T: Ord + Copy>(a: T, b: T, c: T, d: T) -> bool {
    a.max(b) >= c.min(d) && c.max(d) >= a.min(b)
}

/// As in Flink, a period with one NULL is read from its second value to its first.
#[inline]
pub fn overlaps_nullable<T: Ord + Copy>(
    a: Option<T>,
    b: Option<T>,
    c: Option<T>,
    d: Option<T>,
) -> Option<bool> {
    let is_in_order = |start: Option<T>, end: Option<T>| Some(start? <= end?);
    let period = |a, b| if is_in_order(a, b) == Some(true) { (a, b) } else { (b, a) };
    let ((start, end), (other_start, other_end)) = (period(a, b), period(c, d));
    match (is_in_order(other_start, end), is_in_order(start, other_end)) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        (one, other) => one.and(other),
    }
}
