//! `PERCENTILE`, which is exact.

use table_core::{Record, Ref, Value};

use super::{Accumulator, Step};
use crate::Result;
use crate::state::{Ordered, SortedMap};

/// One percentage or an array of them, each from 0 to 1.
pub trait Percentages: Value {
    type Results: Value;

    fn results(&self, percentile: impl FnMut(f64) -> Option<f64>) -> Option<Self::Results>;
}

impl Percentages for f64 {
    type Results = f64;

    fn results(&self, mut percentile: impl FnMut(f64) -> Option<f64>) -> Option<f64> {
        percentile(*self)
    }
}

impl Percentages for Vec<f64> {
    type Results = Vec<Option<f64>>;

    fn results(&self, percentile: impl FnMut(f64) -> Option<f64>) -> Option<Self::Results> {
        (!self.is_empty()).then(|| self.iter().copied().map(percentile).collect())
    }
}

/// Takes a value, the percentages, and how many times the value counts. As in Flink, the
/// percentages are those of the first row.
#[derive(Default, Clone)]
pub struct Percentile<P> {
    /// Wide enough that no sum of frequencies overflows.
    counts: SortedMap<Ordered<f64>, i128>,
    total: i128,
    percentages: Option<P>,
}

impl<P> Percentile<P> {
    fn count(&mut self, value: f64, weight: i128) -> Result<()> {
        self.counts.update(Ordered(value), |held| {
            let held = held.map_or(0, |held| *held);
            let change = weight.max(-held);
            self.total += change;
            Some(held + change).filter(|count| *count != 0)
        })
    }

    /// Interpolates between the two values around the position, which counts from 1.
    fn at(&self, percentage: f64) -> Result<Option<f64>> {
        let position = percentage * (self.total - 1) as f64 + 1.0;
        let (below, above) = (position.floor(), position.ceil());
        let (mut lower, mut result, mut passed) = (None, None, 0);
        self.counts.scan(None, |&Ordered(value), count| {
            if let Some(lower) = lower {
                result = Some((above - position) * lower + (position - below) * value);
                return Ok(false);
            }
            passed += count;
            lower = (passed as f64 >= below).then_some(value);
            Ok(lower.is_none() || (passed as f64) < above)
        })?;
        Ok(result.or(lower))
    }
}

impl<P: Percentages> Accumulator for Percentile<P> {
    type In = Record<(Option<f64>, P, Option<i64>)>;
    type Out = Option<P::Results>;

    fn update(&mut self, step: Step, input: Ref<'_, Self::In>) -> Result<()> {
        let Record((value, percentages, frequency)) = input;
        self.percentages.get_or_insert_with(|| P::own(percentages));
        if let (Some(value), Some(frequency @ 1..)) = (value, frequency) {
            self.count(value, (frequency * step.weight()).into())?;
        }
        Ok(())
    }

    fn merge(&mut self, later: &Self) -> Result<()> {
        if self.percentages.is_none() {
            self.percentages.clone_from(&later.percentages);
        }
        later.counts.scan(None, |value, count| self.count(value.0, *count).map(|()| true))
    }

    fn write(&self, result: &mut Self::Out) -> Result<()> {
        let percentages = self.percentages.as_ref().filter(|_| self.total > 0);
        let mut outcome = Ok(());
        let at =
            |percentage| self.at(percentage).map_err(|error| outcome = Err(error)).ok().flatten();
        *result = percentages.and_then(|all| all.results(at));
        outcome
    }
}

table_core::persist! {
    [P: Value] Percentile<P> { counts, total, percentages }
}
