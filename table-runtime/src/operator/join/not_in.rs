//! The join of `NOT IN`, in which a NULL on either side matches every value.

use table_core::{ChangeKind, Ref, Value};

use super::Residual;
use super::half::{Bucket, Half, Holding};
use super::semi::{Keep, Test, is_news};
use super::sides::{KeyRows, Sides};
use crate::Result;
use crate::flow::{BinaryOperator, Place, Receiver, Side, Signal};
use crate::state::{RowMap, operator_state};

/// A [`SemiJoin`](super::SemiJoin) whose key is `(key, value)`. The value must be nullable.
pub struct NotInJoin<K: Value, V: Value, L: Holding, R: Holding, C> {
    sides: Sides<K, L, R, ByValue<V, L>, ByValue<V, R>>,
    test: Test<C>,
}

const FEW_VALUES: usize = 16;

struct ByValue<V, H: Holding>(RowMap<V, Bucket<H>>);

impl<V, H: Holding> Default for ByValue<V, H> {
    fn default() -> Self {
        Self(RowMap::default())
    }
}

impl<V: Value, H: Holding> KeyRows<H> for ByValue<V, H> {
    fn has_no_rows(&self) -> bool {
        self.0.is_empty()
    }

    /// The rows of the first few values, and one for each other value.
    fn entry_count(&self) -> usize {
        let (mut count, mut left) = (self.0.len(), FEW_VALUES);
        // Pages are not read for a statistic.
        if self.0.is_in_memory() {
            let _ = self.0.scan(|(_, bucket)| {
                (count, left) = (count + bucket.len().saturating_sub(1), left - 1);
                Ok(left > 0)
            });
        }
        count
    }

    fn sweep(&mut self, half: &mut Half<H>, other: &Half<impl Holding>) -> Result<bool> {
        let mut has_changed = false;
        self.0.retain(&mut |bucket| {
            has_changed |= half.sweep(bucket, other)?;
            Ok(!bucket.is_empty())
        })?;
        Ok(has_changed)
    }
}

impl<V: Value, H: Holding> ByValue<V, H> {
    fn with_value<T>(
        &mut self,
        value: V::Ref<'_>,
        change: impl FnOnce(&mut Bucket<H>) -> Result<T>,
    ) -> Result<T> {
        let position =
            self.0.position(value)?.map_or_else(|| self.0.insert(value, Bucket::default()), Ok)?;
        let bucket = self.0.at(position)?;
        let outcome = change(bucket);
        if bucket.is_empty() {
            self.0.remove(position)?;
        }
        outcome
    }

    /// The positions of the buckets that a value matches.
    fn candidates(&mut self, value: V::Ref<'_>) -> Result<impl Iterator<Item = usize> + use<V, H>> {
        let (all, some) = match V::is_null(value) {
            true => (self.0.len(), [None, None]),
            false => (0, [self.0.position(value)?, self.0.position(V::default().lend())?]),
        };
        Ok((0..all).chain(some.into_iter().flatten()))
    }

    fn has_other_than(&self, value: V::Ref<'_>, half: &Half<H>) -> Result<bool> {
        let mut has_other = false;
        self.0.scan(|(other, bucket)| {
            if !V::same(other.lend(), value) {
                bucket.scan(|(_, held)| {
                    has_other = half.is_live(held);
                    Ok(!has_other)
                })?;
            }
            Ok(!has_other)
        })?;
        Ok(has_other)
    }
}

impl<K: Value, V: Value, L: Holding, R: Holding, C> NotInJoin<K, V, L, R, C> {
    /// If the residual reads no right column, all right rows are one match for a left NULL. That
    /// saves it from counting them, and from hearing of any but the first and the last.
    const ARE_RIGHT_ROWS_ALIKE: bool = size_of::<R::Row>() == 0;

    pub fn new(
        place: Place,
        (left, right): (L::Expiry, R::Expiry),
        keep: Keep,
        residual: C,
    ) -> Self {
        Self { sides: Sides::new(place, left, right), test: Test { keep, residual } }
    }
}

impl<K: Value, V: Value, L: Holding, R: Holding, C: Residual<L::Row, R::Row>> BinaryOperator
    for NotInJoin<K, V, L, R, C>
{
    type Left = ((K, V), bool, L::Row);
    type Right = ((K, V), bool, R::Row);
    type Out = L::Row;

    fn on_left(
        &mut self,
        kind: ChangeKind,
        ((key, value), can_match, row): Ref<'_, Self::Left>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        if !can_match {
            return self.test.on_lone(kind, row, next);
        }
        self.sides.with_key(key, |(left, own), (right, others)| {
            let count = |test: &mut Test<C>| {
                let mut matches = 0;
                for position in others.candidates(value)? {
                    matches += test.matches(row, (right, others.0.at(position)?))?;
                    if Self::ARE_RIGHT_ROWS_ALIKE && V::is_null(value) && matches > 0 {
                        break;
                    }
                }
                Ok(matches)
            };
            own.with_value(value, |own| {
                self.test.on_left((kind, row), (left, own), right, count, next)
            })
        })
    }

    fn on_right(
        &mut self,
        kind: ChangeKind,
        ((key, value), can_match, row): Ref<'_, Self::Right>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        if !can_match {
            return Ok(());
        }
        self.sides.with_key(key, |(left, others), (right, own)| {
            if !own.with_value(value, |own| is_news((kind, row), (right, own)))? {
                return Ok(());
            }
            let skips_nulls = Self::ARE_RIGHT_ROWS_ALIKE && own.has_other_than(value, right)?;
            for position in others.candidates(value)? {
                let (other, bucket) = others.0.entry(position)?;
                if !(skips_nulls && V::is_null(other.lend())) {
                    self.test.on_right((kind, row), (left, bucket), next)?;
                }
            }
            Ok(())
        })
    }

    fn on_signal(
        &mut self,
        side: Side,
        signal: Signal,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let mut passed = self.sides.on_signal(side, signal, |left, _| {
            left.0.scan(|(_, bucket)| self.test.on_end(side, bucket, next).map(|()| true))
        })?;
        passed.try_for_each(|signal| next.signal(signal))
    }
}

table_core::persist! {
    [V: Value, H: Holding] ByValue<V, H> { 0 }
}

operator_state! {
    [K: Value, V: Value, L: Holding, R: Holding, C] NotInJoin<K, V, L, R, C> { sides } but { test }
}
