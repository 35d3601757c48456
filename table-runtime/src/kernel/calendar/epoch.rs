//! Instants from counts since 1970. One outside the years 0 to 9999 is NULL.

use std::ops::RangeInclusive;

use table_core::temporal::MILLIS_PER_SECOND;
use table_core::{Timestamp, TimestampLtz};

use crate::kernel::Fault;

const SECONDS: RangeInclusive<i64> = -62_167_219_200..=253_402_300_799;

/// `count` is in seconds if `digits` is 0, in milliseconds if it is 3, and so on.
#[inline(always)]
pub fn from_epoch(count: i64, digits: i32) -> Result<Option<TimestampLtz>, Fault> {
    let nanos = nanos_per_unit(digits)?;
    Ok(match digits {
        0 => count.checked_mul(MILLIS_PER_SECOND).map(Timestamp::from_epoch_millis),
        3 => Some(Timestamp::from_epoch_millis(count)),
        _ => Timestamp::from_epoch_nanos(i128::from(count) * i128::from(nanos)),
    }
    .and_then(within_range))
}

/// NaN is NULL too.
#[inline]
pub fn from_fractional_epoch(count: f64, digits: i32) -> Result<Option<TimestampLtz>, Fault> {
    let nanos = count * nanos_per_unit(digits)? as f64;
    Ok(Timestamp::from_epoch_nanos(nanos as i128)
        .filter(|_| !count.is_nan())
        .and_then(within_range))
}

#[inline(always)]
fn nanos_per_unit(digits: i32) -> Result<i64, Fault> {
    match digits {
        0..=9 => Ok(10_i64.pow(9 - digits as u32)),
        _ => Err(Fault::new(format!("the precision {digits} is not between 0 and 9"))),
    }
}

#[inline(always)]
fn within_range(at: Timestamp) -> Option<TimestampLtz> {
    SECONDS.contains(&at.epoch_millis().div_euclid(MILLIS_PER_SECOND)).then(|| at.and_utc())
}
