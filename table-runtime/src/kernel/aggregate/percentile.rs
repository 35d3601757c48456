//! `PERCENTILE`, which is exact.

use std::collections::BTreeMap;

use table_core::{Record, Ref, Value};

use super::{Accumulator, Step};
use crate::Result;
use crate::state::Ordered;

/// One percentage or an array of them, each from 0 to 1.
pub trait Percentages: Value {
    type Results: Value;

    fn results(&self, percentile: impl Fn(f64) -> Option<f64>) -> Option<Self::Results>;
}

impl Percentages for f64 {
    type Results = f64;

    fn results(&self, percentile: impl Fn(f64) -> Option<f64>) -> Option<f64> {
        percentile(*self)
    }
}

impl Percentages for Vec<f64> {
    type Results = Vec<Option<f64>>;

    fn results(&self, percentile: impl Fn(f64) -> Option<f64>) -> Option<Self::Results> {
        (!self.is_empty()).then(|| self.iter().copied().map(percentile).collect())
    }
}

/// Takes a value, the percentages, and how many times the value counts. As in Flink, the
/// percentages are those of the first row.
#[derive(Default, Clone)]
pub struct Percentile<P> {
    /// Wide enough that no sum of frequencies overflows.
    counts: BTreeMap<Ordered<f64>, i128>,
    total: i128,
    percentages: Option<P>,
}

impl<P> Percentile<P> {
    fn count(&mut self, value: f64, weight: i128) {
        let held = self.counts.entry(Ordered(value)).or_default();
        let change = weight.max(-*held);
        *held += change;
        self.total += change;
        if *held == 0 {
            self.counts.remove(&Ordered(value));
        }
    }

    /// Interpolates between the two values around the position, which counts from 1.
    fn at(&self, percentage: f64) -> Option<f64> {
        let position = percentage * (self.total - 1) as f64 + 1.0;
        let (below, above) = (position.floor(), position.ceil());
        let (mut values, mut passed) = (self.counts.iter(), 0);
        let (lower, _) = values.find(|(_, count)| {
            passed += **count;
            passed as f64 >= below
        })?;
        Some(match values.next() {
            Some((upper, _)) if (passed as f64) < above => {
                (above - position) * lower.0 + (position - below) * upper.0
            }
            _ => lower.0,
        })
    }
}

impl<P: Percentages> Accumulator for Percentile<P> {
    type In = Record<(Option<f64>, P, Option<i64>)>;
    type Out = Option<P::Results>;

    fn update(&mut self, step: Step, input: Ref<'_, Self::In>) -> Result<()> {
        let Record((value, percentages, frequency)) = input;
        self.percentages.get_or_insert_with(|| P::own(percentages));
        if let (Some(value), Some(frequency @ 1..)) = (value, frequency) {
            self.count(value, (frequency * step.weight()).into());
        }
        Ok(())
    }

    fn merge(&mut self, later: &Self) -> Result<()> {
        if self.percentages.is_none() {
            self.percentages.clone_from(&later.percentages);
        }
        later.counts.iter().for_each(|(value, count)| self.count(value.0, *count));
        Ok(())
    }

    fn write(&self, result: &mut Self::Out) -> Result<()> {
        let percentages = self.percentages.as_ref().filter(|_| self.total > 0);
        *result = percentages.and_then(|all| all.results(|percentage| self.at(percentage)));
        Ok(())
    }
}

table_core::persist! {
    [P: Value] Percentile<P> { counts, total, percentages }
}
