//! Dates, times, timestamps and intervals, on the proleptic Gregorian calendar.

mod date;
mod interval;
pub mod pattern;
mod time;
mod timestamp;
mod unit;
mod zone;

pub use date::Date;
pub use interval::{IntervalMillis, IntervalMonths};
pub use time::Time;
pub use timestamp::{Timestamp, TimestampLtz};
pub use unit::{Length, Unit};
pub use zone::Zone;

pub const MILLIS_PER_SECOND: i64 = 1000;
pub const MILLIS_PER_MINUTE: i64 = 60 * MILLIS_PER_SECOND;
pub const MILLIS_PER_HOUR: i64 = 60 * MILLIS_PER_MINUTE;
pub const MILLIS_PER_DAY: i64 = 24 * MILLIS_PER_HOUR;
pub const NANOS_PER_MILLI: i64 = 1_000_000;
pub const NANOS_PER_SECOND: i64 = 1000 * NANOS_PER_MILLI;

/// Gives each type, whose `Display` is what Flink prints, the same text as its `Debug`.
macro_rules! debug_as_display {
    ($($ty:ty),*) => {$(
        impl std::fmt::Debug for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    )*};
}
debug_as_display!(Date, Time, Timestamp, TimestampLtz, IntervalMonths, IntervalMillis);

/// Writes a value that is made of several parts, so that `{:>24}` pads it as a whole.
fn pad(
    f: &mut std::fmt::Formatter<'_>,
    write: impl Fn(&mut dyn std::fmt::Write) -> std::fmt::Result,
) -> std::fmt::Result {
    if f.width().is_none() {
        return write(f);
    }
    let mut text = String::new();
    write(&mut text)?;
    f.pad(&text)
}
