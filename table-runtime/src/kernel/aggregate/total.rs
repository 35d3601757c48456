//! A sum that goes on beyond the range of its type. So only a result can overflow, and neither the order
//! of the rows nor the way in which partial sums are merged decides whether it does.

use table_core::decimal::digits::POWERS_OF_TEN;
use table_core::persist::{Persist, Shape};
use table_core::{Decimal, Value};

use super::Step;
use crate::kernel::checked::Number;

/// A number that can be summed in its own type, with a count of carries beside it.
///
/// One carry stands for 2 to the bits of an integer, for 10 to the precision of a decimal, and for the
/// first power of 2 that a float does not hold.
pub trait Addend: Number + Copy + for<'a> Value<Ref<'a> = Self> {
    /// Whether Flink's sum of this type is NULL after an overflow.
    const IS_LOST_ON_OVERFLOW: bool = false;

    /// The sum or difference, and its carry: -1, 0 or 1.
    fn plus(self, step: Step, other: Self) -> (Self, i64);

    /// `None` if a decimal overflows. Integers wrap, and floats become infinite.
    fn plus_as_flink(self, step: Step, other: Self) -> Option<Self>;

    /// The number with carries that are not 0, if that fits.
    fn with_carries(self, carries: i64) -> Option<Self>;
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Addend for $integer {
            #[inline(always)]
            fn plus(self, step: Step, other: Self) -> (Self, i64) {
                let (sum, has_wrapped) = match step {
                    Step::Add => self.overflowing_add(other),
                    Step::Retract => self.overflowing_sub(other),
                };
                (sum, if !has_wrapped { 0 } else if sum < 0 { 1 } else { -1 })
            }

            #[inline(always)]
            fn plus_as_flink(self, step: Step, other: Self) -> Option<Self> {
                Some(self.plus(step, other).0)
            }

            fn with_carries(self, _: i64) -> Option<Self> {
                None
            }
        }
    )*};
}
integers!(i8, i16, i32, i64);

macro_rules! floats {
    ($($float:ident),*) => {$(
        impl Addend for $float {
            #[inline(always)]
            fn plus(self, step: Step, other: Self) -> (Self, i64) {
                let other = if step == Step::Add { other } else { -other };
                let sum = self + other;
                if !sum.is_infinite() || self.is_infinite() || other.is_infinite() {
                    return (sum, 0);
                }
                let half_carry = Self::powi(2.0, Self::MAX_EXP - 1).copysign(sum);
                ((self / 2.0 + other / 2.0 - half_carry) * 2.0, sum.signum() as i64)
            }

            #[inline(always)]
            fn plus_as_flink(self, step: Step, other: Self) -> Option<Self> {
                Some(if step == Step::Add { self + other } else { self - other })
            }

            fn with_carries(self, carries: i64) -> Option<Self> {
                if !self.is_finite() {
                    return Some(self);
                }
                let half = self / 2.0 + carries as Self * Self::powi(2.0, Self::MAX_EXP - 1);
                Some(half * 2.0).filter(|whole| whole.is_finite())
            }
        }
    )*};
}
floats!(f32, f64);

impl<const P: u8, const S: u8> Addend for Decimal<P, S> {
    const IS_LOST_ON_OVERFLOW: bool = true;

    #[inline(always)]
    fn plus(self, step: Step, other: Self) -> (Self, i64) {
        if let Some(sum) = self.plus_as_flink(step, other) {
            return (sum, 0);
        }
        // Only two numbers of one sign overflow.
        let (own, other) = (self.unscaled(), other.unscaled() * i128::from(step.weight()));
        let carry = own.signum();
        (Self::literal(own - carry * POWERS_OF_TEN[usize::from(P)] + other), carry as i64)
    }

    #[inline(always)]
    fn plus_as_flink(self, step: Step, other: Self) -> Option<Self> {
        let other = if step == Step::Add { other.unscaled() } else { -other.unscaled() };
        Self::from_unscaled(self.unscaled().checked_add(other)?)
    }

    fn with_carries(self, carries: i64) -> Option<Self> {
        let carried = POWERS_OF_TEN[usize::from(P)].checked_mul(carries.into())?;
        Self::from_unscaled(carried.checked_add(self.unscaled())?)
    }
}

/// Stands in place of the carries of a sum that has overflowed as Flink's does, and is not known.
const LOST: i64 = i64::MIN;

/// The sum of `count` values.
#[derive(Default, Clone, Copy)]
pub struct Total<T> {
    pub low: T,
    pub count: i64,
    pub carries: i64,
}

impl<T: Addend> Total<T> {
    #[inline(always)]
    pub fn is_lost(&self) -> bool {
        T::IS_LOST_ON_OVERFLOW && self.carries == LOST
    }

    #[inline(always)]
    fn carry(&mut self, carries: i64) {
        if carries != 0 && !self.is_lost() {
            self.carries =
                if carries == LOST { LOST } else { self.carries.saturating_add(carries) };
        }
    }

    #[inline(always)]
    fn include(&mut self, step: Step, value: T, is_exact: bool) {
        let (low, carry) = match is_exact {
            true => self.low.plus(step, value),
            false => self.low.plus_as_flink(step, value).map_or((self.low, LOST), |low| (low, 0)),
        };
        self.low = low;
        self.carry(carry);
    }

    /// Unless it `is_exact`, it overflows as Flink's sum does.
    #[inline(always)]
    pub fn update(&mut self, step: Step, value: T, is_exact: bool) {
        self.include(step, value, is_exact);
        self.count += step.weight();
        if step == Step::Retract && self.count == 0 {
            // Floats would keep their rounding errors.
            *self = Self::default();
        }
    }

    pub fn merge(&mut self, later: &Self, is_exact: bool) {
        self.include(Step::Add, later.low, is_exact);
        self.carry(later.carries);
        self.count += later.count;
    }

    /// `None` if it does not fit its type.
    #[inline(always)]
    pub fn exact(&self) -> Option<T> {
        if self.carries == 0 { Some(self.low) } else { self.carried() }
    }

    #[cold]
    fn carried(&self) -> Option<T> {
        self.low.with_carries(self.carries)
    }

    /// What Flink would have.
    #[inline(always)]
    pub fn as_flink(&self) -> Option<T> {
        if T::IS_LOST_ON_OVERFLOW { self.exact() } else { Some(self.low) }
    }
}

/// Checkpoints of format 1 have a flag for a lost sum where the carries are, so 0 and 1 keep that meaning.
impl<T: Persist> Persist for Total<T> {
    const SHAPE: Shape = Shape::Struct(&[
        T::SHAPE,
        i64::SHAPE,
        Shape::Variants(&[<()>::SHAPE, <()>::SHAPE, i64::SHAPE]),
    ]);

    fn store(&self, out: &mut Vec<u8>) {
        self.low.store(out);
        self.count.store(out);
        match self.carries {
            0 => 0_u64.store(out),
            LOST => 1_u64.store(out),
            carries => (2_u64, carries).store(out),
        }
    }

    #[inline(always)]
    fn load(saved: &mut &[u8]) -> Option<Self> {
        let (low, count, tag) = <(T, i64, u64)>::load(saved)?;
        let carries = match tag {
            0 => 0,
            1 => LOST,
            2 => i64::load(saved)?,
            _ => return None,
        };
        Some(Self { low, count, carries })
    }
}
