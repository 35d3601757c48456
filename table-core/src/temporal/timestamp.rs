//! `TIMESTAMP` and `TIMESTAMP_LTZ`.

use std::fmt;
use std::num::NonZeroU32;

use super::{Date, MILLIS_PER_DAY, NANOS_PER_MILLI, Time};

/// A SQL `TIMESTAMP`: a date and a time of day, in no time zone.
///
/// It converts to `chrono::NaiveDateTime` and `time::PrimitiveDateTime` with `try_into()`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp {
    millis: i64,
    /// One more than the nanoseconds within the millisecond, so that an `Option` takes no room.
    nanos_from_one: NonZeroU32,
}

/// A SQL `TIMESTAMP_LTZ`: an instant. It prints in UTC.
///
/// It converts to `chrono::DateTime<Utc>`, `time::OffsetDateTime` and `SystemTime` with
/// `try_into()`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TimestampLtz(Timestamp);

impl Timestamp {
    /// The timestamp that is this many milliseconds after 1970-01-01 00:00.
    #[inline]
    pub const fn from_epoch_millis(millis: i64) -> Self {
        Self { millis, nanos_from_one: NonZeroU32::MIN }
    }

    /// The whole milliseconds since 1970-01-01 00:00.
    #[inline]
    pub const fn epoch_millis(self) -> i64 {
        self.millis
    }

    /// `nanos` is below one million.
    #[doc(hidden)]
    #[inline]
    pub const fn from_parts(millis: i64, nanos: u32) -> Self {
        Self { millis, nanos_from_one: NonZeroU32::MIN.saturating_add(nanos) }
    }

    #[doc(hidden)]
    #[inline]
    pub const fn nanos_of_milli(self) -> u32 {
        self.nanos_from_one.get() - 1
    }

    #[doc(hidden)]
    #[inline]
    pub fn from_epoch_nanos(nanos: i128) -> Option<Self> {
        let millis = nanos.div_euclid(NANOS_PER_MILLI.into()).try_into().ok()?;
        Some(Self::from_parts(millis, nanos.rem_euclid(NANOS_PER_MILLI.into()) as u32))
    }

    #[doc(hidden)]
    #[inline]
    pub fn epoch_nanos(self) -> i128 {
        i128::from(self.millis) * i128::from(NANOS_PER_MILLI) + i128::from(self.nanos_of_milli())
    }

    /// This time on this date.
    #[inline]
    pub fn new(date: Date, time: Time) -> Self {
        let millis = i64::from(date.epoch_days()) * MILLIS_PER_DAY + time.nanos() / NANOS_PER_MILLI;
        Self::from_parts(millis, (time.nanos() % NANOS_PER_MILLI) as u32)
    }

    /// The date.
    #[inline]
    pub fn date(self) -> Date {
        Date::from_epoch_days(self.millis.div_euclid(MILLIS_PER_DAY) as i32)
    }

    /// The time of day.
    #[inline]
    pub fn time(self) -> Time {
        let millis = self.millis.rem_euclid(MILLIS_PER_DAY);
        Time::from_nanos(millis * NANOS_PER_MILLI + i64::from(self.nanos_of_milli()))
    }

    /// The instant at which a clock in UTC shows this.
    #[inline]
    pub const fn and_utc(self) -> TimestampLtz {
        TimestampLtz(self)
    }

    /// Keeps `precision` digits of the second.
    #[doc(hidden)]
    #[inline]
    pub fn truncate(self, precision: u8) -> Self {
        match u32::from(precision) {
            digits @ 0..=3 => Self::from_epoch_millis(
                self.millis.wrapping_sub(self.millis.rem_euclid(10_i64.pow(3 - digits))),
            ),
            digits => {
                let nanos = self.nanos_of_milli();
                Self::from_parts(self.millis, nanos - nanos % 10_u32.pow(9 - digits))
            }
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn add_millis(self, millis: i64) -> Self {
        Self { millis: self.millis.wrapping_add(millis), ..self }
    }

    #[doc(hidden)]
    pub fn add_months(self, months: i32) -> Self {
        Self::new(self.date().add_months(months), self.time())
    }

    /// `2024-02-29 13:45:10`, with exactly `precision` digits of the second.
    #[doc(hidden)]
    pub fn write_sql(self, precision: u8, out: &mut dyn fmt::Write) -> fmt::Result {
        self.date().write(out)?;
        out.write_str(" ")?;
        self.time().write_sql(precision, out)
    }
}

impl TimestampLtz {
    /// The instant that is this many milliseconds after the Unix epoch.
    #[inline]
    pub const fn from_epoch_millis(millis: i64) -> Self {
        Self(Timestamp::from_epoch_millis(millis))
    }

    /// The whole milliseconds since the Unix epoch.
    #[inline]
    pub const fn epoch_millis(self) -> i64 {
        self.0.millis
    }

    /// What a clock in UTC shows at this instant.
    #[inline]
    pub const fn to_utc(self) -> Timestamp {
        self.0
    }

    /// Keeps `precision` digits of the second.
    #[doc(hidden)]
    #[inline]
    pub fn truncate(self, precision: u8) -> Self {
        Self(self.0.truncate(precision))
    }
}

impl Default for Timestamp {
    #[inline]
    fn default() -> Self {
        Self::from_epoch_millis(0)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::pad(f, |out| {
            self.date().write(out)?;
            out.write_str("T")?;
            self.time().write(out)
        })
    }
}

impl fmt::Display for TimestampLtz {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::pad(f, |out| {
            self.0.date().write(out)?;
            out.write_str("T")?;
            self.0.time().write_with_seconds(out)?;
            out.write_str("Z")
        })
    }
}
