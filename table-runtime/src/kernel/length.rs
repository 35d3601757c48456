//! Lengths of windows, frames and intervals that come from parameters, and their checks.

use std::fmt;

use table_core::IntervalMillis;
use table_core::temporal::MILLIS_PER_DAY;

use crate::{Error, ErrorKind, Result};

/// A parameter that counts milliseconds, rows or other units.
pub trait Count {
    fn count(self) -> i64;
}

impl Count for IntervalMillis {
    fn count(self) -> i64 {
        self.0
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Count for $integer {
            fn count(self) -> i64 {
                self.into()
            }
        }
    )*};
}
integers!(i8, i16, i32, i64);

/// Adds a multiple of a parameter to `sum`. A result that saturates is beyond every limit.
pub fn add(parameter: impl Count, factor: i64, sum: i64) -> i64 {
    let exact = i128::from(parameter.count()) * i128::from(factor) + i128::from(sum);
    let is_saturated = sum == i64::MIN || sum == i64::MAX;
    if is_saturated { sum } else { exact.clamp(i64::MIN.into(), i64::MAX.into()) as i64 }
}

pub fn interval(millis: i64) -> IntervalMillis {
    IntervalMillis(millis)
}

/// For a number that has been checked.
pub fn rows<T: TryFrom<i64> + Default>(count: i64) -> T {
    count.try_into().unwrap_or_default()
}

/// A length, as an error shows it.
#[derive(Clone, Copy)]
pub struct Stated {
    value: i64,
    is_time: bool,
    /// How the query writes it. It is empty for a literal.
    written: &'static str,
}

impl Stated {
    pub fn millis(value: i64, written: &'static str) -> Self {
        Self { value, is_time: true, written }
    }

    pub fn rows(value: i64, written: &'static str) -> Self {
        Self { value, is_time: false, written }
    }
}

impl fmt::Display for Stated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_time {
            write!(f, "{}", IntervalMillis(self.value))?;
        } else {
            write!(f, "{}", self.value)?;
        }
        if self.written.is_empty() { Ok(()) } else { write!(f, " (`{}`)", self.written) }
    }
}

fn require(
    holds: bool,
    subject: &str,
    value: impl fmt::Display,
    wanted: impl fmt::Display,
) -> Result<()> {
    let refusal = || format!("{subject} is {value}, and must {wanted}");
    if holds { Ok(()) } else { Err(Error::new(ErrorKind::InvalidOption, refusal())) }
}

/// `least` is 1, 0, or the negative of `most`.
pub fn require_within(subject: &str, length: Stated, least: i64, most: i64) -> Result<()> {
    require(least < 1 || length.value > 0, subject, length, "be above zero")?;
    require(least < 0 || length.value >= 0, subject, length, "not be negative")?;
    let (limit, unit) =
        if length.is_time { (most / MILLIS_PER_DAY, "days") } else { (most, "rows") };
    let wanted = format_args!("be within the limit of {limit} {unit}");
    require((least..=most).contains(&length.value), subject, length, wanted)
}

/// `name` is that of the step, which is above zero.
pub fn require_multiple(subject: &str, size: Stated, step: Stated, name: &str) -> Result<()> {
    let wanted = format_args!("be a multiple of its {name}, which is {step}");
    require(size.value.checked_rem(step.value) == Some(0), subject, size, wanted)
}

pub fn require_shorter(subject: &str, offset: Stated, size: Stated) -> Result<()> {
    let wanted = format_args!("be shorter than its size, which is {size}");
    require(offset.value.saturating_abs() < size.value, subject, offset, wanted)
}

/// It refuses NaN too.
pub fn require_not_negative<T>(subject: &str, value: T, name: &str) -> Result<()>
where
    T: PartialOrd + Default + fmt::Display,
{
    require(
        value >= T::default(),
        subject,
        format_args!("{value} (`:{name}`)"),
        "be a number from 0 up",
    )
}
