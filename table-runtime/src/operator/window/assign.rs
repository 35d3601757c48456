//! `HOP` and `CUMULATE` without an aggregate.

use std::marker::PhantomData;

use table_core::{ChangeKind, Ref, Value};

use super::{Bounds, Overlap, bounds, within_range};
use crate::Result;
use crate::flow::{Operator, Receiver};

/// Takes `(row, time)` and gives `(row, bounds)` for each of its windows, at once.
pub struct AssignWindows<R> {
    overlap: Overlap,
    row: PhantomData<R>,
}

impl<R> AssignWindows<R> {
    pub fn new(overlap: Overlap) -> Self {
        Self { overlap, row: PhantomData }
    }
}

impl<R: Value> Operator for AssignWindows<R> {
    type In = (R, i64);
    type Out = (R, Bounds);

    #[inline]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        (row, time): Ref<'_, Self::In>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let (Self { overlap, .. }, mut ends) = (&*self, self.overlap.ends(within_range(time)));
        while !ends.is_empty() {
            // As in Flink, hops come from the latest to the earliest.
            let (first, last) = ends.into_inner();
            let end = if overlap.cumulates { first } else { last };
            next.row(kind, (row, bounds(overlap.start_of(end), end)))?;
            ends = if overlap.cumulates {
                first + overlap.step..=last
            } else {
                first..=last - overlap.step
            };
        }
        Ok(())
    }
}
