//! Makes one upsert of a `-U` and the change after it, if they have one key.

use table_core::{ChangeKind, Ref, Value};

use crate::Result;
use crate::flow::Report;
use crate::flow::{Operator, Receiver, Signal, Watermark};

/// Takes `(key, row)`. It must see all changes of its table in order, since the one after a `-U`
/// can have another key.
#[derive(Default)]
pub struct PairUpdates<K, R> {
    /// The last `-U`. It stays here for its allocations.
    before: (K, R),
    is_waiting: bool,
}

impl<K: Value, R: Value> Operator for PairUpdates<K, R> {
    type In = (K, R);
    type Out = R;

    #[inline]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        change @ (key, row): Ref<'_, Self::In>,
        next: &mut impl Receiver<R>,
    ) -> Result<()> {
        if std::mem::take(&mut self.is_waiting) && !K::same(self.before.0.lend(), key) {
            let changes_key = kind == ChangeKind::UpdateAfter;
            let retraction =
                if changes_key { ChangeKind::UpdateBefore } else { ChangeKind::Delete };
            next.row(retraction, self.before.1.lend())?;
        }
        if kind != ChangeKind::UpdateBefore {
            return next.row(kind, row);
        }
        self.before.assign(change);
        self.is_waiting = true;
        Ok(())
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<R>) -> Result<()> {
        if signal == Signal::Watermark(Watermark::END) && std::mem::take(&mut self.is_waiting) {
            next.row(ChangeKind::Delete, self.before.1.lend())?;
        }
        next.signal(signal)
    }
}

impl<K, R> Report for PairUpdates<K, R> {}

/// A row that no longer waits is not stored.
impl<K: Value, R: Value> table_core::persist::Persist for PairUpdates<K, R> {
    fn store(&self, out: &mut Vec<u8>) {
        self.is_waiting.then(|| self.before.clone()).store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let before = Option::load(saved)?;
        Some(Self { is_waiting: before.is_some(), before: before.unwrap_or_default() })
    }
}

// It runs with the caller, so workers have no share in it.
crate::divisible! { [K, R] PairUpdates<K, R> {} }
