//! Deduplication that keeps the last row of each key, by arrival or by event time.

use table_core::{ChangeKind, Lend, Ref, Value};

use super::{Candidate, Ranked};
use crate::Result;
use crate::flow::{Operator, Place, Receiver, Signal};
use crate::kernel::order::Order;
use crate::state::{Expiring, Expiry, Packed, operator_state};

/// A row replaces the one that is held unless it comes after that in the order `O`, which is
/// empty for processing time.
pub struct KeepLast<K: Value, O: Order, R: Value, E: Expiry> {
    rows: Expiring<K, (O::Key, Packed<R>), E>,
    /// Flink repeats a row that equals the held one by event time, and not by processing time.
    repeats: bool,
}

impl<K: Value, O: Order, R: Value, E: Expiry> KeepLast<K, O, R, E> {
    pub fn new(place: Place, by_event_time: bool, expiry: E) -> Self {
        Self { rows: Expiring::new(place, expiry), repeats: by_event_time || E::IS_LIMITED }
    }

    /// Gives each of its current rows again.
    #[cold]
    pub fn restate(&mut self, mut next: impl Receiver<Ranked<K, O::Key, R>>) -> Result<()> {
        self.rows.for_each(|key, (time, rest)| {
            next.row(ChangeKind::Insert, (K::reborrow(key), time.lend(), rest.lend(), 1))
        })
    }
}

impl<K: Value, O: Order, R: Value, E: Expiry> Operator for KeepLast<K, O, R, E> {
    type In = Candidate<K, O::Key, R>;
    type Out = Ranked<K, O::Key, R>;

    #[inline]
    fn on_row(
        &mut self,
        _: ChangeKind,
        (key, time, rest, _): Ref<'_, Self::In>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let kind = match self.rows.get_mut(key)? {
            Some((held_time, held)) => {
                if O::compare(time, held_time.lend()).is_gt()
                    || (!self.repeats && R::same(held.lend(), rest))
                {
                    return Ok(());
                }
                let before = (K::reborrow(key), held_time.lend(), held.lend(), 1);
                next.row(ChangeKind::UpdateBefore, before)?;
                held_time.assign(time);
                held.assign(rest);
                ChangeKind::UpdateAfter
            }
            None => {
                self.rows.insert(key, (O::Key::own(time), Packed::new(rest)))?;
                ChangeKind::Insert
            }
        };
        next.row(kind, (key, time, rest, 1))
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        self.rows.on_signal(signal)?;
        next.signal(signal)
    }
}

operator_state! {
    [K: Value, O: Order, R: Value, E: Expiry] KeepLast<K, O, R, E> { rows } but { repeats }
}
