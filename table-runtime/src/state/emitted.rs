//! What each row has led to, for an operator that could answer differently when the row is retracted.

use std::collections::VecDeque;

use table_core::Value;
use table_core::persist::{State, store_mark, take_mark};

use super::{Expiring, TimeToLive};
use crate::Summary;
use crate::flow::Place;
use crate::flow::Signal;

/// For each copy of a row `K`, oldest first, the rows `R` that were emitted for it.
pub struct Emitted<K: Value, R> {
    /// `None` if rows are only inserted.
    rows: Option<Expiring<K, VecDeque<Vec<R>>, Option<TimeToLive>>>,
    place: Place,
}

impl<K: Value, R: Value> Emitted<K, R> {
    pub fn new(place: Place, time_to_live: Option<TimeToLive>) -> Self {
        Self { rows: Some(Expiring::new(time_to_live)), place }
    }

    pub fn unneeded() -> Self {
        Self { rows: None, place: "" }
    }

    #[inline]
    pub(crate) fn is_needed(&self) -> bool {
        self.rows.is_some()
    }

    pub(crate) fn add(&mut self, row: K::Ref<'_>, emitted: Vec<R>) {
        if let Some(rows) = &mut self.rows {
            let copies = rows.get_or_default(row);
            if copies.is_empty() {
                copies.reserve_exact(1);
            }
            copies.push_back(emitted);
        }
    }

    /// `None` if the row has expired, or came before a checkpoint that did not hold such rows.
    pub(crate) fn take(&mut self, row: K::Ref<'_>) -> Option<Vec<R>> {
        let rows = self.rows.as_mut()?;
        let copies = rows.get_mut(row)?;
        let oldest = copies.pop_front();
        if copies.is_empty() {
            rows.remove(row);
        }
        oldest
    }

    #[inline]
    pub(crate) fn on_signal(&mut self, signal: Signal) {
        self.rows.iter_mut().for_each(|rows| rows.on_signal(signal));
    }

    pub(crate) fn report(&self, summary: &mut Summary) {
        self.rows.iter().for_each(|rows| rows.report(self.place, summary));
    }
}

/// It stands first in its operator's state, which in format 1 starts without it.
impl<K: Value, R: Value> State for Emitted<K, R> {
    fn save(&self, out: &mut Vec<u8>) {
        if let Some(rows) = &self.rows {
            store_mark(out);
            rows.save(out);
        }
    }

    fn restore(&mut self, saved: &mut &[u8]) -> Option<()> {
        if take_mark(saved) { self.rows.as_mut()?.restore(saved) } else { Some(()) }
    }
}

#[cfg(feature = "parallel")]
impl<K: Value, R> crate::execution::workers::Divisible for Emitted<K, R> {
    fn take_share(&mut self, other: &mut Self, share: &crate::execution::workers::Share) {
        if let (Some(own), Some(other)) = (&mut self.rows, &mut other.rows) {
            own.take_share(other, share);
        }
    }
}
