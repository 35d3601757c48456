//! Top-N in batch mode: only the best rows are held, and they are emitted when the input ends.

use table_core::{ChangeKind, Ref, Value};

use super::board::Board;
use super::{Candidate, Ranked};
use crate::flow::Report;
use crate::flow::{Operator, Receiver, Signal, Watermark};
use crate::kernel::order::Order;
use crate::state::Groups;
use crate::{Result, Summary};

pub struct BatchTopN<K, O: Order, R: Value> {
    boards: Groups<K, Board<O, R, ()>>,
    /// See [`Board::offer`].
    keeps_last: bool,
}

impl<K, O: Order, R: Value> BatchTopN<K, O, R> {
    pub fn new(keeps_last: bool) -> Self {
        Self { boards: Groups::default(), keeps_last }
    }
}

impl<K: Value, O: Order, R: Value> Operator for BatchTopN<K, O, R> {
    type In = Candidate<K, O::Key, R>;
    type Out = Ranked<K, O::Key, R>;

    #[inline]
    fn on_row(
        &mut self,
        _: ChangeKind,
        (key, sort_key, rest, ranks): Ref<'_, Self::In>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        self.boards.get_or_default(key).offer(sort_key, rest, ranks, self.keeps_last);
        Ok(())
    }

    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        if signal == Signal::Watermark(Watermark::END) {
            let boards = std::mem::take(&mut self.boards);
            // Flink sorts by the partition too.
            let mut sorted: Vec<_> = boards.entries().iter().collect();
            sorted.sort_unstable_by(|left, right| K::order(left.0.lend(), right.0.lend()));
            sorted.into_iter().try_for_each(|(key, board)| board.emit(key, next))?;
        }
        next.signal(signal)
    }
}

impl<K: Value, O: Order, R: Value> Report for BatchTopN<K, O, R> {
    fn report(&self, summary: &mut Summary) {
        let boards = self.boards.entries().iter();
        summary.add_state_entries(boards.map(|(_, board)| board.entries.len()).sum());
    }
}

crate::keyed_state! {
    [K: Value, O: Order, R: Value] BatchTopN<K, O, R> { boards } but { keeps_last }
}
