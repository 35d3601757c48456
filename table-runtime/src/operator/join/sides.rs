//! The state that all regular joins have: the rows of both inputs, under one table of keys.

use table_core::Value;

use super::Both;
use super::half::{self, Bucket, Half, Holding};
use crate::Result;
use crate::flow::{Passed, Place, Side, Signal, SlowestWatermark};
use crate::state::Fate;
use crate::state::{Stored, Values, operator_state};

/// The rows of one side under one key: a bucket, or buckets by a further value.
pub(super) trait KeyRows<H: Holding>: Stored + Default {
    fn has_no_rows(&self) -> bool;

    /// For statistics. It must be quick.
    fn entry_count(&self) -> usize;
    /// See [`Half::sweep`].
    fn sweep(&mut self, half: &mut Half<H>, other: &Half<impl Holding>) -> Result<bool>;
}

impl<H: Holding> KeyRows<H> for Bucket<H> {
    #[inline]
    fn has_no_rows(&self) -> bool {
        self.is_empty()
    }

    fn entry_count(&self) -> usize {
        self.len()
    }

    fn sweep(&mut self, half: &mut Half<H>, other: &Half<impl Holding>) -> Result<bool> {
        half.sweep(self, other)
    }
}

pub(super) struct Sides<K, L, R, LeftRows = Bucket<L>, RightRows = Bucket<R>>
where
    K: Value,
    L: Holding,
    R: Holding,
    LeftRows: KeyRows<L>,
    RightRows: KeyRows<R>,
{
    keys: Values<K, Both<LeftRows, RightRows>>,
    pub left: Half<L>,
    pub right: Half<R>,
    watermark: SlowestWatermark,
    place: Place,
}

impl<K: Value, L: Holding, R: Holding, LeftRows: KeyRows<L>, RightRows: KeyRows<R>>
    Sides<K, L, R, LeftRows, RightRows>
{
    pub fn new(place: Place, left: L::Expiry, right: R::Expiry) -> Self {
        Self {
            keys: Values::counting(|Both(left, right): &Both<LeftRows, RightRows>| {
                left.entry_count() + right.entry_count()
            }),
            left: Half::new(left),
            right: Half::new(right),
            watermark: SlowestWatermark::new(2),
            place,
        }
    }

    /// Lends out the rows of a key. It is in the table only as long as it has any.
    #[inline]
    pub fn with_key(
        &mut self,
        key: K::Ref<'_>,
        change: impl FnOnce((&mut Half<L>, &mut LeftRows), (&mut Half<R>, &mut RightRows)) -> Result<()>,
    ) -> Result<()> {
        let (slot, mut fresh) = (self.keys.find(key)?, Both::<LeftRows, RightRows>::default());
        let Both(left, right) = slot.map_or(Ok(&mut fresh), |slot| self.keys.get_mut(slot))?;
        let outcome = change((&mut self.left, left), (&mut self.right, right));
        match (slot, left.has_no_rows() && right.has_no_rows()) {
            (Some(slot), true) => drop(self.keys.remove(slot)?),
            (None, false) => drop(self.keys.insert(key, fresh)?),
            _ => {}
        }
        outcome
    }

    /// Returns the signal to pass on. `settle` sees the rows of each key if `side` ends, before
    /// those that only waited for it are dropped.
    #[inline]
    pub fn on_signal(
        &mut self,
        side: Side,
        signal: Signal,
        settle: impl FnMut(&LeftRows, &RightRows) -> Result<()>,
    ) -> Result<Passed> {
        let ends = match side {
            Side::Left => self.left.ends_with(signal),
            Side::Right => self.right.ends_with(signal),
        };
        if ends {
            self.settle(settle)?;
        }
        if ends | self.left.is_time_to_sweep(signal) | self.right.is_time_to_sweep(signal) {
            self.sweep(ends)?;
        }
        Ok(self.watermark.pass(side as usize, signal))
    }

    /// Shows the rows of each key.
    #[cold]
    pub fn settle(
        &mut self,
        mut settle: impl FnMut(&LeftRows, &RightRows) -> Result<()>,
    ) -> Result<()> {
        self.keys.for_each(|_, Both(left, right)| settle(left, right))
    }

    /// When one side has ended, the keys keep their order for the end of the other.
    #[cold]
    fn sweep(&mut self, keeps_order: bool) -> Result<()> {
        self.keys.sweep(keeps_order, &mut |Both(left, right)| {
            let has_changed = left.sweep(&mut self.left, &self.right)?
                | right.sweep(&mut self.right, &self.left)?;
            Ok(match has_changed {
                _ if left.has_no_rows() && right.has_no_rows() => Fate::Removed,
                true => Fate::Changed,
                false => Fate::Same,
            })
        })
    }
}

operator_state! {
    [K: Value, L: Holding, R: Holding, LeftRows: KeyRows<L>, RightRows: KeyRows<R>]
        Sides<K, L, R, LeftRows, RightRows>
        { keys, left, right, watermark } but { place }
    on_report |own, summary| half::report(&own.left, &own.right, own.place, summary);
}
