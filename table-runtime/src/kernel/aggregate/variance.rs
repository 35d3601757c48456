//! What variances and standard deviations are computed from.

use super::{Accumulator, Step};
use crate::Result;

/// The sum of the squared distances from the mean, by Welford's method. The order of the
/// operations is Flink's, so that the rounding is too.
#[derive(Default, Clone)]
pub struct SquaredDeviations {
    count: i64,
    mean: f64,
    sum: f64,
}

impl Accumulator for SquaredDeviations {
    type In = f64;
    type Out = Option<f64>;

    #[inline]
    fn update(&mut self, step: Step, value: f64) -> Result<()> {
        self.count += step.weight();
        if self.count <= 0 {
            (self.mean, self.sum) = (0.0, 0.0);
            return Ok(());
        }
        let distance = (value - self.mean) * step.weight() as f64;
        self.mean += distance / self.count as f64;
        self.sum += distance * (value - self.mean);
        Ok(())
    }

    fn merge(&mut self, later: &Self) -> Result<()> {
        let count = self.count + later.count;
        if self.count == 0 {
            *self = later.clone();
        } else if later.count > 0 && count > 0 {
            let (earlier, later_count) = (self.count as f64, later.count as f64);
            let distance = later.mean - self.mean;
            self.mean += later_count / count as f64 * distance;
            self.sum += later.sum;
            self.sum += earlier * later_count / count as f64 * distance * distance;
        }
        self.count = count;
        Ok(())
    }

    #[inline]
    fn write(&self, result: &mut Option<f64>) -> Result<()> {
        // The rounding of a retraction can take the sum just below zero.
        *result = (self.count > 0).then_some(if self.sum < 0.0 { 0.0 } else { self.sum });
        Ok(())
    }
}

table_core::persist! {
    [] SquaredDeviations { count, mean, sum }
}
