//! The types that are SQL values themselves.

use super::bridge;
use crate::{Date, Decimal, IntervalMillis, IntervalMonths, Time, Timestamp, TimestampLtz};

macro_rules! same_type {
    ($($ty:ty),*) => {$(
        bridge!($ty as $ty, |value| Ok(*value), |value| Ok(value));
    )*};
}
same_type!(bool, f32, f64, Date, Time, Timestamp, TimestampLtz, IntervalMillis, IntervalMonths);

bridge!(f32 as f64, |value| Ok(f64::from(*value)), |value| {
    let narrow = value as f32;
    if narrow.is_finite() == value.is_finite() {
        Ok(narrow)
    } else {
        Err(super::outside(value, "`f32`"))
    }
});

bridge!(
    [const P: u8, const S: u8, const P2: u8, const S2: u8] Decimal<P, S> as Decimal<P2, S2>,
    |value| value.rescale::<P2, S2>().ok_or_else(|| super::outside_decimal(value, P2, S2)),
    |value| value.rescale().ok_or_else(|| super::outside_decimal(value, P, S))
);
