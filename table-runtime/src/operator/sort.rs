//! `ORDER BY` and `OVER` in batch mode: all rows are held, and sorted when the input ends.

use std::cmp::Ordering;

use table_core::persist::Persist;
use table_core::{ChangeKind, Lend, Ref, Value};

use crate::Result;
use crate::flow::{Operator, Receiver, Signal, Watermark};
use crate::kernel::order::Order;
use crate::kernel::over::{Cursor, OverFunction};
use crate::state::{HAS_DISK, Merge, Sorted};
use crate::state::{SortBuffer, operator_state};

/// Takes `(partition, sort key, rest, inputs)`, and gives the same with results for the inputs.
/// Rows that tie keep their order. `ORDER BY` has no partition and no function.
pub struct Sort<K: Value, O: Order, R: Value, F: OverFunction> {
    rows: SortBuffer<Row<K, O, R, F>>,
    functions: F,
}

type Row<K, O, R, F> = (K, <O as Order>::Key, R, <F as OverFunction>::In);

impl<K: Value, O: Order, R: Value, F: OverFunction> Sort<K, O, R, F> {
    pub fn new(functions: F) -> Self {
        Self { rows: SortBuffer::new(Self::compare), functions }
    }

    #[inline]
    fn compare(left: &Row<K, O, R, F>, right: &Row<K, O, R, F>) -> Ordering {
        K::order(left.0.lend(), right.0.lend())
            .then_with(|| O::compare(left.1.lend(), right.1.lend()))
    }

    /// Only a function needs its whole partition at once.
    fn share_partition(left: &Row<K, O, R, F>, right: &Row<K, O, R, F>) -> bool {
        size_of::<F::Out>() > 0 && K::same(left.0.lend(), right.0.lend())
    }

    #[inline(never)]
    fn finish(&mut self, next: &mut impl Receiver<<Self as Operator>::Out>) -> Result<()> {
        let mut rows = match self.rows.take()? {
            Sorted::Unsorted(rows) => rows,
            Sorted::OnDisk(rows) => {
                return if HAS_DISK { self.finish_from_disk(rows, next) } else { Ok(()) };
            }
        };
        rows.sort_by(Self::compare);
        let mut results = F::Out::default();
        for partition in rows.chunk_by(Self::share_partition) {
            let mut at = Cursor { row: 0, rows: partition.len(), peers: 0..0, peer_groups: 0 };
            for peers in partition.chunk_by(|a, b| O::Key::same(a.1.lend(), b.1.lend())) {
                at.peers = at.row..at.row + peers.len();
                at.peer_groups += 1;
                for (key, sort_key, rest, _) in peers {
                    let written = self.functions.write(&at, &|row| &partition[row].3, &mut results);
                    next.insert_result(
                        written,
                        (key.lend(), sort_key.lend(), rest.lend(), results.lend()),
                    )?;
                    at.row += 1;
                }
            }
        }
        Ok(())
    }

    /// A function may read any input of its partition, so those stay in memory while the rows wait on disk.
    fn finish_from_disk(
        &mut self,
        mut rows: Merge<Row<K, O, R, F>>,
        next: &mut impl Receiver<<Self as Operator>::Out>,
    ) -> Result<()> {
        let (mut waiting, mut results) = (rows.queue(), F::Out::default());
        let (mut inputs, mut ends_peers) = (Vec::new(), Vec::new());
        while let Some(mut row) = rows.pop()? {
            let following = rows.peek().filter(|following| Self::share_partition(&row, following));
            ends_peers.push(
                following.is_none_or(|following| !O::Key::same(row.1.lend(), following.1.lend())),
            );
            inputs.push(std::mem::take(&mut row.3));
            if following.is_some() {
                waiting.push(&row)?;
                rows.allow(inputs.heap_size() / 2)?;
                continue;
            }
            let mut at = Cursor { row: 0, rows: inputs.len(), peers: 0..0, peer_groups: 0 };
            while at.row < at.rows {
                if at.row == at.peers.end {
                    let others = ends_peers[at.row..].iter().take_while(|ends| !**ends).count();
                    (at.peers, at.peer_groups) = (at.row..at.row + others + 1, at.peer_groups + 1);
                }
                let earlier: Option<Row<K, O, R, F>> = waiting.pop()?;
                let (key, sort_key, rest, _) = earlier.as_ref().unwrap_or(&row);
                let written = self.functions.write(&at, &|row| &inputs[row], &mut results);
                next.insert_result(
                    written,
                    (key.lend(), sort_key.lend(), rest.lend(), results.lend()),
                )?;
                at.row += 1;
            }
            inputs.clear();
            ends_peers.clear();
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
    [K: Value, O: Order, R: Value, F: OverFunction] Sort<K, O, R, F> { rows } but { functions }
}
