//! The place of each row in its input, for `UPDATE` and `DELETE`, and to rank the latest rows first.

use table_core::{ChangeKind, Ref, Value};

use crate::Result;
use crate::flow::{Operator, Receiver, Signal};
use crate::state::{Emitted, operator_state};

/// Gives `(row, position)`, counting from 0. A retraction gets the position that its row had.
pub struct NumberRows<R: Value> {
    positions: Emitted<R, i64>,
    count: i64,
}

impl<R: Value> NumberRows<R> {
    pub fn new(positions: Emitted<R, i64>) -> Self {
        Self { positions, count: 0 }
    }
}

impl<R: Value> Operator for NumberRows<R> {
    type In = R;
    type Out = (R, i64);

    #[inline]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        row: Ref<'_, R>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        if kind.is_retraction() {
            let mut positions = self.positions.take(row)?.into_iter().flatten();
            return positions.try_for_each(|position| next.row(kind, (row, position)));
        }
        if self.positions.is_needed() {
            self.positions.add(row, vec![self.count])?;
        }
        self.count += 1;
        next.row(kind, (row, self.count - 1))
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        self.positions.on_signal(signal)?;
        next.signal(signal)
    }
}

operator_state! {
    [R: Value] NumberRows<R> { positions, count }
}
