//! `COUNT`.

use super::{Accumulator, Step};

/// Counts the rows whose input is true.
#[derive(Default, Clone)]
pub struct Count(i64);

impl Accumulator for Count {
    type In = bool;
    type Out = i64;

    #[inline(always)]
    fn update(&mut self, step: Step, counts: bool) {
        self.0 += i64::from(counts) * step.weight();
    }

    fn merge(&mut self, later: &Self) {
        self.0 += later.0;
    }

    #[inline(always)]
    fn write(&self, result: &mut i64) {
        *result = self.0;
    }
}
