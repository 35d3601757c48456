//! Aggregates whose rows may be summed before they reach them, as an exchange does.

use table_core::{Ref, Value};

use crate::Result;
use crate::flow::Operator;
use crate::kernel::aggregate::Accumulator;

/// An aggregate that can take sums in the place of rows.
pub trait Combine: Operator {
    type Key: Value;
    type Sum: Accumulator;

    fn split(row: Ref<'_, Self::In>) -> Ref<'_, Split<Self>>;

    fn add_sum(
        &mut self,
        key: Ref<'_, Self::Key>,
        time: i64,
        rows: i64,
        sum: &Self::Sum,
    ) -> Result<()>;
}

/// A row's key, what is summed of it, and its time.
pub(super) type Split<O> = (<O as Combine>::Key, <<O as Combine>::Sum as Accumulator>::In, i64);
