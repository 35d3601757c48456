//! Semi and anti joins.

use table_core::ChangeKind::{self, Delete, Insert};
use table_core::{Lend, Ref, Value};

use super::half::{Bucket, Half, Holding, RowRef, Tally, for_each_unmatched};
use super::sides::Sides;
use super::{Residual, Unmatched};
use crate::Result;
use crate::flow::{BinaryOperator, Place, Receiver, Side, Signal};
use crate::state::operator_state;

/// Which left rows are the result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Matched,
    Unmatched(Unmatched),
}

/// Takes `(key, can_match, row)` on each side, and gives left rows.
///
/// The left side must count its matches, and the right its copies. Equal right rows are one match,
/// so a second one costs nothing, however many left rows have its key.
pub struct SemiJoin<K: Value, L: Holding, R: Holding, C> {
    sides: Sides<K, L, R>,
    test: Test<C>,
}

/// Decides on left rows, wherever their candidates are held.
pub(super) struct Test<C> {
    pub keep: Keep,
    pub residual: C,
}

impl<C> Test<C> {
    /// How many rows of this bucket match a left row.
    #[inline]
    pub fn matches<L: Value, R: Holding>(
        &mut self,
        row: Ref<'_, L>,
        (right, bucket): (&Half<R>, &Bucket<R>),
    ) -> Result<u64>
    where
        C: Residual<L, R::Row>,
    {
        let mut matches = 0;
        bucket.scan(|(other, held)| {
            matches += u64::from(right.is_live(held) && self.residual.holds(row, other.lend())?);
            Ok(true)
        })?;
        Ok(matches)
    }

    /// A change to a left row. `count` gives its matches.
    #[inline]
    pub fn on_left<L: Holding>(
        &mut self,
        (kind, row): (ChangeKind, RowRef<'_, L>),
        (left, bucket): (&mut Half<L>, &mut Bucket<L>),
        right: &Half<impl Holding>,
        count: impl FnOnce(&mut Self) -> Result<u64>,
        next: &mut impl Receiver<L::Row>,
    ) -> Result<()> {
        let known = if kind.is_retraction() { left.retract(bucket, row)? } else { None };
        let matches = known.map_or_else(|| count(self), |known| Ok(known.matches))?;
        if !kind.is_retraction() && left.is_needed_by(right) {
            left.add(bucket, row, matches)?;
        }
        let is_kept = match self.keep {
            Keep::Matched => matches > 0,
            Keep::Unmatched(when) => matches == 0 && (when == Unmatched::AtOnce || right.has_ended),
        };
        if is_kept { next.row(kind, row) } else { Ok(()) }
    }

    /// A change to a left row that nothing can match.
    #[inline]
    pub fn on_lone<L: Value>(
        &self,
        kind: ChangeKind,
        row: Ref<'_, L>,
        next: &mut impl Receiver<L>,
    ) -> Result<()> {
        if self.keep == Keep::Matched { Ok(()) } else { next.row(kind, row) }
    }

    /// Tells the left rows of this bucket of a right row that has come or gone.
    pub fn on_right<L: Holding, R: Value>(
        &mut self,
        (kind, row): (ChangeKind, Ref<'_, R>),
        (left, bucket): (&Half<L>, &mut Bucket<L>),
        next: &mut impl Receiver<L::Row>,
    ) -> Result<()>
    where
        C: Residual<L::Row, R>,
    {
        let result = match self.keep {
            Keep::Matched => Some(kind),
            Keep::Unmatched(Unmatched::WhenFinal) => None,
            Keep::Unmatched(_) => Some(if kind.is_retraction() { Insert } else { Delete }),
        };
        bucket.for_each_mut(|other, held| {
            if left.is_live(held)
                && self.residual.holds(other.lend(), row)?
                && left.count_match(held, kind)
                && let Some(result) = result
            {
                (0..held.copies.get()).try_for_each(|_| next.row(result, other.lend()))?;
            }
            Ok(())
        })
    }

    /// Gives the left rows that have waited for the end of this side.
    pub fn on_end<L: Holding>(
        &self,
        side: Side,
        bucket: &Bucket<L>,
        next: &mut impl Receiver<L::Row>,
    ) -> Result<()> {
        if side == Side::Left || self.keep != Keep::Unmatched(Unmatched::WhenFinal) {
            return Ok(());
        }
        for_each_unmatched(bucket, |row| next.row(Insert, row.lend()))
    }
}

/// Applies a change to the right side. Returns false if an equal row makes it of no account.
#[inline]
pub(super) fn is_news<R: Holding>(
    (kind, row): (ChangeKind, RowRef<'_, R>),
    (right, bucket): (&mut Half<R>, &mut Bucket<R>),
) -> Result<bool> {
    if kind.is_retraction() {
        Ok(right.retract(bucket, row)?.is_none_or(|found| found.was_last_copy))
    } else {
        right.add(bucket, row, 0)
    }
}

impl<K: Value, L: Holding, R: Holding, C> SemiJoin<K, L, R, C> {
    pub fn new(
        place: Place,
        (left, right): (L::Expiry, R::Expiry),
        keep: Keep,
        residual: C,
    ) -> Self {
        Self { sides: Sides::new(place, left, right), test: Test { keep, residual } }
    }
}

impl<K: Value, L: Holding, R: Holding, C: Residual<L::Row, R::Row>> BinaryOperator
    for SemiJoin<K, L, R, C>
{
    type Left = (K, bool, L::Row);
    type Right = (K, bool, R::Row);
    type Out = L::Row;

    fn on_left(
        &mut self,
        kind: ChangeKind,
        (key, can_match, row): Ref<'_, Self::Left>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        if !can_match {
            return self.test.on_lone(kind, row, next);
        }
        self.sides.with_key(key, |left, (right, others)| {
            let count = |test: &mut Test<C>| test.matches(row, (right, others));
            self.test.on_left((kind, row), left, right, count, next)
        })
    }

    fn on_right(
        &mut self,
        kind: ChangeKind,
        (key, can_match, row): Ref<'_, Self::Right>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        if !can_match {
            return Ok(());
        }
        self.sides.with_key(key, |(left, others), right| match is_news((kind, row), right)? {
            true => self.test.on_right((kind, row), (left, others), next),
            false => Ok(()),
        })
    }

    fn on_signal(
        &mut self,
        side: Side,
        signal: Signal,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let mut passed =
            self.sides.on_signal(side, signal, |left, _| self.test.on_end(side, left, next))?;
        passed.try_for_each(|signal| next.signal(signal))
    }
}

operator_state! {
    [K: Value, L: Holding, R: Holding, C] SemiJoin<K, L, R, C> { sides } but { test }
}
