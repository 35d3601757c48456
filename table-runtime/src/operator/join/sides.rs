//! The state that all regular joins have: the rows of both inputs, under one table of keys.

use table_core::Value;
use table_core::persist::Persist;

use super::Both;
use super::half::{self, Bucket, Half, Holding};
use crate::flow::Place;
use crate::flow::{Passed, Side, Signal, SlowestWatermark};
use crate::state::Indexed;
use crate::{Result, Summary};

/// The rows of one side under one key: a bucket, or buckets by a further value.
pub(super) trait Shelf<H: Holding>: Default {
    fn is_bare(&self) -> bool;

    #[cfg(feature = "parallel")]
    fn entry_count(&self) -> usize;
    fn sweep(&mut self, half: &mut Half<H>, other: &Half<impl Holding>);
}

impl<H: Holding> Shelf<H> for Bucket<H> {
    #[inline]
    fn is_bare(&self) -> bool {
        self.is_empty()
    }

    #[cfg(feature = "parallel")]
    fn entry_count(&self) -> usize {
        self.entries().len()
    }

    fn sweep(&mut self, half: &mut Half<H>, other: &Half<impl Holding>) {
        half.sweep(self, other);
    }
}

pub(super) struct Sides<K, L: Holding, R: Holding, A = Bucket<L>, B = Bucket<R>> {
    pub keys: Indexed<K, Both<A, B>>,
    pub left: Half<L>,
    pub right: Half<R>,
    watermark: SlowestWatermark,
    place: Place,
}

impl<K: Value, L: Holding, R: Holding, A: Shelf<L>, B: Shelf<R>> Sides<K, L, R, A, B> {
    pub fn new(place: Place, left: L::Expiry, right: R::Expiry) -> Self {
        Self {
            keys: Indexed::default(),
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
        change: impl FnOnce((&mut Half<L>, &mut A), (&mut Half<R>, &mut B)) -> Result<()>,
    ) -> Result<()> {
        let (position, mut fresh) = (self.keys.position(key), Both::<A, B>::default());
        let Both(left, right) = position.map_or(&mut fresh, |position| self.keys.at(position));
        let outcome = change((&mut self.left, left), (&mut self.right, right));
        match (position, left.is_bare() && right.is_bare()) {
            (Some(position), true) => self.keys.remove(position),
            (None, false) => drop(self.keys.insert(key, fresh)),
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
        settle: impl FnMut(&A, &B) -> Result<()>,
    ) -> Result<Passed> {
        let ends = match side {
            Side::Left => self.left.ends_with(signal),
            Side::Right => self.right.ends_with(signal),
        };
        if ends {
            self.settle(settle)?;
        }
        if ends | self.left.is_time_to_sweep(signal) | self.right.is_time_to_sweep(signal) {
            self.sweep();
        }
        Ok(self.watermark.pass(side as usize, signal))
    }

    #[cold]
    fn settle(&self, mut settle: impl FnMut(&A, &B) -> Result<()>) -> Result<()> {
        self.keys.entries().iter().try_for_each(|(_, Both(left, right))| settle(left, right))
    }

    #[cold]
    fn sweep(&mut self) {
        self.keys.retain(|Both(left, right)| {
            left.sweep(&mut self.left, &self.right);
            right.sweep(&mut self.right, &self.left);
            !(left.is_bare() && right.is_bare())
        });
    }

    pub fn report(&self, summary: &mut Summary) {
        half::report(&self.left, &self.right, self.place, summary);
    }
}

table_core::state! {
    [K: Value, L: Holding, R: Holding, A: Persist, B: Persist] Sides<K, L, R, A, B>
        { keys, left, right, watermark } but { place }
}

#[cfg(feature = "parallel")]
impl<K: Value, L: Holding, R: Holding, A: Shelf<L>, B: Shelf<R>>
    crate::execution::workers::Divisible for Sides<K, L, R, A, B>
{
    fn take_share(&mut self, other: &mut Self, share: &crate::execution::workers::Share) {
        for (key, rows) in
            other.keys.entries_mut().iter_mut().filter(|(key, _)| share.has::<K>(key.lend()))
        {
            self.left.entries += rows.0.entry_count();
            self.right.entries += rows.1.entry_count();
            self.keys.insert(K::lend(key), std::mem::take(rows));
        }
        self.left.take_share(&mut other.left, share);
        self.right.take_share(&mut other.right, share);
        self.watermark.take_share(&mut other.watermark, share);
    }
}
