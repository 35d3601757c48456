//! `DATE`, and the calendar.

use std::fmt;

/// A SQL `DATE`. It converts to the date types of `chrono` and `time` with `try_into()`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(i32);

/// The calendar repeats every 400 years. Its sums count years from March, so that a leap day is
/// the last of its year.
const DAYS_PER_CYCLE: i64 = 146_097;
const DAYS_FROM_MARCH_OF_YEAR_0_TO_1970: i64 = 719_468;

impl Date {
    /// The date that is this many days after 1970-01-01.
    #[inline]
    pub const fn from_epoch_days(days: i32) -> Self {
        Self(days)
    }

    /// The days since 1970-01-01.
    #[inline]
    pub const fn epoch_days(self) -> i32 {
        self.0
    }

    /// The date, if the calendar has it. Months and days count from 1.
    #[inline]
    pub fn from_ymd(year: i32, month: u32, day: u32) -> Option<Self> {
        if !(1..=12).contains(&month) || !(1..=Self::days_in_month(year, month)).contains(&day) {
            return None;
        }
        let year = i64::from(year) - i64::from(month <= 2);
        let day_of_year = days_before_month((month + 9) % 12) + day - 1;
        let days = year.div_euclid(400) * DAYS_PER_CYCLE
            + i64::from(days_before_year(year.rem_euclid(400) as u32) + day_of_year);
        (days - DAYS_FROM_MARCH_OF_YEAR_0_TO_1970).try_into().ok().map(Self)
    }

    /// The year, the month and the day of the month.
    #[inline]
    pub fn ymd(self) -> (i32, u32, u32) {
        let days = i64::from(self.0) + DAYS_FROM_MARCH_OF_YEAR_0_TO_1970;
        let day_of_cycle = days.rem_euclid(DAYS_PER_CYCLE) as u32;
        let guess = day_of_cycle / 365;
        let year_of_cycle = guess - u32::from(days_before_year(guess) > day_of_cycle);
        let day_of_year = day_of_cycle - days_before_year(year_of_cycle);
        let months_since_march = (5 * day_of_year + 2) / 153;
        let month = (months_since_march + 2) % 12 + 1;
        let year = days.div_euclid(DAYS_PER_CYCLE) as i32 * 400 + year_of_cycle as i32;
        (
            year + i32::from(month <= 2),
            month,
            day_of_year - days_before_month(months_since_march) + 1,
        )
    }

    #[doc(hidden)]
    #[inline]
    pub fn days_in_month(year: i32, month: u32) -> u32 {
        match month {
            2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn add_days(self, days: i32) -> Self {
        Self(self.0.wrapping_add(days))
    }

    /// A day that the new month lacks becomes its last. Past the calendar's ends, the date stops.
    #[doc(hidden)]
    pub fn add_months(self, months: i32) -> Self {
        let (year, month, day) = self.ymd();
        let total = i64::from(year) * 12 + i64::from(month - 1) + i64::from(months);
        let (year, month) = (total.div_euclid(12) as i32, total.rem_euclid(12) as u32 + 1);
        Self::from_ymd(year, month, day.min(Self::days_in_month(year, month)))
            .unwrap_or(Self(if months < 0 { i32::MIN } else { i32::MAX }))
    }

    /// 1 for Monday to 7 for Sunday.
    #[doc(hidden)]
    #[inline]
    pub fn iso_weekday(self) -> u32 {
        (i64::from(self.0) + 3).rem_euclid(7) as u32 + 1
    }

    /// 1 for Sunday to 7 for Saturday.
    #[doc(hidden)]
    #[inline]
    pub fn weekday(self) -> u32 {
        self.iso_weekday() % 7 + 1
    }

    /// 1 for the first of January.
    #[doc(hidden)]
    pub fn day_of_year(self) -> u32 {
        let (year, month, day) = self.ymd();
        (1..month).map(|month| Self::days_in_month(year, month)).sum::<u32>() + day
    }

    /// The ISO year and week: those of the Thursday of this date's week.
    #[doc(hidden)]
    pub fn iso_week(self) -> (i32, u32) {
        let thursday = self.add_days(4 - self.iso_weekday() as i32);
        (thursday.ymd().0, (thursday.day_of_year() - 1) / 7 + 1)
    }

    #[doc(hidden)]
    pub fn write(self, out: &mut dyn fmt::Write) -> fmt::Result {
        match self.ymd() {
            (year @ 0..=9999, month, day) => write!(out, "{year:04}-{month:02}-{day:02}"),
            (year, month, day) => write!(out, "{year:+05}-{month:02}-{day:02}"),
        }
    }
}

#[inline]
fn days_before_year(year_of_cycle: u32) -> u32 {
    year_of_cycle * 365 + year_of_cycle / 4 - year_of_cycle / 100 + year_of_cycle / 400
}

/// From March on, five months make 153 days.
#[inline]
fn days_before_month(months_since_march: u32) -> u32 {
    (153 * months_since_march + 2) / 5
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::pad(f, |out| self.write(out))
    }
}
