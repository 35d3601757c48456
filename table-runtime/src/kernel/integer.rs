//! Division of integers as Flink has it. Its other arithmetic is Rust's, with wrapping.

use super::Fault;

/// One of SQL's four integer types.
pub trait Integer: Copy + Default + PartialEq + Into<i64> + std::str::FromStr {
    const NAME: &'static str;

    /// The low bits of `value`.
    fn wrapping_from(value: i64) -> Self;

    fn quotient(self, divisor: Self) -> Self;

    fn rest(self, divisor: Self) -> Self;
}

macro_rules! integers {
    ($($integer:ident $name:literal),*) => {$(
        impl Integer for $integer {
            const NAME: &'static str = $name;

            #[inline(always)]
            fn wrapping_from(value: i64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn quotient(self, divisor: Self) -> Self {
                self.wrapping_div(divisor)
            }

            #[inline(always)]
            fn rest(self, divisor: Self) -> Self {
                self.wrapping_rem(divisor)
            }
        }
    )*};
}
integers!(i8 "TINYINT", i16 "SMALLINT", i32 "INT", i64 "BIGINT");

#[inline(always)]
pub fn divide<T: Integer>(dividend: T, divisor: T) -> Result<T, Fault> {
    if divisor == T::default() { Err(division_by_zero()) } else { Ok(dividend.quotient(divisor)) }
}

#[inline(always)]
pub fn remainder<T: Integer>(dividend: T, divisor: T) -> Result<T, Fault> {
    if divisor == T::default() { Err(division_by_zero()) } else { Ok(dividend.rest(divisor)) }
}

#[cold]
pub(super) fn division_by_zero() -> Fault {
    Fault::new("division by zero")
}
