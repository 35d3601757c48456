//! Runs a part of a graph, and sets aside the rows on which it fails.

mod updates;

use std::ops::{Deref, DerefMut};

use table_core::{ChangeKind, Ref, Schema, Value};

use crate::flow::failed::FailureLog;
use crate::flow::{Operator, Receiver, Signal};
use crate::operator::combine::{Combine, Split};
use crate::state::{OperatorState, operator_state};
use crate::{Error, Result};
use updates::Pairing;
pub use updates::Updates;

/// Which failures of a part are set aside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Only the results that it [rejects](Receiver::reject). Its errors may leave its state half changed.
    Results,
    /// Also the rows that it takes and fails on, which leave its state as it was.
    Rows,
}

/// It stands for the operator `O` in every way. An error of what follows `O` is never set aside here.
pub struct Guarded<O: Operator> {
    operator: O,
    scope: Scope,
    outflow: Outflow<O::Out>,
    /// The log's number for the rows that the operator takes.
    input_type: usize,
}

struct Outflow<R> {
    pairing: Pairing<R>,
    log: FailureLog,
    row_type: usize,
}

impl<O: Operator> Guarded<O> {
    /// The schemas are those of the rows that the operator takes, and of those that it can reject.
    pub fn new(
        operator: O,
        log: &FailureLog,
        scope: Scope,
        updates: Updates,
        input: &'static Schema,
        output: &'static Schema,
    ) -> Self {
        let (input_type, row_type) =
            (log.add_row_type::<O::In>(input), log.add_row_type::<O::Out>(output));
        let outflow = Outflow { pairing: Pairing::new(updates), log: log.clone(), row_type };
        Self { operator, scope, outflow, input_type }
    }
}

impl<O: Operator> Operator for Guarded<O> {
    type In = O::In;
    type Out = O::Out;

    #[inline]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        row: Ref<'_, O::In>,
        next: &mut impl Receiver<O::Out>,
    ) -> Result<()> {
        let mut watched = Watched { outflow: &mut self.outflow, next, has_failed: false };
        match self.operator.on_row(kind, row, &mut watched) {
            Err(error) if self.scope == Scope::Rows && !watched.has_failed => {
                let error = error.among_sums(next.sums());
                self.outflow.log.set_aside::<O::In>(error, self.input_type, kind, row)?;
            }
            outcome => outcome?,
        }
        match kind {
            ChangeKind::UpdateBefore => Ok(()),
            _ => self.outflow.pairing.release(ChangeKind::Delete, next),
        }
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<O::Out>) -> Result<()> {
        let mut watched = Watched { outflow: &mut self.outflow, next, has_failed: false };
        self.operator.on_signal(signal, &mut watched)
    }
}

/// Tells the errors of what follows an operator from its own.
struct Watched<'a, R, N> {
    outflow: &'a mut Outflow<R>,
    next: &'a mut N,
    has_failed: bool,
}

impl<R: Value, N: Receiver<R>> Receiver<R> for Watched<'_, R, N> {
    #[inline]
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        self.outflow.pairing.pass(kind, row, self.next).inspect_err(|_| self.has_failed = true)
    }

    #[inline]
    fn signal(&mut self, signal: Signal) -> Result<()> {
        let released = self.outflow.pairing.release(ChangeKind::Delete, self.next);
        released.and_then(|()| self.next.signal(signal)).inspect_err(|_| self.has_failed = true)
    }

    fn reject(&mut self, error: Error, row: R::Ref<'_>) -> Result<()> {
        let Outflow { log, row_type, .. } = self.outflow;
        log.set_aside::<R>(error.among_sums(self.next.sums()), *row_type, ChangeKind::Insert, row)
            .inspect_err(|_| self.has_failed = true)
    }
}

/// Generated code reads the fields of some operators.
impl<O: Operator> Deref for Guarded<O> {
    type Target = O;

    fn deref(&self) -> &O {
        &self.operator
    }
}

impl<O: Operator> DerefMut for Guarded<O> {
    fn deref_mut(&mut self) -> &mut O {
        &mut self.operator
    }
}

// No checkpoint is taken between the halves of an update, so no row waits in the outflow then.
operator_state! {
    [O: Operator + OperatorState] Guarded<O> { operator } but { scope, outflow, input_type }
}

impl<O: Combine> Combine for Guarded<O> {
    type Key = O::Key;
    type Sum = O::Sum;

    #[inline(always)]
    fn split(row: Ref<'_, O::In>) -> Ref<'_, Split<O>> {
        O::split(row)
    }

    fn add_sum(&mut self, key: Ref<'_, O::Key>, time: i64, rows: i64, sum: &O::Sum) -> Result<()> {
        self.operator.add_sum(key, time, rows, sum)
    }
}
