//! `ORDER BY` and `OVER` in batch mode: all rows are held, and sorted when the input ends.

use table_core::{ChangeKind, Lend, Ref, Value};

use crate::flow::Report;
use crate::flow::{Operator, Receiver, Signal, Watermark};
use crate::kernel::order::Order;
use crate::kernel::over::{Cursor, OverFunction};
use crate::{Result, Summary};

/// Takes `(partition, sort key, rest, inputs)`, and gives the same with results for the inputs.
/// Rows that tie keep their order. `ORDER BY` has no partition and no function.
pub struct Sort<K, O: Order, R, F: OverFunction> {
    rows: Vec<(K, O::Key, R, F::In)>,
    functions: F,
}

impl<K: Value, O: Order, R: Value, F: OverFunction> Sort<K, O, R, F> {
    pub fn new(functions: F) -> Self {
        Self { rows: Vec::new(), functions }
    }

    #[inline(never)]
    fn finish(&mut self, next: &mut impl Receiver<<Self as Operator>::Out>) -> Result<()> {
        let mut rows = std::mem::take(&mut self.rows);
        rows.sort_by(|left, right| {
            K::order(left.0.lend(), right.0.lend())
                .then_with(|| O::compare(left.1.lend(), right.1.lend()))
        });
        let mut results = F::Out::default();
        for partition in rows.chunk_by(|left, right| K::same(left.0.lend(), right.0.lend())) {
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
        }
        Ok(())
    }
}

impl<K: Value, O: Order, R: Value, F: OverFunction> Operator for Sort<K, O, R, F> {
    type In = (K, O::Key, R, F::In);
    type Out = (K, O::Key, R, F::Out);

    #[inline]
    fn on_row(
        &mut self,
        _: ChangeKind,
        row: Ref<'_, Self::In>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        self.rows.push(Self::In::own(row));
        Ok(())
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        if signal == Signal::Watermark(Watermark::END) {
            self.finish(next)?;
        }
        next.signal(signal)
    }
}

impl<K, O: Order, R, F: OverFunction> Report for Sort<K, O, R, F> {
    fn report(&self, summary: &mut Summary) {
        summary.add_state_entries(self.rows.len());
    }
}

table_core::state! {
    [K: Value, O: Order, R: Value, F: OverFunction] Sort<K, O, R, F> { rows } but { functions }
}

#[cfg(feature = "parallel")]
impl<K: Value, O: Order, R: Value, F: OverFunction> crate::execution::workers::Divisible
    for Sort<K, O, R, F>
{
    fn take_share(&mut self, other: &mut Self, share: &crate::execution::workers::Share) {
        self.rows.extend(other.rows.drain(..).filter(|(key, ..)| share.has::<K>(key.lend())));
    }
}
