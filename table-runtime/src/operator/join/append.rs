//! The inner join of two inputs that only add rows. No row has to be found again by its values, and
//! so each side is a journal, in which the rows of one key are linked.

use foldhash::fast::RandomState;

use table_core::ChangeKind::{self, Insert};
use table_core::persist::{Persist, State};
use table_core::rescaling::on_side;
use table_core::{Lend, Ref, Value};

use super::Residual;
use crate::flow::Report;
use crate::flow::{BinaryOperator, Receiver, Side, Signal, SlowestWatermark, Watermark};
use crate::state::{Linked, hash};
use crate::{Result, Summary};

/// Takes `((key, can_match, row), time)` on each side, and gives `(left, right)`. Once the other
/// side's watermark has reached a row's time, none of that side's later rows can match it.
pub struct AppendJoin<K: Value, L: Value, R: Value, C> {
    finder: Finder,
    left: Linked<(K, L)>,
    right: Linked<(K, R)>,
    has_ended: [bool; 2],
    watermark: SlowestWatermark,
    residual: C,
}

#[derive(Default)]
struct Finder {
    seed: RandomState,
    partners: Vec<usize>,
}

impl Finder {
    /// `pair` is given each row of the other side that has the row's key, in the order of their arrival.
    #[inline(always)]
    fn arrive<K: Value, A: Value, B: Value>(
        &mut self,
        ((key, can_match, row), time): Ref<'_, ((K, bool, A), i64)>,
        own: &mut Linked<(K, A)>,
        (other, has_other_ended): (&mut Linked<(K, B)>, bool),
        mut pair: impl FnMut(B::Ref<'_>) -> Result<bool>,
    ) -> Result<()> {
        if !can_match {
            return Ok(());
        }
        let hash = hash::<K>(&self.seed, key);
        if !has_other_ended {
            own.journal.push((K::reborrow(key), A::reborrow(row)), hash, time);
        }
        other.find(hash, &mut self.partners);
        for &number in self.partners.iter().rev() {
            let (partner_key, partner) = other.journal.row(number);
            if K::same(key, partner_key) {
                pair(partner)?;
            }
        }
        Ok(())
    }
}

impl<K: Value, L: Value, R: Value, C> AppendJoin<K, L, R, C> {
    pub fn new(residual: C) -> Self {
        let (finder, left, right, has_ended) = Default::default();
        Self { finder, left, right, has_ended, watermark: SlowestWatermark::new(2), residual }
    }
}

impl<K: Value, L: Value, R: Value, C: Residual<L, R>> BinaryOperator for AppendJoin<K, L, R, C> {
    type Left = ((K, bool, L), i64);
    type Right = ((K, bool, R), i64);
    type Out = (L, R);

    #[inline]
    fn on_left(
        &mut self,
        _: ChangeKind,
        input @ ((_, _, row), _): Ref<'_, Self::Left>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let other = (&mut self.right, self.has_ended[1]);
        self.finder.arrive::<K, L, R>(input, &mut self.left, other, |right| {
            self.residual.pair(Insert, row, right, next)
        })
    }

    #[inline]
    fn on_right(
        &mut self,
        _: ChangeKind,
        input @ ((_, _, row), _): Ref<'_, Self::Right>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let other = (&mut self.left, self.has_ended[0]);
        self.finder.arrive::<K, R, L>(input, &mut self.right, other, |left| {
            self.residual.pair(Insert, left, row, next)
        })
    }

    fn on_signal(
        &mut self,
        side: Side,
        signal: Signal,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        match (signal, side) {
            (Signal::Watermark(Watermark::END), Side::Left) => self.right = Linked::default(),
            (Signal::Watermark(Watermark::END), Side::Right) => self.left = Linked::default(),
            (Signal::Watermark(watermark), Side::Left) => {
                self.right.journal.forget_until(watermark.complete_until())
            }
            (Signal::Watermark(watermark), Side::Right) => {
                self.left.journal.forget_until(watermark.complete_until())
            }
            _ => {}
        }
        self.has_ended[side as usize] |= signal == Signal::Watermark(Watermark::END);
        self.watermark.pass(side as usize, signal).try_for_each(|signal| next.signal(signal))
    }
}

impl<K: Value, L: Value, R: Value, C> Report for AppendJoin<K, L, R, C> {
    fn report(&self, summary: &mut Summary) {
        summary.add_state_entries(self.left.journal.len() + self.right.journal.len());
    }
}

fn store<R: Value>(Linked { journal, .. }: &Linked<R>, out: &mut Vec<u8>) {
    journal.len().store(out);
    let mut owned = R::default();
    for (row, time) in journal.rows() {
        owned.assign(row);
        owned.store(out);
        time.store(out);
    }
}

fn load<K: Value, R: Value>(
    saved: &mut &[u8],
    seed: &RandomState,
    rows: &mut Linked<(K, R)>,
) -> Option<()> {
    (0..usize::load(saved)?).try_for_each(|_| {
        let (row, time) = <((K, R), i64)>::load(saved)?;
        rows.journal.push(row.lend(), hash::<K>(seed, Lend::lend(&row.0)), time);
        Some(())
    })
}

/// Hashes differ from one process to the next, so they are made anew.
impl<K: Value, L: Value, R: Value, C> State for AppendJoin<K, L, R, C> {
    fn save(&self, out: &mut Vec<u8>) {
        store(&self.left, out);
        store(&self.right, out);
        self.has_ended.store(out);
        self.watermark.save(out);
    }

    fn restore(&mut self, saved: &mut &[u8]) -> Option<()> {
        (self.left, self.right) = Default::default();
        on_side(0, || load(saved, &self.finder.seed, &mut self.left))?;
        on_side(1, || load(saved, &self.finder.seed, &mut self.right))?;
        self.has_ended.restore(saved)?;
        self.watermark.restore(saved)
    }

    fn reset_watermark(&mut self, millis: i64) {
        self.watermark.reset_watermark(millis);
    }
}

#[cfg(feature = "parallel")]
impl<K: Value, L: Value, R: Value, C> crate::execution::workers::Divisible
    for AppendJoin<K, L, R, C>
{
    fn take_share(&mut self, other: &mut Self, share: &crate::execution::workers::Share) {
        fn take<K: Value, R: Value>(
            own: &mut Linked<(K, R)>,
            other: &Linked<(K, R)>,
            seed: &RandomState,
            is_own: impl Fn(K::Ref<'_>) -> bool,
        ) {
            for (row, time) in other.journal.rows().filter(|((key, _), _)| is_own(*key)) {
                own.journal.push(row, hash::<K>(seed, row.0), time);
            }
        }
        take(&mut self.left, &other.left, &self.finder.seed, |key| share.has::<K>(key));
        take(&mut self.right, &other.right, &self.finder.seed, |key| share.has::<K>(key));
        self.has_ended.take_share(&mut other.has_ended, share);
        self.watermark.take_share(&mut other.watermark, share);
    }
}
