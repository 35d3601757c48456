//! Top-N and deduplication within each window. Only final ranks are emitted.

use table_core::{ChangeKind, Ref, Value};

use super::open::OpenWindows;
use crate::Result;
use crate::flow::late::LateCounter;
use crate::flow::{Operator, Receiver, Signal};
use crate::kernel::order::Order;
use crate::operator::Progress;
use crate::operator::rank::{Board, Candidate, Ranked};
use crate::state::Windows;
use crate::state::operator_state;

/// Takes each row with the last millisecond of its window.
pub struct WindowTopN<K: Value, O: Order, R: Value> {
    windows: OpenWindows<K, Board<O, R, ()>>,
    keeps_last: bool,
}

impl<K: Value, O: Order, R: Value> WindowTopN<K, O, R> {
    /// See `Board::offer` for `keeps_last`.
    pub fn new(late: LateCounter, progress: Progress, keeps_last: bool) -> Self {
        Self {
            windows: OpenWindows::new(late, progress, Windows::counting(Board::len)),
            keeps_last,
        }
    }
}

impl<K: Value, O: Order, R: Value> Operator for WindowTopN<K, O, R> {
    type In = (Candidate<K, O::Key, R>, i64);
    type Out = Ranked<K, O::Key, R>;

    #[inline]
    fn on_row(
        &mut self,
        _: ChangeKind,
        ((key, sort_key, rest, ranks), window): Ref<'_, Self::In>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        if let Some(board) = self.windows.group(window, key)? {
            board.offer(sort_key, rest, ranks, self.keeps_last)?;
        }
        Ok(())
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        self.windows.on_signal(signal, |_, key, board| board.emit::<K>(key.lend(), next))?;
        next.signal(signal)
    }
}

operator_state! {
    [K: Value, O: Order, R: Value] WindowTopN<K, O, R> { windows } but { keeps_last }
}
