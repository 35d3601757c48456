//! Arithmetic on floats. An infinite result is an overflow only if it comes from finite operands.

use std::ops::{Add, Div, Mul, Sub};

use table_core::decimal::digits::Rounding;

use super::{Fault, Number, overflow, overflow_of};

/// `FLOAT` or `DOUBLE`.
pub trait Float:
    Number
    + Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Into<f64>
{
}

impl Float for f32 {}
impl Float for f64 {}

#[inline(always)]
fn within_range<T: Float>(result: T, operands: [T; 2]) -> Result<T, Fault> {
    if result.into().is_infinite() && operands.iter().all(|&operand| operand.into().is_finite()) {
        return Err(overflow::<T>());
    }
    Ok(result)
}

#[inline(always)]
pub fn add<T: Float>(left: T, right: T) -> Result<T, Fault> {
    within_range(left + right, [left, right])
}

#[inline(always)]
pub fn subtract<T: Float>(left: T, right: T) -> Result<T, Fault> {
    within_range(left - right, [left, right])
}

#[inline(always)]
pub fn multiply<T: Float>(left: T, right: T) -> Result<T, Fault> {
    within_range(left * right, [left, right])
}

/// A division by zero is no overflow, and gives an infinity or NaN.
#[inline(always)]
pub fn divide<T: Float>(dividend: T, divisor: T) -> Result<T, Fault> {
    let quotient = dividend / divisor;
    within_range(quotient, [dividend, divisor])
        .or_else(|fault| if divisor.into() == 0.0 { Ok(quotient) } else { Err(fault) })
}

#[inline]
pub fn round(value: f64, places: i32, rounding: Rounding) -> Result<f64, Fault> {
    within_range(crate::kernel::number::round_float(value, places, rounding)?, [value; 2])
}

/// An infinite value makes the sum of squares NaN, so a sum that is infinite has overflowed.
#[inline]
pub fn variance(squares: f64, count: f64) -> Result<f64, Fault> {
    if squares.is_infinite() {
        Err(overflow_of::<f64>("the variance"))
    } else {
        Ok(squares / count)
    }
}
