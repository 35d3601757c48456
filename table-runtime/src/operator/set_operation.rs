//! `INTERSECT` and `EXCEPT`. Both count each row on each side, with NULL equal to NULL.

use table_core::{ChangeKind, Value};

use crate::Result;
use crate::flow::{BinaryOperator, Place, Receiver, Side, Signal, SlowestWatermark, Watermark};
use crate::kernel::aggregate::Step;
use crate::state::{Expiring, Expiry, Forever, LossCount, operator_state};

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

/// On a stream, one change to either side inserts or deletes at most one row.
pub struct SetOperation<R: Value, E: Expiry> {
    rule: SetRule,
    /// If so, it gives its rows once both inputs have ended, in the order in which they first came.
    is_batch: bool,
    rows: Expiring<R, Counts, E>,
    watermark: SlowestWatermark,
    unmatched_retractions: LossCount,
}

impl<R: Value> SetOperation<R, Forever> {
    /// It loses no rows, and so needs no place.
    pub fn batch(rule: SetRule) -> Self {
        Self { is_batch: true, ..Self::new(rule, "", Forever) }
    }
}

impl<R: Value, E: Expiry> SetOperation<R, E> {
    pub fn new(rule: SetRule, place: Place, expiry: E) -> Self {
        let (rows, watermark) = (Expiring::new(place, expiry), SlowestWatermark::new(2));
        let unmatched_retractions = LossCount::of_unmatched_retractions(place);
        Self { rule, is_batch: false, rows, watermark, unmatched_retractions }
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
                self.unmatched_retractions.rows += 1;
                return Ok(());
            }
        };
        let before = *counts;
        counts[side as usize] += step.weight();
        if self.is_batch {
            return Ok(());
        }
        let (before, after) = (self.rule.copies(before), self.rule.copies(*counts));
        if *counts == [0, 0] {
            self.rows.remove(row)?;
        }
        if after == before {
            return Ok(());
        }
        next.row(if after > before { ChangeKind::Insert } else { ChangeKind::Delete }, row)
    }
}

impl<R: Value, E: Expiry> BinaryOperator for SetOperation<R, E> {
    type Left = R;
    type Right = R;
    type Out = R;

    #[inline(always)]
    fn on_left(
        &mut self,
        kind: ChangeKind,
        row: R::Ref<'_>,
        next: &mut impl Receiver<R>,
    ) -> Result<()> {
        self.on_row(Side::Left, kind, row, next)
    }

    #[inline(always)]
    fn on_right(
        &mut self,
        kind: ChangeKind,
        row: R::Ref<'_>,
        next: &mut impl Receiver<R>,
    ) -> Result<()> {
        self.on_row(Side::Right, kind, row, next)
    }

    fn on_signal(&mut self, side: Side, signal: Signal, next: &mut impl Receiver<R>) -> Result<()> {
        self.rows.on_signal(signal)?;
        for signal in self.watermark.pass(side as usize, signal) {
            if self.is_batch && signal == Signal::Watermark(Watermark::END) {
                self.rows.for_each(|row, counts| {
                    (0..self.rule.copies(*counts))
                        .try_for_each(|_| next.row(ChangeKind::Insert, row))
                })?;
                self.rows.clear();
            }
            next.signal(signal)?;
        }
        Ok(())
    }
}

operator_state! {
    [R: Value, E: Expiry]
    SetOperation<R, E> { rows, watermark, unmatched_retractions } but { rule, is_batch }
}
