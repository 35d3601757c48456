//! Any Rust integer is any SQL integer or `DECIMAL`, as long as its value fits.

use super::{bridge, outside, outside_decimal};
use crate::decimal::digits::POWERS_OF_TEN;
use crate::{BridgeError, Date, Decimal, IntervalMillis, IntervalMonths, Timestamp, TimestampLtz};

macro_rules! integers {
    ($($rust:ty),*) => {$(
        integers!(@each $rust: i8 "TINYINT", i16 "SMALLINT", i32 "INT", i64 "BIGINT");
        bridge!(
            [const P: u8, const S: u8] $rust as Decimal<P, S>,
            |value| i128::try_from(*value)
                .ok()
                .and_then(|whole| Decimal::<P, S>::from_scaled(whole, 0))
                .ok_or_else(|| outside_decimal(value, P, S)),
            |value| whole(value).ok_or_else(|| outside(value, concat!("`", stringify!($rust), "`")))
        );
    )*};
    (@each $rust:ty: $($sql:ident $name:literal),*) => {$(
        bridge!(
            $rust as $sql,
            |value| convert::<_, $sql>(*value, $name),
            |value| convert(value, concat!("`", stringify!($rust), "`"))
        );
    )*};
}
integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

#[inline(always)]
fn convert<A: Copy + std::fmt::Display, B: TryFrom<A>>(
    value: A,
    target: &str,
) -> Result<B, BridgeError> {
    B::try_from(value).map_err(|_| outside(value, target))
}

fn whole<const P: u8, const S: u8, T: TryFrom<i128>>(value: Decimal<P, S>) -> Option<T> {
    let unit = POWERS_OF_TEN[usize::from(S)];
    (value.unscaled() % unit == 0).then(|| T::try_from(value.unscaled() / unit).ok())?
}

// Counts since 1970 and lengths of time, as Flink bridges them.
bridge!(i32 as Date, |days| Ok(Date::from_epoch_days(*days)), |date| Ok(date.epoch_days()));
bridge!(i32 as IntervalMonths, |months| Ok(IntervalMonths(*months)), |length| Ok(length.0));

macro_rules! milliseconds {
    ($($rust:ty),*) => {$(
        milliseconds!(@as $rust, IntervalMillis, IntervalMillis, |length: IntervalMillis| Ok(length.0));
        milliseconds!(@as $rust, Timestamp, Timestamp::from_epoch_millis, epoch_millis);
        milliseconds!(@as $rust, TimestampLtz, TimestampLtz::from_epoch_millis, |at: TimestampLtz| epoch_millis(at.to_utc()));
    )*};
    (@as $rust:ty, $sql:ty, $make:expr, $count:expr) => {
        bridge!(
            $rust as $sql,
            |millis| convert(*millis, "BIGINT").map($make),
            |value| $count(value).and_then(|millis| convert(millis, concat!("`", stringify!($rust), "`")))
        );
    };
}

milliseconds!(i64, u64);

#[inline]
fn epoch_millis(at: Timestamp) -> Result<i64, BridgeError> {
    match at.nanos_of_milli() {
        0 => Ok(at.epoch_millis()),
        _ => Err(BridgeError::new(at, "is no whole number of milliseconds")),
    }
}
