//! Drops the rows that lack a value: for a sink's `NOT NULL` column, or for the time of a window.

use std::marker::PhantomData;

use table_core::{ChangeKind, Ref, Value};

use crate::flow::{Operator, Place, Receiver};
use crate::state::{LossCount, operator_state};
use crate::{LossKind, Result};

/// Takes `(row, is_complete)`, passes on the rows that are, and counts the others.
pub struct DropNulls<R> {
    dropped: LossCount,
    row: PhantomData<R>,
}

impl<R> DropNulls<R> {
    pub fn new(place: Place, kind: LossKind) -> Self {
        Self { dropped: LossCount::new(kind, place), row: PhantomData }
    }
}

impl<R: Value> Operator for DropNulls<R> {
    type In = (R, bool);
    type Out = R;

    #[inline]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        (row, is_complete): Ref<'_, Self::In>,
        next: &mut impl Receiver<R>,
    ) -> Result<()> {
        self.dropped.rows += u64::from(!is_complete);
        if is_complete { next.row(kind, row) } else { Ok(()) }
    }
}

operator_state! {
    [R] DropNulls<R> { dropped } but { row }
}
