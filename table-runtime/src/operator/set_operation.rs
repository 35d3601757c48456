//! `INTERSECT` and `EXCEPT`. Both count each row on each side, with NULL equal to NULL.

use table_core::{ChangeKind, Value};

use crate::flow::{
    BinaryOperator, Place, Receiver, Report, Side, Signal, SlowestWatermark, Watermark,
};
use crate::kernel::aggregate::Step;
use crate::state::{Backend, Expiring, Expiry, KeyedValues, Memory, operator_state};
use crate::{LossKind, Result, Summary};

/// How often a row is on the left, and on the right.
type Counts = [i64; 2];

#[derive(Debug, Clone, Copy)]
pub enum SetRule {
    Intersect,
    IntersectAll,
    Except,
    ExceptAll,
}

impl SetRule {
    /// How often the row is in the result.
    #[inline]
    fn copies(self, [left, right]: Counts) -> i64 {
        match self {
            Self::Intersect => (left > 0 && right > 0).into(),
            Self::IntersectAll => left.min(right),
            Self::Except => (left > 0 && right == 0).into(),
            Self::ExceptAll => (left - right).max(0),
        }
    }
}

/// One change to either side inserts or deletes at most one row.
pub struct SetOperation<R: Value, E: Expiry, B: Backend = Memory> {
    rule: SetRule,
    rows: Expiring<R, Counts, E, B>,
    watermark: SlowestWatermark,
    unmatched_retractions: u64,
    place: Place,
}

impl<R: Value, E: Expiry, B: Backend> SetOperation<R, E, B> {
    pub fn new(rule: SetRule, place: Place, expiry: E) -> Self {
        let (rows, watermark) = (Expiring::new(expiry), SlowestWatermark::new(2));
        Self { rule, rows, watermark, unmatched_retractions: 0, place }
    }

    fn on_row(
        &mut self,
        side: Side,
        kind: ChangeKind,
        row: R::Ref<'_>,
        next: &mut impl Receiver<R>,
    ) -> Result<()> {
        let step = Step::from(kind);
        let counts = match self.rows.get_mut(row)? {
            Some(counts) if step == Step::Add || counts[side as usize] > 0 => counts,
            None if step == Step::Add => self.rows.insert(row, [0, 0])?,
            _ => {
                self.unmatched_retractions += 1;
                return Ok(());
            }
        };
        let before = self.rule.copies(*counts);
        counts[side as usize] += step.weight();
        let after = self.rule.copies(*counts);
        if *counts == [0, 0] {
            self.rows.remove(row)?;
        }
        if after == before {
            return Ok(());
        }
        next.row(if after > before { ChangeKind::Insert } else { ChangeKind::Delete }, row)
    }

    fn on_any_signal(
        &mut self,
        side: Side,
        signal: Signal,
        next: &mut impl Receiver<R>,
    ) -> Result<()> {
        self.rows.on_signal(signal)?;
        self.watermark.pass(side as usize, signal).try_for_each(|signal| next.signal(signal))
    }
}

/// Gives its rows once both inputs have ended, in the order in which they first came.
pub struct BatchSetOperation<R: Value, B: Backend = Memory> {
    rule: SetRule,
    rows: B::Values<R, Counts>,
    watermark: SlowestWatermark,
}

impl<R: Value, B: Backend> BatchSetOperation<R, B> {
    pub fn new(rule: SetRule) -> Self {
        Self { rule, rows: Default::default(), watermark: SlowestWatermark::new(2) }
    }

    #[inline]
    fn on_row(
        &mut self,
        side: Side,
        _: ChangeKind,
        row: R::Ref<'_>,
        _: &mut impl Receiver<R>,
    ) -> Result<()> {
        self.rows.get_or_default(row)?[side as usize] += 1;
        Ok(())
    }

    fn on_any_signal(
        &mut self,
        side: Side,
        signal: Signal,
        next: &mut impl Receiver<R>,
    ) -> Result<()> {
        // In batch mode no input is idle, so there is at most one.
        let Some(signal) = self.watermark.pass(side as usize, signal).next() else { return Ok(()) };
        if signal == Signal::Watermark(Watermark::END) {
            self.rows.for_each(|row, counts| {
                (0..self.rule.copies(*counts)).try_for_each(|_| next.row(ChangeKind::Insert, row))
            })?;
            self.rows.clear()?;
        }
        next.signal(signal)
    }
}

/// Both sides have one type of row, and so one method.
macro_rules! symmetric {
    ($([$($generics:tt)*] $operator:ty;)*) => {$(
        impl<$($generics)*> BinaryOperator for $operator {
            type Left = R;
            type Right = R;
            type Out = R;

            #[inline(always)]
            fn on_left(&mut self, kind: ChangeKind, row: R::Ref<'_>, next: &mut impl Receiver<R>) -> Result<()> {
                self.on_row(Side::Left, kind, row, next)
            }

            #[inline(always)]
            fn on_right(&mut self, kind: ChangeKind, row: R::Ref<'_>, next: &mut impl Receiver<R>) -> Result<()> {
                self.on_row(Side::Right, kind, row, next)
            }

            #[inline(always)]
            fn on_signal(&mut self, side: Side, signal: Signal, next: &mut impl Receiver<R>) -> Result<()> {
                self.on_any_signal(side, signal, next)
            }
        }
    )*};
}

symmetric! {
    [R: Value, E: Expiry, B: Backend] SetOperation<R, E, B>;
    [R: Value, B: Backend] BatchSetOperation<R, B>;
}

impl<R: Value, E: Expiry, B: Backend> Report for SetOperation<R, E, B> {
    fn report(&self, summary: &mut Summary) {
        self.rows.report(self.place, summary);
        summary.add_loss(LossKind::UnmatchedRetraction, self.place, self.unmatched_retractions);
    }
}

impl<R: Value, B: Backend> Report for BatchSetOperation<R, B> {
    fn report(&self, summary: &mut Summary) {
        summary.add_state_entries(self.rows.count());
    }
}

operator_state! {
    [R: Value, E: Expiry, B: Backend] SetOperation<R, E, B> { rows, watermark, unmatched_retractions } but { rule, place }
    [R: Value, B: Backend] BatchSetOperation<R, B> { rows, watermark } but { rule }
}
