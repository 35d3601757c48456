//! The inner join of two inputs that only add rows. No row has to be found again by its values, and
//! so each side is a log.

use table_core::ChangeKind::{self, Insert};
use table_core::{Ref, Value};

use super::Residual;
use crate::Result;
use crate::flow::{BinaryOperator, Receiver, Side, Signal, SlowestWatermark, Watermark};
use crate::state::KeyedState;
use crate::state::{Log, operator_state};

/// Takes `((key, can_match, row), time)` on each side, and gives `(left, right)`. Once the other
/// side's watermark has reached a row's time, none of that side's later rows can match it.
pub struct AppendJoin<K: Value, L: Value, R: Value, C> {
    left: Log<K, L>,
    right: Log<K, R>,
    has_ended: [bool; 2],
    watermark: SlowestWatermark,
    residual: C,
}

/// `pair` is given each row of the other side that has the row's key, in the order of their arrival.
#[inline(always)]
fn arrive<K: Value, Own: Value, Other: Value>(
    ((key, can_match, row), time): Ref<'_, ((K, bool, Own), i64)>,
    own: &mut Log<K, Own>,
    (other, has_other_ended): (&mut Log<K, Other>, bool),
    pair: impl FnMut(Other::Ref<'_>) -> Result<()>,
) -> Result<()> {
    if !can_match {
        return Ok(());
    }
    let hash = own.hash(key);
    if !has_other_ended {
        own.append(hash, key, row, time)?;
    }
    other.for_each(hash, key, pair)
}

impl<K: Value, L: Value, R: Value, C> AppendJoin<K, L, R, C> {
    pub fn new(residual: C) -> Self {
        let (left, right, has_ended) = Default::default();
        Self { left, right, has_ended, watermark: SlowestWatermark::new(2), residual }
    }
}

impl<K: Value, L: Value, R: Value, C: Residual<L, R>> BinaryOperator for AppendJoin<K, L, R, C> {
    type Left = ((K, bool, L), i64);
    type Right = ((K, bool, R), i64);
    type Out = (L, R);

    // The compiler finds these too large, and then the row goes through the stack.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn on_left(
        &mut self,
        _: ChangeKind,
        input @ ((_, _, row), _): Ref<'_, Self::Left>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let other = (&mut self.right, self.has_ended[1]);
        arrive::<K, L, R>(input, &mut self.left, other, |right| {
            self.residual.pair(Insert, row, right, next).map(drop)
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn on_right(
        &mut self,
        _: ChangeKind,
        input @ ((_, _, row), _): Ref<'_, Self::Right>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let other = (&mut self.left, self.has_ended[0]);
        arrive::<K, R, L>(input, &mut self.right, other, |left| {
            self.residual.pair(Insert, left, row, next).map(drop)
        })
    }

    fn on_signal(
        &mut self,
        side: Side,
        signal: Signal,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        match (signal, side) {
            (Signal::Watermark(Watermark::END), Side::Left) => self.right.clear(),
            (Signal::Watermark(Watermark::END), Side::Right) => self.left.clear(),
            (Signal::Watermark(watermark), Side::Left) => {
                self.right.forget_until(watermark.complete_until())?
            }
            (Signal::Watermark(watermark), Side::Right) => {
                self.left.forget_until(watermark.complete_until())?
            }
            _ => {}
        }
        self.has_ended[side as usize] |= signal == Signal::Watermark(Watermark::END);
        self.watermark.pass(side as usize, signal).try_for_each(|signal| next.signal(signal))
    }
}

operator_state! {
    [K: Value, L: Value, R: Value, C] AppendJoin<K, L, R, C> { left, right, has_ended, watermark }
        but { residual }
}
