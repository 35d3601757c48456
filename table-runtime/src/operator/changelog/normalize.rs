//! Applies Debezium's changes to a table with a key.

use table_core::{ChangeKind, Ref, Value};

use super::{replace, require_values, unusable};
use crate::Result;
use crate::flow::{Operator, Place, Receiver, Signal};
use crate::state::{Expiring, Expiry, LossCount, Resume, operator_state};

const UNKNOWN_KEY: &str = "has no whole row `before`, and the checkpoint from which this job \
    once resumed did not hold the table's rows; give the table REPLICA IDENTITY FULL, \
    or remove the checkpoints and read the table again from a snapshot";

/// Takes `(key, row)`, and retracts the row that it holds for a key, whatever a change says it was.
///
/// A `-U` here only announces the whole row that the next change of its key replaces or deletes.
/// That is of use where the operator does not know the key, though the job has had its row. A second
/// `-U` says that an update takes the row away from this key.
pub struct Normalize<K: Value, R: Value, E: Expiry> {
    rows: Expiring<K, R, E>,
    /// While it trusts `before`, the keys that it has deleted, so that no repeated deletion is trusted.
    deleted: Expiring<K, (), E>,
    /// Whether the job had rows before this operator kept them.
    has_missed_rows: bool,
    has_forgotten_rows: bool,
    is_announced: bool,
    unmatched_retractions: LossCount,
    place: Place,
}

impl<K: Value, R: Value, E: Expiry> Normalize<K, R, E> {
    pub fn new(place: Place, expiry: E) -> Self {
        Self {
            rows: Expiring::new(place, expiry.clone()),
            deleted: Expiring::unreported(expiry),
            has_missed_rows: false,
            has_forgotten_rows: false,
            is_announced: false,
            unmatched_retractions: LossCount::of_unmatched_retractions(place),
            place,
        }
    }

    /// Whether the job may have a row of this key, which is not held.
    fn may_have_had(&mut self, key: K::Ref<'_>) -> Result<bool> {
        self.has_forgotten_rows |= self.rows.expired() > 0;
        Ok((self.has_missed_rows || self.has_forgotten_rows) && self.deleted.peek(key)?.is_none())
    }

    /// A time to live explains a key that is unknown. A checkpoint without rows does not.
    fn require_new(&mut self, key: K::Ref<'_>) -> Result<()> {
        if self.may_have_had(key)? && !self.has_forgotten_rows {
            return Err(unusable::<K>(self.place, "the change to the key", key, UNKNOWN_KEY));
        }
        Ok(())
    }

    fn delete(&mut self, key: K::Ref<'_>, next: &mut impl Receiver<R>) -> Result<()> {
        let Some(held) = self.rows.remove(key)? else {
            self.require_new(key)?;
            self.unmatched_retractions.rows += 1;
            return Ok(());
        };
        if self.has_missed_rows || E::IS_LIMITED {
            self.deleted.get_or_default(key)?;
        }
        next.row(ChangeKind::Delete, held.lend())
    }
}

impl<K: Value, R: Value, E: Expiry> Operator for Normalize<K, R, E> {
    type In = (K, R);
    type Out = R;

    #[inline]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        (key, row): Ref<'_, Self::In>,
        next: &mut impl Receiver<R>,
    ) -> Result<()> {
        let was_announced = std::mem::take(&mut self.is_announced);
        if kind == ChangeKind::UpdateBefore && !was_announced {
            self.is_announced = true;
            let is_unknown = self.rows.peek(key)?.is_none() && self.may_have_had(key)?;
            if is_unknown && !R::has_placeholder(row) {
                self.rows.insert(key, R::own(row))?;
            }
            return Ok(());
        }
        if kind.is_retraction() {
            return self.delete(key, next);
        }
        if let Some(held) = self.rows.get_mut(key)? {
            return replace::<R, E>(held, row, next);
        }
        if kind == ChangeKind::UpdateAfter {
            self.require_new(key)?;
        }
        require_values::<K, R>(key, row, self.place)?;
        self.deleted.remove(key)?;
        self.rows.insert(key, R::own(row))?;
        next.row(ChangeKind::Insert, row)
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<R>) -> Result<()> {
        self.rows.on_signal(signal)?;
        self.deleted.on_signal(signal)?;
        self.has_forgotten_rows |= E::IS_LIMITED && self.rows.expired() > 0;
        next.signal(signal)
    }
}

// No checkpoint falls between the changes of one record, so none is announced.
operator_state! {
    [K: Value, R: Value, E: Expiry] Normalize<K, R, E>
        { rows, deleted, has_missed_rows, has_forgotten_rows, unmatched_retractions }
        but { is_announced, place }
    on_resume |own, event| own.has_missed_rows |= event == Resume::Empty;
}
