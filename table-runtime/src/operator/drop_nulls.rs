//! Drops the rows that lack a value: for a sink's `NOT NULL` column, or for the time of a window.

use std::marker::PhantomData;

use table_core::{ChangeKind, Ref, Value};

use crate::flow::{Operator, Place, Receiver, Report};
use crate::state::operator_state;
use crate::{LossKind, Result, Summary};

/// Takes `(row, is_complete)`, passes on the rows that are, and counts the others.
pub struct DropNulls<R> {
    dropped: u64,
    kind: LossKind,
    place: Place,
    row: PhantomData<R>,
}

impl<R> DropNulls<R> {
    pub fn new(place: Place, kind: LossKind) -> Self {
        Self { dropped: 0, kind, place, row: PhantomData }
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
        self.dropped += u64::from(!is_complete);
        if is_complete { next.row(kind, row) } else { Ok(()) }
    }
}

impl<R> Report for DropNulls<R> {
    fn report(&self, summary: &mut Summary) {
        summary.add_loss(self.kind, self.place, self.dropped);
    }
}

operator_state! {
    [R] DropNulls<R> { dropped } but { kind, place, row }
}
