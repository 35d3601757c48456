//! Arithmetic on decimals. Each result is rounded half up to `DECIMAL(P, S)`, and is `None` if it
//! does not fit there. Operands of 38 digits need 256 bits on the way.

use ethnum::I256;

use super::Decimal;
use super::digits::{self, POWERS_OF_TEN, Rounding};

/// A decimal's digits with their scale, which is a constant wherever this is inlined.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Scaled {
    digits: i128,
    scale: u8,
}

impl<const P: u8, const S: u8> From<Decimal<P, S>> for Scaled {
    #[inline(always)]
    fn from(value: Decimal<P, S>) -> Self {
        Self { digits: value.unscaled(), scale: S }
    }
}

impl Scaled {
    #[inline(always)]
    pub fn is_zero(self) -> bool {
        self.digits == 0
    }

    #[inline(always)]
    fn at(self, scale: u8) -> Option<i128> {
        match scale - self.scale {
            0 => Some(self.digits),
            places => digits::multiply(self.digits, POWERS_OF_TEN[usize::from(places)]),
        }
    }

    fn wide_at(self, scale: u8) -> I256 {
        I256::from(self.digits) * power(scale - self.scale)
    }
}

#[inline(always)]
pub fn add<const P: u8, const S: u8>(
    left: impl Into<Scaled>,
    right: impl Into<Scaled>,
) -> Option<Decimal<P, S>> {
    let (left, right) = (left.into(), right.into());
    let scale = left.scale.max(right.scale);
    match left.at(scale).zip(right.at(scale)).and_then(|(left, right)| left.checked_add(right)) {
        Some(sum) => Decimal::from_scaled(sum, scale.into()),
        None => {
            Decimal::from_unscaled(narrow(left.wide_at(scale) + right.wide_at(scale), scale, S)?)
        }
    }
}

#[inline(always)]
pub fn subtract<const P: u8, const S: u8>(
    left: impl Into<Scaled>,
    right: impl Into<Scaled>,
) -> Option<Decimal<P, S>> {
    let right = right.into();
    add(left, Scaled { digits: -right.digits, ..right })
}

#[inline(always)]
pub fn multiply<const P: u8, const S: u8>(
    left: impl Into<Scaled>,
    right: impl Into<Scaled>,
) -> Option<Decimal<P, S>> {
    let (left, right) = (left.into(), right.into());
    let scale = left.scale + right.scale;
    match digits::multiply(left.digits, right.digits) {
        Some(product) => Decimal::from_scaled(product, scale.into()),
        None => Decimal::from_unscaled(narrow(I256::from(left.digits) * right.digits, scale, S)?),
    }
}

/// Whether the product has no digit but 0 beyond this many places.
#[inline]
pub fn product_has_at_most(places: u8, left: Scaled, right: Scaled) -> bool {
    let excess = (left.scale + right.scale).saturating_sub(places);
    match (digits::multiply(left.digits, right.digits), POWERS_OF_TEN.get(usize::from(excess))) {
        _ if excess == 0 => true,
        (Some(product), Some(unit)) => product % unit == 0,
        _ => I256::from(left.digits) * right.digits % power(excess) == I256::ZERO,
    }
}

/// `(low + carries * 10^38) / count`, for the average of a sum that has more than 38 digits.
#[cold]
pub fn divide_carried<const S: u8, const R: u8>(
    low: Decimal<38, S>,
    carries: i64,
    count: i64,
) -> Option<Decimal<38, R>> {
    let sum = (I256::from(carries) * power(38) + low.unscaled()).checked_mul(power(R - S))?;
    let (count, sign) = (I256::from(count), sum.signum() * i128::from(count.signum()));
    let rounded = (sum.abs() * 2 + count.abs()).checked_div(count.abs() * 2)? * sign;
    Decimal::from_unscaled(rounded.try_into().ok()?)
}

/// Also `None` if `right` is zero.
#[inline(always)]
pub fn divide<const P: u8, const S: u8>(
    left: impl Into<Scaled>,
    right: impl Into<Scaled>,
) -> Option<Decimal<P, S>> {
    let (left, right) = (left.into(), right.into());
    if right.is_zero() {
        return None;
    }
    let (dividend, divisor) = (left.digits * right.digits.signum(), right.digits.abs());
    let places = i32::from(S) + i32::from(right.scale) - i32::from(left.scale);
    let shifted = (places >= 0).then(|| digits::shift(dividend, places, Rounding::HalfUp));
    Decimal::from_unscaled(match shifted.flatten() {
        Some(shifted) if shifted.unsigned_abs() < POWERS_OF_TEN[36].unsigned_abs() => {
            digits::divide(shifted, divisor, Rounding::HalfUp)
        }
        _ => divide_wide(dividend, divisor, places)?,
    })
}

/// The remainder has the sign of `left`. Also `None` if `right` is zero.
#[inline(always)]
pub fn remainder<const P: u8, const S: u8>(
    left: impl Into<Scaled>,
    right: impl Into<Scaled>,
) -> Option<Decimal<P, S>> {
    let (left, right) = (left.into(), right.into());
    let scale = left.scale.max(right.scale);
    match left.at(scale).zip(right.at(scale)) {
        Some((left, right)) => Decimal::from_scaled(left.checked_rem(right)?, scale.into()),
        None => {
            let rest = left.wide_at(scale).checked_rem(right.wide_at(scale))?;
            Decimal::from_unscaled(narrow(rest, scale, S)?)
        }
    }
}

/// Keeps `places` digits after the point. If it is negative, digits before the point become zero.
#[inline(always)]
pub fn round<const P: u8, const S: u8>(
    value: impl Into<Scaled>,
    places: i32,
    rounding: Rounding,
) -> Option<Decimal<P, S>> {
    let value = value.into();
    let (rounded, scale) = digits::round((value.digits, value.scale.into()), places, rounding);
    Decimal::from_scaled(rounded, scale)
}

#[inline(always)]
pub fn sign<const P: u8, const S: u8>(value: impl Into<Scaled>) -> Decimal<P, S> {
    Decimal::literal(value.into().digits.signum() * POWERS_OF_TEN[usize::from(S)])
}

/// Flink rounds twice: to 38 significant digits, and then to the result's scale. The first matters
/// only for quotients or divisors of nearly that many digits, which all come here.
#[cold]
fn divide_wide(dividend: i128, divisor: i128, places: i32) -> Option<i128> {
    let scaled =
        |value: i128, places: i32| I256::from(value).checked_mul(power(places.max(0) as u8));
    let (top, bottom) = (scaled(dividend.abs(), places)?, scaled(divisor, -places)?);
    let quotient = i128::try_from(top / bottom).ok()?;
    let spare_digits = 38_u32.checked_sub(quotient.checked_ilog10().map_or(0, |log| log + 1))?;
    // The rest rounds up to a half if it is within half a unit of the last spare digit from one.
    let shortfall = bottom - top % bottom * 2;
    let tolerance = if spare_digits == 0 { I256::ZERO } else { bottom / power(spare_digits as u8) };
    Some((quotient + i128::from(shortfall <= tolerance)) * dividend.signum())
}

#[cold]
fn narrow(value: I256, scale: u8, new_scale: u8) -> Option<i128> {
    if new_scale >= scale {
        return value.checked_mul(power(new_scale - scale))?.try_into().ok();
    }
    let unit = power(scale - new_scale);
    ((value + unit / 2 * value.signum()) / unit).try_into().ok()
}

fn power(exponent: u8) -> I256 {
    I256::new(10).pow(exponent.into())
}
