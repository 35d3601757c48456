//! The units that `EXTRACT`, `FLOOR`, `TIMESTAMPADD` and their kin name.

use super::{MILLIS_PER_DAY, MILLIS_PER_HOUR, MILLIS_PER_MINUTE, MILLIS_PER_SECOND};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Millennium,
    Century,
    Decade,
    Year,
    IsoYear,
    Quarter,
    Month,
    Week,
    Day,
    /// From 1 for Sunday.
    DayOfWeek,
    /// From 1 for Monday.
    IsoDayOfWeek,
    DayOfYear,
    Hour,
    Minute,
    Second,
    Millisecond,
    Microsecond,
    Nanosecond,
    /// The seconds since 1970.
    Epoch,
}

/// How long a unit is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Months(i32),
    Millis(i64),
}

impl Unit {
    /// `None` for a unit that no interval can hold.
    #[inline(always)]
    pub const fn length(self) -> Option<Length> {
        Some(match self {
            Self::Millennium => Length::Months(12_000),
            Self::Century => Length::Months(1200),
            Self::Decade => Length::Months(120),
            Self::Year | Self::IsoYear => Length::Months(12),
            Self::Quarter => Length::Months(3),
            Self::Month => Length::Months(1),
            Self::Week => Length::Millis(7 * MILLIS_PER_DAY),
            Self::Day => Length::Millis(MILLIS_PER_DAY),
            Self::Hour => Length::Millis(MILLIS_PER_HOUR),
            Self::Minute => Length::Millis(MILLIS_PER_MINUTE),
            Self::Second => Length::Millis(MILLIS_PER_SECOND),
            Self::Millisecond => Length::Millis(1),
            _ => return None,
        })
    }

    /// Whether it is one of `HOUR` to `MILLISECOND`.
    #[inline(always)]
    pub const fn is_of_clock(self) -> bool {
        matches!(self, Self::Hour | Self::Minute | Self::Second | Self::Millisecond)
    }
}
