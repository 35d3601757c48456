//! Functions of integers and floats, where Java's differ from Rust's.

use table_core::decimal::digits;
pub use table_core::decimal::digits::Rounding;

use super::Fault;
use super::integer::Integer;

/// The result wraps, as that of `ROUND(2147483647, -1)` does.
#[inline]
pub fn round_integer<T: Integer>(value: T, places: i32, rounding: Rounding) -> T {
    let (rounded, scale) = digits::round((i128::from(value.into()), 0), places, rounding);
    T::wrapping_from(digits::shift(rounded, -scale, rounding).unwrap_or(0) as i64)
}

/// Rounds the digits that the float prints with, so that 1.005 becomes 1.01.
#[inline]
pub fn round_float(value: f64, places: i32, rounding: Rounding) -> Result<f64, Fault> {
    match round_clear_case(value, places, rounding) {
        Some(rounded) => Ok(rounded),
        None => round_digits(value, places, rounding),
    }
}

/// Float arithmetic gives the same as decimal, unless the value is close to where rounding turns.
#[inline]
fn round_clear_case(value: f64, places: i32, rounding: Rounding) -> Option<f64> {
    let power = (0..=12).contains(&places).then(|| 10_i64.pow(places as u32) as f64)?;
    let nudge = if rounding == Rounding::HalfUp { 0.5_f64.copysign(value) } else { 0.0 };
    let scaled = value * power + nudge;
    let whole = scaled as i64 as f64;
    let is_clear = scaled.abs() < 1e12 && (0.001..0.999).contains(&(scaled - whole).abs());
    is_clear.then(|| whole / power)
}

fn round_digits(value: f64, places: i32, rounding: Rounding) -> Result<f64, Fault> {
    let mut decimal =
        digits::from_f64(value).ok_or_else(|| Fault::new(format!("cannot round {value}")))?;
    if rounding == Rounding::TowardsZero {
        // Flink's `TRUNCATE` works on a `DECIMAL(38, 18)`.
        decimal = digits::round(decimal, 18, Rounding::HalfUp);
    }
    let (rounded, scale) = digits::round(decimal, places, rounding);
    Ok(digits::to_f64(rounded, scale))
}

/// A zero stays as it is, and so does NaN.
#[inline]
pub fn sign(value: f64) -> f64 {
    if value == 0.0 { value } else { value.signum() }
}

/// C gives 1 for a base of ±1 and an exponent that is not finite, and Java gives NaN.
#[inline]
pub fn power(base: f64, exponent: f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { base.powf(exponent) }
}

/// Flink takes the power 0.5, which differs from a root for minus zero and minus infinity.
#[inline]
pub fn sqrt(value: f64) -> f64 {
    if value == f64::NEG_INFINITY { f64::INFINITY } else { value.sqrt().abs() }
}

#[inline]
pub fn log(base: f64, value: f64) -> f64 {
    value.ln() / base.ln()
}

/// Flink divides two logarithms, which can differ from `f64::log2` in the last digit.
#[inline]
pub fn log2(value: f64) -> f64 {
    value.ln() / std::f64::consts::LN_2
}

#[inline]
pub fn cot(angle: f64) -> f64 {
    1.0 / angle.tan()
}
