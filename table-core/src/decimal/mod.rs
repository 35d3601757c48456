//! `DECIMAL` as a scaled integer, with the scale in its type.

pub mod arithmetic;
pub mod digits;

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use digits::{POWERS_OF_TEN, Rounding};

use crate::BridgeError;

/// The precision and scale of a `rust_decimal` field without a `sql_type`.
pub const PLAIN: (u8, u8) = (38, 18);

/// A SQL `DECIMAL(P, S)`: up to `P` digits, of which `S` follow the point. As in SQL, `P` must be
/// from 1 to 38, and `S` at most `P`.
///
/// It is how a query's result holds a decimal, since `rust_decimal::Decimal` has room for only 28
/// of SQL's 38 digits. `try_into()` gives one of those.
#[derive(Clone, Copy, Default, Eq, Ord)]
// Two halves, since an `i128` is aligned to 16 bytes, which would pad every row. A packed one is copied
// as a vector, which stalls right after its halves were written. The derived order needs `high` first.
pub struct Decimal<const P: u8, const S: u8> {
    high: i64,
    low: u64,
}

impl<const P: u8, const S: u8> Decimal<P, S> {
    /// The number whose digits are those of `unscaled`, if it has no more than `P`.
    #[inline]
    pub const fn from_unscaled(unscaled: i128) -> Option<Self> {
        if unscaled.unsigned_abs() < POWERS_OF_TEN[P as usize].unsigned_abs() {
            Some(Self::literal(unscaled))
        } else {
            None
        }
    }

    /// For digits that are known to fit.
    #[doc(hidden)]
    #[inline]
    pub const fn literal(unscaled: i128) -> Self {
        Self { high: (unscaled >> 64) as i64, low: unscaled as u64 }
    }

    /// `unscaled / 10^scale`, rounded half up to `S` digits, if that fits.
    #[doc(hidden)]
    #[inline]
    pub fn from_scaled(unscaled: i128, scale: i32) -> Option<Self> {
        Self::from_unscaled(digits::shift(unscaled, i32::from(S) - scale, Rounding::HalfUp)?)
    }

    /// The digits, without the point: 1250 for `12.50`.
    #[inline]
    pub const fn unscaled(self) -> i128 {
        (self.high as i128) << 64 | self.low as i128
    }

    /// The same number as another `DECIMAL`, rounded half up, if it fits.
    #[inline]
    pub fn rescale<const P2: u8, const S2: u8>(self) -> Option<Decimal<P2, S2>> {
        if S2 >= S && P2 + S >= P + S2 {
            Some(Decimal::literal(
                self.unscaled() * POWERS_OF_TEN[usize::from(S2.saturating_sub(S))],
            ))
        } else {
            Decimal::from_scaled(self.unscaled(), S.into())
        }
    }

    /// The nearest `f64`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        digits::to_f64(self.unscaled(), S)
    }

    /// The shortest decimal that reads back as `value`, rounded half up, if it fits.
    pub fn from_f64(value: f64) -> Option<Self> {
        digits::from_f64(value).and_then(|(unscaled, scale)| Self::from_scaled(unscaled, scale))
    }
}

impl<const P: u8, const S: u8, const P2: u8, const S2: u8> PartialEq<Decimal<P2, S2>>
    for Decimal<P, S>
{
    #[inline]
    fn eq(&self, other: &Decimal<P2, S2>) -> bool {
        if S == S2 {
            self.unscaled() == other.unscaled()
        } else {
            digits::compare(self.unscaled(), S, other.unscaled(), S2).is_eq()
        }
    }
}

impl<const P: u8, const S: u8, const P2: u8, const S2: u8> PartialOrd<Decimal<P2, S2>>
    for Decimal<P, S>
{
    #[inline]
    fn partial_cmp(&self, other: &Decimal<P2, S2>) -> Option<Ordering> {
        Some(digits::compare(self.unscaled(), S, other.unscaled(), S2))
    }
}

impl<const P: u8, const S: u8> std::hash::Hash for Decimal<P, S> {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.unscaled().hash(state);
    }
}

/// All `S` digits after the point, and never an exponent.
impl<const P: u8, const S: u8> fmt::Display for Decimal<P, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        digits::write_plain(self.unscaled().unsigned_abs(), S, &mut text)?;
        f.pad_integral(self.unscaled() >= 0, "", &text)
    }
}

impl<const P: u8, const S: u8> fmt::Debug for Decimal<P, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Reads `12.5` or `1.25e1`. Digits beyond the scale are rounded half up.
impl<const P: u8, const S: u8> FromStr for Decimal<P, S> {
    type Err = BridgeError;

    fn from_str(text: &str) -> Result<Self, BridgeError> {
        match digits::parse(text, S.into()) {
            Err(digits::Unreadable::NotANumber) => Err(BridgeError::new(text, "is not a number")),
            digits => digits.ok().and_then(Self::from_unscaled).ok_or_else(|| {
                BridgeError::new(text, format_args!("does not fit in DECIMAL({P}, {S})"))
            }),
        }
    }
}
