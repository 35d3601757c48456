//! `COUNT`.

use std::marker::PhantomData;

use table_core::Value;

use super::{Accumulator, Step};
use crate::Result;

/// Counts the rows whose input is true.
#[derive(Default, Clone)]
pub struct Count(i64);

impl Accumulator for Count {
    type In = bool;
    type Out = i64;

    #[inline(always)]
    fn update(&mut self, step: Step, counts: bool) -> Result<()> {
        self.0 += i64::from(counts) * step.weight();
        Ok(())
    }

    fn merge(&mut self, later: &Self) -> Result<()> {
        self.0 += later.0;
        Ok(())
    }

    #[inline(always)]
    fn write(&self, result: &mut i64) -> Result<()> {
        *result = self.0;
        Ok(())
    }
}

/// Counts its inputs, whatever they are. `COUNT(DISTINCT …)` needs the values to reach it.
#[derive(Default, Clone)]
pub struct CountValues<V>(Count, PhantomData<V>);

impl<V: Value> Accumulator for CountValues<V> {
    type In = V;
    type Out = i64;

    #[inline(always)]
    fn update(&mut self, step: Step, _: V::Ref<'_>) -> Result<()> {
        self.0.update(step, true)
    }

    fn merge(&mut self, later: &Self) -> Result<()> {
        self.0.merge(&later.0)
    }

    #[inline(always)]
    fn write(&self, result: &mut i64) -> Result<()> {
        self.0.write(result)
    }
}

table_core::persist! {
    [] Count { 0 }
    [V] CountValues<V> { 0, 1 }
}
