//! What each row has led to, for an operator that could answer differently when the row is retracted.

use std::collections::VecDeque;

use table_core::Value;

use super::{Expiring, TimeToLive, operator_state};
use crate::Result;
use crate::flow::{Place, Signal};

/// For each copy of a row `K`, oldest first, the rows `R` that were emitted for it.
pub struct Emitted<K: Value, R: Value> {
    rows: Expiring<K, VecDeque<Vec<R>>, Option<TimeToLive>>,
    /// It is not, if rows are only inserted.
    is_needed: bool,
}

impl<K: Value, R: Value> Emitted<K, R> {
    pub fn new(place: Place, time_to_live: Option<TimeToLive>) -> Self {
        Self { rows: Expiring::new(place, time_to_live), is_needed: true }
    }

    pub fn unneeded() -> Self {
        Self { is_needed: false, ..Self::new("", None) }
    }

    #[inline]
    pub(crate) fn is_needed(&self) -> bool {
        self.is_needed
    }

    pub(crate) fn add(&mut self, row: K::Ref<'_>, emitted: Vec<R>) -> Result<()> {
        if self.is_needed {
            let copies = self.rows.get_or_default(row)?;
            if copies.is_empty() {
                copies.reserve_exact(1);
            }
            copies.push_back(emitted);
        }
        Ok(())
    }

    /// `None` if the row has expired, or came before a checkpoint that did not hold such rows.
    pub(crate) fn take(&mut self, row: K::Ref<'_>) -> Result<Option<Vec<R>>> {
        let Some(copies) = self.rows.get_mut(row)? else { return Ok(None) };
        let oldest = copies.pop_front();
        if copies.is_empty() {
            self.rows.remove(row)?;
        }
        Ok(oldest)
    }

    #[inline]
    pub(crate) fn on_signal(&mut self, signal: Signal) -> Result<()> {
        self.rows.on_signal(signal)
    }
}

operator_state! {
    [K: Value, R: Value] Emitted<K, R> { rows } but { is_needed }
}
