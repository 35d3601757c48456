//! Makes a step that calls a volatile function, such as `UUID()`, retract just what it has emitted.

use table_core::{ChangeKind, Lend, Ref, Value};

use crate::Result;
use crate::flow::{Operator, Receiver, Signal};
use crate::state::{Emitted, operator_state};

/// Runs the stateless operator `O` on each row that is added, and keeps what that gives.
pub struct Remember<O: Operator> {
    emitted: Emitted<O::In, O::Out>,
    step: O,
}

impl<O: Operator> Remember<O> {
    pub fn new(emitted: Emitted<O::In, O::Out>, step: O) -> Self {
        Self { emitted, step }
    }
}

impl<O: Operator> Operator for Remember<O> {
    type In = O::In;
    type Out = O::Out;

    fn on_row(
        &mut self,
        kind: ChangeKind,
        row: Ref<'_, O::In>,
        next: &mut impl Receiver<O::Out>,
    ) -> Result<()> {
        let known = if kind.is_retraction() { self.emitted.take(row)? } else { None };
        let rows = match known {
            Some(rows) => rows,
            None => {
                let mut given = Given(Vec::with_capacity(1));
                self.step.on_row(kind, row, &mut given)?;
                given.0
            }
        };
        rows.iter().try_for_each(|row| next.row(kind, O::Out::lend(row)))?;
        if !kind.is_retraction() {
            self.emitted.add(row, rows)?;
        }
        Ok(())
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<O::Out>) -> Result<()> {
        self.emitted.on_signal(signal)?;
        self.step.on_signal(signal, next)
    }
}

struct Given<R>(Vec<R>);

impl<R: Value> Receiver<R> for Given<R> {
    fn row(&mut self, _: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        self.0.push(R::own(row));
        Ok(())
    }
}

operator_state! {
    [O: Operator] Remember<O> { emitted } but { step }
}
