//! `FLOOR` and `CEIL` to a unit.

use table_core::temporal::{Length, MILLIS_PER_DAY, Unit, Zone};
use table_core::{Date, Time, Timestamp, TimestampLtz};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Down,
    Up,
}

/// To a unit above a day, only the date counts, so that Flink's `CEIL` keeps noon of March 1 in
/// March. To a smaller one, only whole milliseconds count.
#[inline(always)]
pub fn align(at: Timestamp, unit: Unit, direction: Direction) -> Timestamp {
    let Some(Length::Millis(length @ ..=MILLIS_PER_DAY)) = unit.length() else {
        return Timestamp::new(align_date(at.date(), unit, direction), Time::default());
    };
    let excess = at.epoch_millis().rem_euclid(length);
    let is_aligned = if length == 1 { at.nanos_of_milli() == 0 } else { excess == 0 };
    let step = if direction == Direction::Up && !is_aligned { length } else { 0 };
    Timestamp::from_epoch_millis(at.epoch_millis()).add_millis(step - excess)
}

/// A day or a longer unit starts at midnight on the zone's clocks, even if they change between that
/// and `instant`. A shorter one keeps the offset, so that an hour which they show twice stays two.
#[inline(always)]
pub fn align_instant(
    zone: &Zone,
    instant: TimestampLtz,
    unit: Unit,
    direction: Direction,
) -> TimestampLtz {
    let offset = zone.offset_at(instant.epoch_millis());
    let local = align(instant.to_utc().add_millis(offset), unit, direction);
    match unit.length() {
        Some(Length::Millis(..MILLIS_PER_DAY)) => local.add_millis(-offset).and_utc(),
        _ => zone.to_instant(local),
    }
}

/// A week starts on Sunday. Flink's `CEIL` moves a date on even if it starts a day, a decade or
/// more, or a quarter other than the first.
#[inline(always)]
pub fn align_date(date: Date, unit: Unit, direction: Direction) -> Date {
    let is_up = direction == Direction::Up;
    let length = match (unit, unit.length()) {
        (_, Some(Length::Months(length))) => length,
        (Unit::Week, _) => {
            let excess = date.weekday() as i32 - 1;
            return date.add_days(if is_up && excess > 0 { 7 - excess } else { -excess });
        }
        _ => return date.add_days((is_up && unit == Unit::Day).into()),
    };
    let (year, month, day) = date.ymd();
    // Centuries and millennia start in a year that ends in 1.
    let first_year = i32::from(matches!(unit, Unit::Century | Unit::Millennium));
    let excess = ((year - first_year) * 12 + month as i32 - 1).rem_euclid(length);
    let stays = day == 1 && (unit == Unit::Month || (month == 1 && length <= 12));
    let step = if is_up && !stays { length } else { 0 };
    date.add_days(1 - day as i32).add_months(step - excess)
}
