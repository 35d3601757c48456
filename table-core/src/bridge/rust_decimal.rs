//! `rust_decimal::Decimal` as `DECIMAL`. On the way in, it is rounded half up to the column's scale,
//! unless that is the scale of a plain field, which nobody chose.

use std::fmt;

use super::{BridgeError, FromSql, ToSql, outside_decimal};
use crate::decimal::PLAIN;
use crate::decimal::digits::{Rounding, shift};
use crate::{Decimal, Lend};

impl<const P: u8, const S: u8> ToSql<Decimal<P, S>> for rust_decimal::Decimal {
    #[inline(always)]
    fn to_sql(&self) -> Result<impl Lend<Value = Decimal<P, S>>, BridgeError> {
        if (P, S) == PLAIN && self.scale() > u32::from(S) {
            refuse_rounding(self)?;
        }
        ToSql::<Decimal<P, S>>::to_written_sql(self)
    }

    #[inline(always)]
    fn to_written_sql(&self) -> Result<impl Lend<Value = Decimal<P, S>>, BridgeError> {
        let digits = match self.scale() == u32::from(S) {
            true => Some(self.mantissa()),
            false => rescaled(self, S),
        };
        digits.and_then(Decimal::<P, S>::from_unscaled).ok_or_else(|| outside_decimal(self, P, S))
    }

    /// With its own scale, rather than the 18 digits of a bare `Decimal` column.
    fn print_field(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        write!(out, "{self}")
    }
}

impl<const P: u8, const S: u8> FromSql<'_, Decimal<P, S>> for rust_decimal::Decimal {
    #[inline]
    fn from_sql(value: Decimal<P, S>) -> Result<Self, BridgeError> {
        without_loss(value.unscaled(), S.into()).ok_or_else(|| {
            BridgeError::new(value, "has more digits than `rust_decimal::Decimal` holds")
        })
    }
}

#[cold]
fn refuse_rounding(value: &rust_decimal::Decimal) -> Result<(), BridgeError> {
    if value.normalize().scale() <= u32::from(PLAIN.1) {
        return Ok(());
    }
    let cure = "round it with `round_dp`, or name a type, as in `sql_type = \"DECIMAL(38, 28)\"`";
    Err(BridgeError::new(
        value,
        format_args!("has more than the 18 places of a plain decimal; {cure}"),
    ))
}

/// Out of line, so that a value which has its column's scale stays in registers.
#[inline(never)]
fn rescaled(value: &rust_decimal::Decimal, scale: u8) -> Option<i128> {
    shift(value.mantissa(), i32::from(scale) - value.scale() as i32, Rounding::HalfUp)
}

/// Keeps the scale if it can, and else gives up zeros at the end.
#[inline]
fn without_loss(mut digits: i128, mut scale: u32) -> Option<rust_decimal::Decimal> {
    loop {
        match rust_decimal::Decimal::try_from_i128_with_scale(digits, scale) {
            Ok(value) => return Some(value),
            Err(_) if scale > 0 && digits % 10 == 0 => (digits, scale) = (digits / 10, scale - 1),
            Err(_) => return None,
        }
    }
}

impl<const P: u8, const S: u8> TryFrom<Decimal<P, S>> for rust_decimal::Decimal {
    type Error = BridgeError;

    fn try_from(value: Decimal<P, S>) -> Result<Self, BridgeError> {
        FromSql::<Decimal<P, S>>::from_sql(value)
    }
}
