//! `ORDER BY` and `OVER` in batch mode: all rows are held, and sorted when the input ends.

use table_core::{ChangeKind, Lend, Ref, Value};

use crate::Result;
use crate::flow::{Operator, Receiver, Signal, Watermark};
use crate::kernel::order::Order;
use crate::kernel::over::{Cursor, OverFunction};
use crate::state::{Backend, Memory, SortBuffer, operator_state};

/// Takes `(partition, sort key, rest, inputs)`, and gives the same with results for the inputs.
/// Rows that tie keep their order. `ORDER BY` has no partition and no function.
pub struct Sort<K: Value, O: Order, R: Value, F: OverFunction, B: Backend = Memory> {
    rows: B::SortBuffer<(K, O::Key, R, F::In)>,
    functions: F,
}

impl<K: Value, O: Order, R: Value, F: OverFunction, B: Backend> Sort<K, O, R, F, B> {
    pub fn new(functions: F) -> Self {
        Self { rows: Default::default(), functions }
    }

    #[inline(never)]
    fn finish(&mut self, next: &mut impl Receiver<<Self as Operator>::Out>) -> Result<()> {
        let compare = |left: &(K, O::Key, R, F::In), right: &(K, O::Key, R, F::In)| {
            K::order(left.0.lend(), right.0.lend())
                .then_with(|| O::compare(left.1.lend(), right.1.lend()))
        };
        // Only a function needs its whole partition at once.
        let share_partition = |left: &(K, _, _, _), right: &(K, _, _, _)| {
            size_of::<F::Out>() > 0 && K::same(left.0.lend(), right.0.lend())
        };
        let mut results = F::Out::default();
        self.rows.drain_sorted(compare, share_partition, |partition| {
            let mut at = Cursor { row: 0, rows: partition.len(), peers: 0..0, peer_groups: 0 };
            for peers in partition.chunk_by(|a, b| O::Key::same(a.1.lend(), b.1.lend())) {
                at.peers = at.row..at.row + peers.len();
                at.peer_groups += 1;
                for (key, sort_key, rest, _) in peers {
                    let written = self.functions.write(&at, &|row| &partition[row].3, &mut results);
                    let row = (key.lend(), sort_key.lend(), rest.lend(), results.lend());
                    next.insert_result(written, row)?;
                    at.row += 1;
                }
            }
            Ok(())
        })
    }
}

impl<K: Value, O: Order, R: Value, F: OverFunction, B: Backend> Operator for Sort<K, O, R, F, B> {
    type In = (K, O::Key, R, F::In);
    type Out = (K, O::Key, R, F::Out);

    #[inline]
    fn on_row(
        &mut self,
        _: ChangeKind,
        row: Ref<'_, Self::In>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        self.rows.push(Self::In::own(row))
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        if signal == Signal::Watermark(Watermark::END) {
            self.finish(next)?;
        }
        next.signal(signal)
    }
}

operator_state! {
    [K: Value, O: Order, R: Value, F: OverFunction, B: Backend] Sort<K, O, R, F, B> { rows } but { functions }
    on_report |own, summary| summary.add_state_entries(own.rows.count());
}
