//! `SUM` and `AVG`.

use std::marker::PhantomData;

use table_core::Decimal;
use table_core::decimal::arithmetic;

use super::total::{Addend, Total};
use super::{Accumulator, Step};
use crate::Result;
use crate::kernel::checked::{Number, overflow_of};

/// What a sum does about an overflow.
pub trait OnOverflow: Default + Clone + Send + 'static {
    /// The number of the call among its operator's sums. Without one, the result is Flink's.
    const CALL: Option<usize>;
}

/// The sum fails. It has only a number, so that queries with equal aggregates share their code.
/// [`Located`](crate::flow::Located) knows where the call is written.
#[derive(Default, Clone)]
pub struct Fail<const CALL: usize>;

impl<const CALL: usize> OnOverflow for Fail<CALL> {
    const CALL: Option<usize> = Some(CALL);
}

/// Integers wrap. A decimal sum that overflows is NULL, and starts again with the next value.
#[derive(Default, Clone)]
pub struct AsFlink;

impl OnOverflow for AsFlink {
    const CALL: Option<usize> = None;
}

#[derive(Default, Clone)]
pub struct Sum<T, O = AsFlink>(Total<T>, PhantomData<O>);

/// `AVG` of `BIGINT` or `DOUBLE`. Narrower numbers are widened on the way in.
#[derive(Default, Clone)]
pub struct Average<T, O = AsFlink>(Total<T>, PhantomData<O>);

/// `AVG` of decimals of the scale `S`, as one of the scale `R`.
#[derive(Default, Clone)]
pub struct DecimalAverage<const S: u8, const R: u8, O>(Total<Decimal<38, S>>, PhantomData<O>);

/// Sets `result` to that of a function over `total`, which is `None` if it overflows.
#[inline(always)]
fn write_result<T, Out: Number + Copy, O: OnOverflow>(
    total: &Total<T>,
    function: &str,
    result: &mut Option<Out>,
    compute: impl FnOnce() -> Option<Out>,
) -> Result<()> {
    *result = if total.count == 0 { None } else { compute() };
    match O::CALL {
        Some(call) if result.is_none() && total.count != 0 => {
            Err(overflow_of::<Out>(function).0.of_sum(call))
        }
        _ => Ok(()),
    }
}

impl<T: Addend, O: OnOverflow> Accumulator for Sum<T, O> {
    type In = T;
    type Out = Option<T>;

    #[inline(always)]
    fn update(&mut self, step: Step, value: T) -> Result<()> {
        if O::CALL.is_none() && self.0.is_lost() {
            (self.0.low, self.0.carries) = (T::default(), 0);
        }
        self.0.update(step, value, O::CALL.is_some());
        Ok(())
    }

    fn check(&self, value: T) -> Result<()> {
        let mut trial = self.clone();
        trial.update(Step::Add, value).and_then(|()| trial.write(&mut None))
    }

    fn merge(&mut self, later: &Self) -> Result<()> {
        self.0.merge(&later.0, O::CALL.is_some());
        Ok(())
    }

    #[inline(always)]
    fn write(&self, result: &mut Option<T>) -> Result<()> {
        let sum = || if O::CALL.is_some() { self.0.exact() } else { self.0.as_flink() };
        write_result::<T, T, O>(&self.0, "SUM", result, sum)
    }
}

/// Each has the average of a sum that fits, and then that of a total with carries.
macro_rules! averages {
    ($([$($generics:tt)*] $average:ty: $input:ty => $output:ty, $divide:expr, $carried:expr;)*) => {$(
        impl<$($generics)* O: OnOverflow> Accumulator for $average {
            type In = $input;
            type Out = Option<$output>;

            #[inline(always)]
            fn update(&mut self, step: Step, value: $input) -> Result<()> {
                self.0.update(step, value, O::CALL.is_some());
                Ok(())
            }

            fn merge(&mut self, later: &Self) -> Result<()> {
                self.0.merge(&later.0, O::CALL.is_some());
                Ok(())
            }

            #[inline(always)]
            fn write(&self, result: &mut Self::Out) -> Result<()> {
                write_result::<$input, $output, O>(&self.0, "AVG", result, || {
                    if O::CALL.is_some() && self.0.carries != 0 {
                        return $carried(&self.0);
                    }
                    $divide(self.0.as_flink()?, self.0.count)
                })
            }
        }
    )*};
}
averages! {
    [] Average<i64, O>: i64 => i64, i64::checked_div, average_of_integers;
    [] Average<f64, O>: f64 => f64, |sum: f64, count| Some(sum / count as f64), average_of_floats;
    [const S: u8, const R: u8,] DecimalAverage<S, R, O>: Decimal<38, S> => Decimal<38, R>,
        |sum, count: i64| arithmetic::divide(sum, Decimal::<19, 0>::literal(count.into())),
        average_of_decimals;
}

#[cold]
fn average_of_integers(&Total { low, count, carries }: &Total<i64>) -> Option<i64> {
    let sum = (i128::from(carries) << i64::BITS).checked_add(low.into())?;
    sum.checked_div(count.into())?.try_into().ok()
}

#[cold]
fn average_of_floats(&Total { low, count, carries }: &Total<f64>) -> Option<f64> {
    let (count, half_carry) = (count as f64, 2.0_f64.powi(f64::MAX_EXP - 1));
    let average = (low / 2.0 / count + carries as f64 / count * half_carry) * 2.0;
    Some(average).filter(|average| average.is_finite() || !low.is_finite())
}

#[cold]
fn average_of_decimals<const S: u8, const R: u8>(
    total: &Total<Decimal<38, S>>,
) -> Option<Decimal<38, R>> {
    if total.is_lost() {
        None
    } else {
        arithmetic::divide_carried(total.low, total.carries, total.count)
    }
}

table_core::persist! {
    [T: Addend, O] Sum<T, O> { 0, 1 }
    [T: Addend, O] Average<T, O> { 0, 1 }
    [const S: u8, const R: u8, O] DecimalAverage<S, R, O> { 0, 1 }
}
