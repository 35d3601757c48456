//! Top-N in batch mode: only the best rows are held, and they are emitted when the input ends.

use table_core::{ChangeKind, Ref, Value};

use super::board::Board;
use super::{Candidate, Ranked};
use crate::Result;
use crate::flow::{Operator, Receiver, Signal, Watermark};
use crate::kernel::order::Order;
use crate::state::KeyedState;
use crate::state::{Values, operator_state};

pub struct BatchTopN<K: Value, O: Order, R: Value> {
    boards: Values<K, Board<O, R, ()>>,
    /// See [`Board::offer`].
    keeps_last: bool,
}

impl<K: Value, O: Order, R: Value> BatchTopN<K, O, R> {
    pub fn new(keeps_last: bool) -> Self {
        Self { boards: Values::counting(Board::len), keeps_last }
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
        self.boards.get_or_default(key)?.offer(sort_key, rest, ranks, self.keeps_last)
    }

    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        if signal == Signal::Watermark(Watermark::END) {
            // Flink sorts by the partition too.
            self.boards.for_each_by_key(|key, board| board.emit::<K>(key, next))?;
            self.boards.clear();
        }
        next.signal(signal)
    }
}

operator_state! {
    [K: Value, O: Order, R: Value] BatchTopN<K, O, R> { boards } but { keeps_last }
}
