//! State without a key. Each copy of an operator saves one record of it, and the field's type says how
//! the records of several copies combine.

use table_core::persist::Persist;

use super::{
    OperatorState, Precision, Resume, StateKind, StateMut, StateSchema, UnkeyedState, decode,
    operator_state,
};
use crate::flow::failed::FailureLog;
use crate::flow::late::LateCounter;
use crate::flow::{Place, SlowestWatermark, Watermark};
use crate::{LossKind, Result, Summary};

/// When something is next due. Of several copies, the earliest counts.
#[derive(Default, Clone, Copy)]
pub(crate) struct Earliest(pub Option<i64>);

table_core::persist! { [] Earliest { 0 } }

/// How many rows an operator has lost for one reason.
pub(crate) struct LossCount {
    pub rows: u64,
    kind: LossKind,
    place: Place,
}

impl LossCount {
    pub fn new(kind: LossKind, place: Place) -> Self {
        Self { rows: 0, kind, place }
    }

    pub fn of_unmatched_retractions(place: Place) -> Self {
        Self::new(LossKind::UnmatchedRetraction, place)
    }
}

operator_state! {
    [] LossCount { rows } but { kind, place }
    on_report |own, summary| summary.add_loss(own.kind, own.place, own.rows);
}

pub(crate) fn save_record(value: &impl Persist, out: &mut Vec<Vec<u8>>) {
    value.store(out.push_mut(Vec::new()));
}

/// `None` if there are no records.
fn combined<T: Persist>(records: &[Vec<u8>], combine: fn(T, T) -> T) -> Result<Option<T>> {
    let values = records.iter().map(|record| decode(record)).collect::<Result<Vec<_>>>()?;
    Ok(values.into_iter().reduce(combine))
}

macro_rules! unkeyed {
    ($($($ty:ty),+ => $kind:ident by $combine:expr, else $none:expr;)*) => {$($(
        impl UnkeyedState for $ty {
            fn schema(&self) -> StateSchema {
                StateSchema { kind: StateKind::$kind, record: Self::SHAPE }
            }

            fn save(&self, out: &mut Vec<Vec<u8>>) {
                save_record(self, out);
            }

            fn restore(&mut self, records: &[Vec<u8>]) -> Result<()> {
                *self = combined::<Self>(records, $combine)?.unwrap_or($none);
                Ok(())
            }
        }
    )+)*};
}

unkeyed! {
    // A count of rows.
    u64 => Counter by u64::saturating_add, else 0;
    // Flags, times and sequence numbers only ever rise.
    bool, [bool; 2], i64, Option<i64>, usize, Option<usize> => Broadcast by Ord::max, else Self::default();
    Earliest => Broadcast by |a, b| Earliest(a.0.into_iter().chain(b.0).min()), else Earliest(None);
}

impl UnkeyedState for Watermark {
    fn schema(&self) -> StateSchema {
        StateSchema { kind: StateKind::Broadcast, record: Self::SHAPE }
    }

    fn save(&self, out: &mut Vec<Vec<u8>>) {
        save_record(self, out);
    }

    fn restore(&mut self, records: &[Vec<u8>]) -> Result<()> {
        *self = combined(records, Ord::max)?.unwrap_or(Self::START);
        Ok(())
    }

    fn watermark(&self) -> Option<i64> {
        Some(self.millis())
    }

    fn reset_watermark(&mut self, millis: i64) {
        self.reset_to(millis);
    }
}

/// Every input starts as active, and no tick is on its way at a checkpoint.
impl OperatorState for SlowestWatermark {
    fn visit(&mut self, visit: &mut dyn FnMut(StateMut<'_>)) {
        self.watermarks_mut().for_each(|watermark| visit(StateMut::Unkeyed(watermark)));
    }

    fn resume(&mut self, event: Resume) -> Result<()> {
        self.watermarks_mut().try_for_each(|watermark| watermark.resume(event))
    }

    fn report(&self, _: &mut Summary, _: Precision) {}
}

impl OperatorState for LateCounter {
    fn visit(&mut self, visit: &mut dyn FnMut(StateMut<'_>)) {
        self.counts_mut().into_iter().for_each(|count| visit(StateMut::Unkeyed(count)));
    }

    fn report(&self, summary: &mut Summary, _: Precision) {
        LateCounter::report(self, summary);
    }
}

/// The count of each place. Only the caller's copy of the log counts.
impl UnkeyedState for FailureLog {
    fn schema(&self) -> StateSchema {
        StateSchema { kind: StateKind::Counter, record: <(String, u64)>::SHAPE }
    }

    fn save(&self, out: &mut Vec<Vec<u8>>) {
        self.counts().iter().for_each(|count| save_record(count, out));
    }

    fn restore(&mut self, records: &[Vec<u8>]) -> Result<()> {
        self.set_counts(records.iter().map(|record| decode(record)).collect::<Result<_>>()?);
        Ok(())
    }

    fn report_losses(&self, summary: &mut Summary) {
        for (place, rows) in self.counts() {
            summary.add_loss(LossKind::Failed, place, rows);
        }
    }
}
