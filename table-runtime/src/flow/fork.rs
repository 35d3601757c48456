//! One stream of rows for several receivers.

use table_core::{ChangeKind, Value};

use super::{Message, Receiver, Result, RowMessage, Signal};

/// A row or a signal on its way to the several consumers of a [`fork`].
pub enum Forked<'a, R: Value> {
    Row(RowMessage<'a, R>),
    Signal(Signal),
}

impl<R: Value> Forked<'_, R> {
    #[inline(always)]
    pub fn deliver(&self, receiver: impl Receiver<R>) -> Result<()> {
        match *self {
            Self::Row(row) => row.deliver(receiver),
            Self::Signal(signal) => signal.deliver(receiver),
        }
    }
}

/// The receiver for a node with several consumers. `deliver` makes the receiver of each in turn, since
/// their ways may meet again at a join, a union or the output, which only one can borrow at a time.
#[inline(always)]
pub fn fork<R: Value>(deliver: impl FnMut(Forked<'_, R>) -> Result<()>) -> impl Receiver<R> {
    Fork(deliver)
}

struct Fork<F>(F);

impl<R: Value, F: FnMut(Forked<'_, R>) -> Result<()>> Receiver<R> for Fork<F> {
    #[inline(always)]
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        self.0(Forked::Row(RowMessage(kind, row)))
    }

    #[inline]
    fn signal(&mut self, signal: Signal) -> Result<()> {
        self.0(Forked::Signal(signal))
    }
}
