//! The two kinds of `INTERVAL`.

use std::fmt;

use super::{MILLIS_PER_HOUR, MILLIS_PER_MINUTE, MILLIS_PER_SECOND};

/// A SQL interval of years and months, in months. It prints as `P14M`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IntervalMonths(pub i32);

/// A SQL interval of days to seconds, in milliseconds. It prints as `PT36H`.
///
/// It converts to the duration types of `std`, `chrono` and `time` with `try_into()`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IntervalMillis(pub i64);

impl fmt::Display for IntervalMonths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::pad(f, |out| match self.0 {
            0 => out.write_str("P0D"),
            months => write!(out, "P{months}M"),
        })
    }
}

/// As Java's `Duration` has it, where each part carries the sign.
impl fmt::Display for IntervalMillis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hours = self.0 / MILLIS_PER_HOUR;
        let minutes = self.0 % MILLIS_PER_HOUR / MILLIS_PER_MINUTE;
        let millis = self.0 % MILLIS_PER_MINUTE;
        super::pad(f, |out| {
            out.write_str("PT")?;
            for (count, unit) in [(hours, 'H'), (minutes, 'M')] {
                if count != 0 {
                    write!(out, "{count}{unit}")?;
                }
            }
            if millis != 0 || self.0 == 0 {
                write!(out, "{}S", millis as f64 / MILLIS_PER_SECOND as f64)?;
            }
            Ok(())
        })
    }
}
