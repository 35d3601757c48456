//! Inner and outer joins.

use table_core::ChangeKind::{self, Delete, Insert};
use table_core::{Lend, Ref, Value};

use super::half::{Bucket, Half, Holding, RowRef, Tally, for_each_unmatched};
use super::sides::Sides;
use super::{Residual, Unmatched, emit};
use crate::flow::{BinaryOperator, Place, Receiver, Side, Signal};
use crate::state::operator_state;
use crate::{Error, ErrorKind, Result};

/// Takes `(key, can_match, row)` on each side, and gives `(left, right)`.
///
/// A side whose matches are counted is an outer one. Its rows without a match are paired with the
/// default row of the other side, whose columns must all be nullable.
pub struct Join<K: Value, L: Holding, R: Holding, C> {
    sides: Sides<K, L, R>,
    unmatched: Unmatched,
    residual: C,
}

impl<K: Value, L: Holding, R: Holding, C> Join<K, L, R, C> {
    pub fn new(
        place: Place,
        (left, right): (L::Expiry, R::Expiry),
        unmatched: Unmatched,
        residual: C,
    ) -> Self {
        Self { sides: Sides::new(place, left, right), unmatched, residual }
    }

    /// Gives each of its current rows again.
    #[cold]
    pub fn restate(&mut self, mut next: impl Receiver<(L::Row, R::Row)>) -> Result<()>
    where
        C: Residual<L::Row, R::Row>,
    {
        let (left, right, next) = (&self.sides.left, &self.sides.right, &mut next);
        if !left.is_needed_by(right) || !right.is_needed_by(left) {
            let cause = "a join has not kept the rows of one input, since the other has ended";
            return Err(Error::new(ErrorKind::Checkpoint, cause));
        }
        let is_eager = self.unmatched == Unmatched::AtOnce;
        let pads_left_rows = L::Matches::IS_KEPT && (is_eager || right.has_ended);
        let pads_right_rows = R::Matches::IS_KEPT && (is_eager || left.has_ended);
        self.sides.settle(|lefts, rights| {
            lefts.scan(|(left, of_left)| {
                rights.scan(|(right, of_right)| {
                    if self.residual.holds(left.lend(), right.lend())? {
                        for _ in 0..of_left.copies.get() * of_right.copies.get() {
                            emit(next, Insert, left.lend(), right.lend())?;
                        }
                    }
                    Ok(true)
                })?;
                Ok(true)
            })?;
            if pads_left_rows {
                for_each_unmatched(lefts, |row| {
                    emit(next, Insert, row.lend(), R::Row::default().lend())
                })?;
            }
            if pads_right_rows {
                for_each_unmatched(rights, |row| {
                    emit(next, Insert, L::Row::default().lend(), row.lend())
                })?;
            }
            Ok(())
        })
    }
}

fn plain(kind: ChangeKind) -> ChangeKind {
    if kind.is_retraction() { Delete } else { Insert }
}

/// One change to the side `A`. The closures take its row first.
#[inline]
fn change<A: Holding, B: Holding>(
    (kind, row): (ChangeKind, RowRef<'_, A>),
    (own, own_rows): (&mut Half<A>, &mut Bucket<A>),
    (other, other_rows): (&mut Half<B>, &mut Bucket<B>),
    unmatched: Unmatched,
    mut holds: impl FnMut(RowRef<'_, A>, RowRef<'_, B>) -> Result<bool>,
    mut emit: impl FnMut(ChangeKind, RowRef<'_, A>, RowRef<'_, B>) -> Result<()>,
) -> Result<()> {
    let (is_eager, is_retraction) = (unmatched == Unmatched::AtOnce, kind.is_retraction());
    // Flink keeps a `-U` unless this side is outer, and a `+U` unless either is.
    let is_plain = A::Matches::IS_KEPT || (B::Matches::IS_KEPT && !is_retraction);
    let pair_kind = if is_plain { plain(kind) } else { kind };
    let mut matches = 0;
    other_rows.for_each_mut(|partner, held| {
        if !other.is_live(held) || !holds(row, partner.lend())? {
            return Ok(());
        }
        let is_only_match = other.count_match(held, kind) && is_eager;
        for _ in 0..held.copies.get() {
            if is_only_match && !is_retraction {
                emit(Delete, A::Row::default().lend(), partner.lend())?;
            }
            emit(pair_kind, row, partner.lend())?;
            if is_only_match && is_retraction {
                emit(Insert, A::Row::default().lend(), partner.lend())?;
            }
        }
        matches += held.copies.get();
        Ok(())
    })?;
    if is_retraction {
        own.retract(own_rows, row)?;
    } else if own.is_needed_by(other) {
        own.add(own_rows, row, matches)?;
    }
    if A::Matches::IS_KEPT && matches == 0 && (is_eager || other.has_ended) {
        emit(pair_kind, row, B::Row::default().lend())?;
    }
    Ok(())
}

impl<K: Value, L: Holding, R: Holding, C: Residual<L::Row, R::Row>> BinaryOperator
    for Join<K, L, R, C>
{
    type Left = (K, bool, L::Row);
    type Right = (K, bool, R::Row);
    type Out = (L::Row, R::Row);

    fn on_left(
        &mut self,
        kind: ChangeKind,
        (key, can_match, row): Ref<'_, Self::Left>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        match can_match {
            true => self.sides.with_key(key, |left, right| {
                change::<L, R>(
                    (kind, row),
                    left,
                    right,
                    self.unmatched,
                    |left, right| self.residual.holds(left, right),
                    |kind, left, right| emit(next, kind, left, right),
                )
            }),
            false if L::Matches::IS_KEPT => emit(next, plain(kind), row, R::Row::default().lend()),
            false => Ok(()),
        }
    }

    fn on_right(
        &mut self,
        kind: ChangeKind,
        (key, can_match, row): Ref<'_, Self::Right>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        match can_match {
            true => self.sides.with_key(key, |left, right| {
                change::<R, L>(
                    (kind, row),
                    right,
                    left,
                    self.unmatched,
                    |right, left| self.residual.holds(left, right),
                    |kind, right, left| emit(next, kind, left, right),
                )
            }),
            false if R::Matches::IS_KEPT => emit(next, plain(kind), L::Row::default().lend(), row),
            false => Ok(()),
        }
    }

    fn on_signal(
        &mut self,
        side: Side,
        signal: Signal,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let mut passed = self.sides.on_signal(side, signal, |left, right| match side {
            _ if self.unmatched == Unmatched::AtOnce => Ok(()),
            Side::Right if L::Matches::IS_KEPT => for_each_unmatched(left, |row| {
                emit(next, Insert, row.lend(), R::Row::default().lend())
            }),
            Side::Left if R::Matches::IS_KEPT => for_each_unmatched(right, |row| {
                emit(next, Insert, L::Row::default().lend(), row.lend())
            }),
            _ => Ok(()),
        })?;
        passed.try_for_each(|signal| next.signal(signal))
    }
}

operator_state! {
    [K: Value, L: Holding, R: Holding, C] Join<K, L, R, C> { sides } but { unmatched, residual }
}
