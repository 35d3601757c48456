//! `TIME`.

use std::fmt;

use super::{MILLIS_PER_DAY, NANOS_PER_MILLI, NANOS_PER_SECOND};

const NANOS_PER_DAY: i64 = MILLIS_PER_DAY * NANOS_PER_MILLI;

/// A SQL `TIME`: a time of day. It converts to those of `chrono` and `time` with `try_into()`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

impl Time {
    /// The time that is this long after midnight. Whole days are dropped.
    #[inline]
    pub const fn from_nanos(nanos: i64) -> Self {
        Self(nanos.rem_euclid(NANOS_PER_DAY))
    }

    /// The nanoseconds since midnight.
    #[inline]
    pub const fn nanos(self) -> i64 {
        self.0
    }

    /// The time, if a clock can show it.
    #[inline]
    pub fn from_hms_nano(hour: u32, minute: u32, second: u32, nano: u32) -> Option<Self> {
        (hour < 24 && minute < 60 && second < 60 && i64::from(nano) < NANOS_PER_SECOND).then(|| {
            Self(i64::from((hour * 60 + minute) * 60 + second) * NANOS_PER_SECOND + i64::from(nano))
        })
    }

    /// The hour, the minute, the second and the nanosecond.
    #[inline]
    pub fn hms_nano(self) -> (u32, u32, u32, u32) {
        let seconds = (self.0 / NANOS_PER_SECOND) as u32;
        (seconds / 3600, seconds / 60 % 60, seconds % 60, (self.0 % NANOS_PER_SECOND) as u32)
    }

    /// Keeps `precision` digits of the second.
    #[doc(hidden)]
    #[inline]
    pub fn truncate(self, precision: u8) -> Self {
        Self(self.0 - self.0 % 10_i64.pow(9 - u32::from(precision)))
    }

    /// `13:45:10`, with exactly `precision` digits of the second.
    #[doc(hidden)]
    pub fn write_sql(self, precision: u8, out: &mut dyn fmt::Write) -> fmt::Result {
        let (hour, minute, second, nano) = self.hms_nano();
        write!(out, "{hour:02}:{minute:02}:{second:02}")?;
        match usize::from(precision) {
            0 => Ok(()),
            width => write!(out, ".{:0width$}", nano / 10_u32.pow(9 - u32::from(precision))),
        }
    }

    /// As Java's `Instant` has it: the second has 0, 3, 6 or 9 digits, as few as lose nothing.
    #[doc(hidden)]
    pub fn write_with_seconds(self, out: &mut dyn fmt::Write) -> fmt::Result {
        let precision = [0, 3, 6].into_iter().find(|&digits| self.truncate(digits) == self);
        self.write_sql(precision.unwrap_or(9), out)
    }

    /// As Java's `LocalTime` has it, which leaves out seconds that are zero.
    pub(super) fn write(self, out: &mut dyn fmt::Write) -> fmt::Result {
        match self.hms_nano() {
            (hour, minute, 0, 0) => write!(out, "{hour:02}:{minute:02}"),
            _ => self.write_with_seconds(out),
        }
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::pad(f, |out| self.write(out))
    }
}
