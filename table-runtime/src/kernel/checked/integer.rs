//! Arithmetic on integers.

use table_core::decimal::digits::{self, Rounding};

use super::{Fault, Number, overflow};
use crate::kernel::integer::{Integer, division_by_zero};

/// Rust's checked arithmetic, for any of SQL's integers.
pub trait Checked: Integer + Number + TryFrom<i128> {
    fn plus(self, other: Self) -> Option<Self>;
    fn minus(self, other: Self) -> Option<Self>;
    fn times(self, other: Self) -> Option<Self>;
    fn over(self, other: Self) -> Option<Self>;
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Checked for $integer {
            integers!(@as plus checked_add, minus checked_sub, times checked_mul, over checked_div);
        }
    )*};
    (@as $($name:ident $method:ident),*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Option<Self> {
            self.$method(other)
        }
    )*};
}
integers!(i8, i16, i32, i64);

#[inline(always)]
pub fn add<T: Checked>(left: T, right: T) -> Result<T, Fault> {
    left.plus(right).ok_or_else(overflow::<T>)
}

#[inline(always)]
pub fn subtract<T: Checked>(left: T, right: T) -> Result<T, Fault> {
    left.minus(right).ok_or_else(overflow::<T>)
}

#[inline(always)]
pub fn multiply<T: Checked>(left: T, right: T) -> Result<T, Fault> {
    left.times(right).ok_or_else(overflow::<T>)
}

#[inline(always)]
pub fn divide<T: Checked>(dividend: T, divisor: T) -> Result<T, Fault> {
    let fault = || if divisor == T::default() { division_by_zero() } else { overflow::<T>() };
    dividend.over(divisor).ok_or_else(fault)
}

#[inline(always)]
pub fn negate<T: Checked>(value: T) -> Result<T, Fault> {
    subtract(T::default(), value)
}

#[inline(always)]
pub fn abs<T: Checked>(value: T) -> Result<T, Fault> {
    if value.into() < 0 { negate(value) } else { Ok(value) }
}

#[inline]
pub fn round<T: Checked>(value: T, places: i32, rounding: Rounding) -> Result<T, Fault> {
    let (rounded, scale) = digits::round((i128::from(value.into()), 0), places, rounding);
    let whole = digits::shift(rounded, -scale, rounding);
    whole.and_then(|whole| whole.try_into().ok()).ok_or_else(overflow::<T>)
}
