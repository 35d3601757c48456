//! Arithmetic on decimals.

use table_core::Decimal;
use table_core::decimal::arithmetic::{self, Scaled};
use table_core::decimal::digits::Rounding;

use super::{Fault, overflow};
use crate::kernel::decimal as flink;

type Outcome<const P: u8, const S: u8> = Result<Decimal<P, S>, Fault>;

#[inline(always)]
fn fitting<const P: u8, const S: u8>(result: Option<Decimal<P, S>>) -> Outcome<P, S> {
    result.ok_or_else(overflow::<Decimal<P, S>>)
}

macro_rules! operators {
    ($($name:ident: |$left:ident, $right:ident| $result:expr;)*) => {$(
        #[inline(always)]
        pub fn $name<const P: u8, const S: u8>(
            $left: impl Into<Scaled>,
            $right: impl Into<Scaled>,
        ) -> Outcome<P, S> {
            fitting($result)
        }
    )*};
}
operators! {
    add: |left, right| flink::add(left, right);
    subtract: |left, right| flink::subtract(left, right);
    multiply: |left, right| flink::multiply(left, right);
    divide: |left, right| flink::divide(left, right)?;
    remainder: |left, right| flink::remainder(left, right)?;
}

/// For a product whose type the user has not chosen, and which so must not be rounded.
#[inline]
pub fn multiply_exactly<const P: u8, const S: u8>(
    left: impl Into<Scaled>,
    right: impl Into<Scaled>,
) -> Outcome<P, S> {
    let (left, right) = (left.into(), right.into());
    if arithmetic::product_has_at_most(S, left, right) {
        multiply(left, right)
    } else {
        Err(lost_places(S))
    }
}

#[cold]
fn lost_places(scale: u8) -> Fault {
    Fault::new(format!(
        "the product has more than {scale} places (`ROUND` its operands, or give them a DECIMAL type with `sql_type` or `CAST`)"
    ))
}

#[inline(always)]
pub fn round<const P: u8, const S: u8>(
    value: impl Into<Scaled>,
    places: i32,
    rounding: Rounding,
) -> Outcome<P, S> {
    fitting(flink::round(value, places, rounding))
}
