//! Decimals as Flink has them. A result that does not fit `DECIMAL(P, S)` is NULL.

use table_core::Decimal;
use table_core::decimal::arithmetic::{self, Scaled};
pub use table_core::decimal::arithmetic::{add, multiply, round, sign, subtract};
use table_core::decimal::digits::{self, Rounding};

use super::Fault;
use super::integer::division_by_zero;

type Outcome<const P: u8, const S: u8> = Result<Option<Decimal<P, S>>, Fault>;

#[inline(always)]
pub fn divide<const P: u8, const S: u8>(
    dividend: impl Into<Scaled>,
    divisor: impl Into<Scaled>,
) -> Outcome<P, S> {
    Ok(arithmetic::divide(dividend, not_zero(divisor.into())?))
}

#[inline(always)]
pub fn remainder<const P: u8, const S: u8>(
    dividend: impl Into<Scaled>,
    divisor: impl Into<Scaled>,
) -> Outcome<P, S> {
    Ok(arithmetic::remainder(dividend, not_zero(divisor.into())?))
}

#[inline(always)]
fn not_zero(divisor: Scaled) -> Result<Scaled, Fault> {
    if divisor.is_zero() { Err(division_by_zero()) } else { Ok(divisor) }
}

#[inline(always)]
pub fn negate<const P: u8, const S: u8>(value: Decimal<P, S>) -> Decimal<P, S> {
    Decimal::literal(-value.unscaled())
}

#[inline(always)]
pub fn abs<const P: u8, const S: u8>(value: Decimal<P, S>) -> Decimal<P, S> {
    Decimal::literal(value.unscaled().abs())
}

/// For an integer that the planner knows to fit.
#[inline(always)]
pub fn from_small_integer<const P: u8, const S: u8>(value: impl Into<i128>) -> Decimal<P, S> {
    Decimal::literal(value.into() * digits::POWERS_OF_TEN[usize::from(S)])
}

#[inline(always)]
pub fn from_integer<const P: u8, const S: u8>(value: impl Into<i128>) -> Option<Decimal<P, S>> {
    Decimal::from_scaled(value.into(), 0)
}

/// For a decimal that the planner knows to fit.
#[inline(always)]
pub fn widen<const P: u8, const S: u8, const FROM_P: u8, const FROM_S: u8>(
    value: Decimal<FROM_P, FROM_S>,
) -> Decimal<P, S> {
    value.rescale().unwrap_or_default()
}

pub fn from_float<const P: u8, const S: u8>(value: impl Into<f64>) -> Outcome<P, S> {
    let value = value.into();
    if !value.is_finite() {
        return Err(Fault::new(format!("{value} is no DECIMAL")));
    }
    Ok(Decimal::from_f64(value))
}

/// The whole part, of which only the low 64 bits are kept.
#[inline]
pub fn to_integer<const P: u8, const S: u8>(value: Decimal<P, S>) -> i64 {
    digits::shift(value.unscaled(), -i32::from(S), Rounding::TowardsZero).unwrap_or(0) as i64
}
