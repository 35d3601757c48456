//! Refuses the retraction of a row that a table without a key does not have.

use table_core::persist::{Persist, State};
use table_core::{ChangeKind, Ref, Value};

use super::unusable;
use crate::flow::{Operator, Receiver};
use crate::operator::{Place, Report};
use crate::state::{Expiring, Forever};
use crate::{Result, Summary};

const UNKNOWN_ROW: &str = "was never inserted, or not with these values; \
    give the table a primary key, so that a change finds its row by that, \
    or read its changes from the start and with whole rows (in PostgreSQL, REPLICA IDENTITY FULL)";

/// Counts the copies of each row. An aggregate keeps no rows, and so could not tell by itself.
pub struct CheckRetractions<R: Value> {
    copies: Expiring<R, u64, Forever>,
    /// Whether rows have gone by that it has not counted. It then trusts every retraction.
    has_missed_rows: bool,
    place: Place,
}

impl<R: Value> CheckRetractions<R> {
    pub fn new(place: Place) -> Self {
        Self { copies: Expiring::new(Forever), has_missed_rows: false, place }
    }
}

impl<R: Value> Operator for CheckRetractions<R> {
    type In = R;
    type Out = R;

    #[inline]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        row: Ref<'_, R>,
        next: &mut impl Receiver<R>,
    ) -> Result<()> {
        if !kind.is_retraction() {
            *self.copies.get_or_default(row) += 1;
            return next.row(kind, row);
        }
        match self.copies.get_mut(row) {
            Some(1) => _ = self.copies.remove(row),
            Some(copies) => *copies -= 1,
            None if self.has_missed_rows => {}
            None => return Err(unusable::<R>(self.place, "the retracted row", row, UNKNOWN_ROW)),
        }
        next.row(kind, row)
    }
}

impl<R: Value> Report for CheckRetractions<R> {
    fn report(&self, summary: &mut Summary) {
        self.copies.report(self.place, summary);
    }
}

impl<R: Value> State for CheckRetractions<R> {
    fn save(&self, out: &mut Vec<u8>) {
        self.copies.save(out);
        self.has_missed_rows.store(out);
    }

    fn restore(&mut self, saved: &mut &[u8]) -> Option<()> {
        self.copies.restore(saved)?;
        self.has_missed_rows.restore(saved)
    }

    fn resume_empty(&mut self) {
        self.has_missed_rows = true;
    }
}

crate::divisible! { [R: Value] CheckRetractions<R> { copies, has_missed_rows } }
