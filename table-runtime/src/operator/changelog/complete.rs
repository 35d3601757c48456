//! Fills in the columns that the changes of a table with a key leave out.

use table_core::{ChangeKind, Gap, Lend, Ref, Value};

use super::{filled, require_values};
use crate::Result;
use crate::flow::{Operator, Place, Receiver, Signal};
use crate::state::{Expiring, Expiry, operator_state};

/// Takes `(key, row)` after [`PairUpdates`](super::PairUpdates), and gives upserts and deletions. A
/// deletion keeps the values that it has, since a temporal join goes by its time.
pub struct CompleteRows<K: Value, R: Value, E: Expiry> {
    rows: Expiring<K, R, E>,
    place: Place,
}

impl<K: Value, R: Value, E: Expiry> CompleteRows<K, R, E> {
    pub fn new(place: Place, expiry: E) -> Self {
        // The operator after it reports the same keys when they expire.
        Self { rows: Expiring::unreported(expiry), place }
    }
}

impl<K: Value, R: Value, E: Expiry> Operator for CompleteRows<K, R, E> {
    type In = (K, R);
    type Out = R;

    fn on_row(
        &mut self,
        kind: ChangeKind,
        (key, row): Ref<'_, Self::In>,
        next: &mut impl Receiver<R>,
    ) -> Result<()> {
        if kind.is_retraction() {
            let whole = self.rows.remove(key)?.map(|held| filled(row, &held, Gap::Blank));
            let row = whole.as_ref().map_or(R::reborrow(row), Lend::lend);
            return next.row(ChangeKind::Delete, row);
        }
        let Some(held) = self.rows.get_mut(key)? else {
            require_values::<K, R>(key, row, self.place)?;
            self.rows.insert(key, R::own(row))?;
            return next.row(kind, row);
        };
        *held = filled(row, held, Gap::Placeholder);
        next.row(kind, R::lend(held))
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<R>) -> Result<()> {
        self.rows.on_signal(signal)?;
        next.signal(signal)
    }
}

operator_state! {
    [K: Value, R: Value, E: Expiry] CompleteRows<K, R, E> { rows } but { place }
}
