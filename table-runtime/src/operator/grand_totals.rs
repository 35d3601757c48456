//! The row of the grouping set `()` in batch mode, which is there even if the input has no rows.

use std::marker::PhantomData;

use table_core::{ChangeKind, Lend, Ref, Value};

use crate::Result;
use crate::flow::{Operator, Receiver, Signal, Watermark};
use crate::kernel::aggregate::Accumulator;
use crate::state::{Resume, operator_state};

/// Follows an aggregate with the accumulators `A`, and passes its rows on. If it has given none, no
/// set has had a row, and each of `keys` gets the results of no rows.
pub struct GrandTotals<K, A> {
    keys: Vec<K>,
    has_rows: bool,
    accumulators: PhantomData<A>,
}

impl<K: Clone, A> GrandTotals<K, A> {
    pub fn new(keys: &[K]) -> Self {
        Self { keys: keys.to_vec(), has_rows: false, accumulators: PhantomData }
    }
}

impl<K: Value, A: Accumulator> Operator for GrandTotals<K, A> {
    type In = (K, A::Out);
    type Out = (K, A::Out);

    #[inline]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        row: Ref<'_, Self::In>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        self.has_rows = true;
        next.row(kind, row)
    }

    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        if signal == Signal::Watermark(Watermark::END)
            && !std::mem::replace(&mut self.has_rows, true)
        {
            let mut results = A::Out::default();
            A::default().write(&mut results)?;
            for key in &self.keys {
                next.row(ChangeKind::Insert, (K::lend(key), results.lend()))?;
            }
        }
        next.signal(signal)
    }
}

operator_state! {
    [K, A] GrandTotals<K, A> { has_rows } but { keys, accumulators }
    on_resume |own, event| own.has_rows |= event == Resume::Empty;
}
