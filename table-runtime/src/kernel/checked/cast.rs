//! Casts to a type that does not hold every value.
//!
//! Flink makes some of them in two steps. The first then checks against the final type `Fit`, so that
//! its error names that type, and gives the type `Out` between the steps.

use std::str::FromStr;

use table_core::decimal::digits::{self, Rounding};
use table_core::temporal::MILLIS_PER_DAY;
use table_core::{Date, Decimal, Timestamp};

use super::float::Float;
use super::integer::Checked;
use super::{Fault, Number, misfit};
use crate::kernel::decimal;

#[inline(always)]
pub fn integer<Fit: Checked>(value: impl Into<i64>) -> Result<Fit, Fault> {
    let value = value.into();
    i128::from(value).try_into().map_err(|_| misfit(value, &Fit::name()))
}

#[inline]
pub fn float_to_integer<Fit: Checked, Out: From<Fit>>(value: impl Float) -> Result<Out, Fault> {
    let value: f64 = value.into();
    // The cast saturates at 2^63, which is itself beyond every integer type.
    let whole = (-(2.0_f64.powi(63))..2.0_f64.powi(63)).contains(&value).then_some(value as i64);
    match whole.and_then(|whole| Fit::try_from(whole.into()).ok()) {
        Some(whole) => Ok(Out::from(whole)),
        None => Err(misfit(format_args!("{value:?}"), &Fit::name())),
    }
}

#[inline]
pub fn decimal_to_integer<Fit: Checked, const P: u8, const S: u8>(
    value: Decimal<P, S>,
) -> Result<i64, Fault> {
    let whole = digits::shift(value.unscaled(), -i32::from(S), Rounding::TowardsZero);
    let whole = whole.and_then(|whole| Fit::try_from(whole).ok());
    whole.map(Into::into).ok_or_else(|| misfit(value, &Fit::name()))
}

#[inline]
pub fn double_to_float(value: f64) -> Result<f32, Fault> {
    match value as f32 {
        float if float.is_infinite() && value.is_finite() => {
            Err(misfit(format_args!("{value:?}"), &f32::name()))
        }
        float => Ok(float),
    }
}

#[inline]
pub fn text_to_float<T: Float + FromStr>(text: &str) -> Result<T, Fault> {
    let value: T = crate::kernel::cast::parse_float(text)?;
    if value.into().is_infinite() && !text.contains("Infinity") {
        return Err(misfit(crate::excerpt(text), &T::name()));
    }
    Ok(value)
}

#[inline(always)]
pub fn rescale<const P: u8, const S: u8, const FROM_P: u8, const FROM_S: u8>(
    value: Decimal<FROM_P, FROM_S>,
) -> Result<Decimal<P, S>, Fault> {
    value.rescale().ok_or_else(|| misfit(value, &Decimal::<P, S>::name()))
}

#[inline(always)]
pub fn integer_to_decimal<const P: u8, const S: u8>(
    value: impl Into<i64>,
) -> Result<Decimal<P, S>, Fault> {
    let value = value.into();
    decimal::from_integer(value).ok_or_else(|| misfit(value, &Decimal::<P, S>::name()))
}

pub fn float_to_decimal<const P: u8, const S: u8>(
    value: impl Float,
) -> Result<Decimal<P, S>, Fault> {
    let value: f64 = value.into();
    decimal::from_float(value)?
        .ok_or_else(|| misfit(format_args!("{value:?}"), &Decimal::<P, S>::name()))
}

#[inline]
pub fn date(at: Timestamp) -> Result<Date, Fault> {
    let days = at.epoch_millis().div_euclid(MILLIS_PER_DAY).try_into();
    days.map(Date::from_epoch_days)
        .map_err(|_| misfit(format_args!("the time {} ms after 1970", at.epoch_millis()), "DATE"))
}
