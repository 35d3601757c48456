//! A join of rows whose times lie within a distance of each other.

use table_core::ChangeKind::{self, Insert};
use table_core::{Ref, Value};

use super::{Both, Residual, emit};
use crate::Result;
use crate::flow::late::LateCounter;
use crate::flow::{BinaryOperator, Receiver, Side, Signal, SlowestWatermark, Watermark};
use crate::operator::Progress;
use crate::state::{Ranking, TimedValues, operator_state};

/// Takes `((key, can_match, row), time)` on each side. A pair is emitted as soon as both its rows
/// are there, and a row without a match once time has passed all that it could match.
pub struct IntervalJoin<K: Value, L: Value, R: Value, C> {
    /// A key's timer is when its first row expires.
    keys: TimedValues<K, Both<Rows<L>, Rows<R>>>,
    rules: [Rule; 2],
    progress: Progress,
    watermark: SlowestWatermark,
    late: LateCounter,
    residual: C,
}

/// In the order of their times.
type Rows<R> = Ranking<Held<R>>;

struct Held<R> {
    time: i64,
    row: R,
    has_match: bool,
}

/// How one side's rows are treated.
#[derive(Clone, Copy)]
struct Rule {
    /// How much later than a row its partner can be. It may be negative.
    reach: i64,
    is_outer: bool,
}

impl Rule {
    /// A row that has the time of the watermark is still waited for.
    #[inline]
    fn expiry(self, time: i64) -> i64 {
        time.saturating_add(self.reach).saturating_add(1)
    }

    /// Drops the rows that have expired at `time`, and returns when the next one does.
    fn expire<R: Value>(
        self,
        rows: &mut Rows<R>,
        time: i64,
        mut pad: impl FnMut(&R) -> Result<()>,
    ) -> Result<Option<i64>> {
        loop {
            match rows.get(0)?.map(|first| self.expiry(first.time)) {
                Some(expiry) if expiry <= time => {
                    let held = rows.remove(0)?;
                    if self.is_outer && !held.has_match {
                        pad(&held.row)?;
                    }
                }
                next => return Ok(next),
            }
        }
    }
}

impl<K: Value, L: Value, R: Value, C> IntervalJoin<K, L, R, C> {
    /// For each side, how much later a row's partner can be, and whether a row without one is kept.
    pub fn new(
        late: LateCounter,
        progress: Progress,
        (left, right): ((i64, bool), (i64, bool)),
        residual: C,
    ) -> Self {
        let rules = [left, right].map(|(reach, is_outer)| Rule { reach, is_outer });
        let (keys, watermark) = (
            TimedValues::counting(|Both(left, right): &Both<Rows<L>, Rows<R>>| {
                left.len() + right.len()
            }),
            SlowestWatermark::new(2),
        );
        Self { keys, rules, progress, watermark, late, residual }
    }

    /// A row of the side `Own`. `pair` emits it with a partner if they match, and says so. Returns
    /// whether the row is to be padded at once.
    #[inline]
    fn arrive<Own: Value, Other: Value>(
        &mut self,
        side: Side,
        ((key, can_match, row), time): Ref<'_, ((K, bool, Own), i64)>,
        sides: impl Fn(&mut Both<Rows<L>, Rows<R>>) -> (&mut Rows<Own>, &mut Rows<Other>),
        mut pair: impl FnMut(&mut C, &Other) -> Result<bool>,
    ) -> Result<bool> {
        let (own, other) = (self.rules[side as usize], self.rules[1 - side as usize]);
        if !can_match {
            return Ok(own.is_outer);
        }
        let (found, expiry, mut has_match) = (self.keys.find(key)?, own.expiry(time), false);
        if let Some(slot) = found {
            let partners = sides(self.keys.get_mut(slot)?).1;
            let first = partners.partition_point(|held| other.expiry(held.time) <= time)?;
            partners.scan_mut(first, |held| {
                let is_near = held.time < expiry;
                if is_near && pair(&mut self.residual, &held.row)? {
                    has_match = true;
                    // Only an outer side reads it, and another's pages then stay as they are.
                    held.has_match |= other.is_outer;
                }
                Ok(is_near)
            })?;
        }
        let is_held = expiry > self.progress.reached();
        if is_held {
            let slot = match found {
                Some(slot) => slot,
                None => self.keys.insert(key, expiry)?,
            };
            let rows = sides(self.keys.get_mut(slot)?).0;
            let held = Held { time, row: Own::own(row), has_match };
            rows.insert(rows.partition_point(|held| held.time <= time)?, held)?;
            self.keys.wake_by(slot, expiry)?;
            self.progress.wait_for(Some(expiry));
        }
        match time < self.progress.reached() {
            true if is_held || has_match || own.is_outer => self.late.count_partly_late(),
            true => self.late.count(),
            false => self.late.note_used(),
        }
        Ok(own.is_outer && !is_held && !has_match)
    }

    /// The rows that are still held can be this far behind the inputs' watermark.
    fn held_back(&self, signal: Signal) -> Signal {
        let delay = self.rules.iter().fold(1, |delay, rule| rule.expiry(0).max(delay));
        match signal {
            Signal::Watermark(watermark) if watermark != Watermark::END => {
                Signal::Watermark(Watermark::through(watermark.millis().saturating_sub(delay)))
            }
            other => other,
        }
    }
}

impl<K: Value, L: Value, R: Value, C: Residual<L, R>> BinaryOperator for IntervalJoin<K, L, R, C> {
    type Left = ((K, bool, L), i64);
    type Right = ((K, bool, R), i64);
    type Out = (L, R);

    fn on_left(
        &mut self,
        _: ChangeKind,
        input @ ((_, _, row), _): Ref<'_, Self::Left>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let pair = |residual: &mut C, right: &R| residual.pair(Insert, row, right.lend(), next);
        match self.arrive::<L, R>(Side::Left, input, |Both(left, right)| (left, right), pair)? {
            true => emit(next, Insert, row, R::default().lend()),
            false => Ok(()),
        }
    }

    fn on_right(
        &mut self,
        _: ChangeKind,
        input @ ((_, _, row), _): Ref<'_, Self::Right>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let pair = |residual: &mut C, left: &L| residual.pair(Insert, left.lend(), row, next);
        match self.arrive::<R, L>(Side::Right, input, |Both(left, right)| (right, left), pair)? {
            true => emit(next, Insert, L::default().lend(), row),
            false => Ok(()),
        }
    }

    fn on_signal(
        &mut self,
        side: Side,
        signal: Signal,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        for signal in self.watermark.pass(side as usize, signal) {
            // The rules wait for ties with any watermark, and need not do so twice.
            let ties_at = self.progress.ties_at(signal).map(Watermark::through);
            if self.progress.follows(ties_at.map_or(signal, Signal::Watermark)) {
                let [left_rule, right_rule] = self.rules;
                self.keys.fire_until(self.progress.reached(), |time, _, Both(left, right)| {
                    let left = left_rule.expire(left, time, |row| {
                        emit(next, Insert, row.lend(), R::default().lend())
                    })?;
                    let right = right_rule.expire(right, time, |row| {
                        emit(next, Insert, L::default().lend(), row.lend())
                    })?;
                    Ok(left.into_iter().chain(right).min())
                })?;
                self.progress.wait_for(self.keys.first_time());
            }
            next.signal(self.held_back(signal))?;
        }
        Ok(())
    }
}

table_core::persist! {
    [R: Value] Held<R> { time, row, has_match }
}

operator_state! {
    [K: Value, L: Value, R: Value, C] IntervalJoin<K, L, R, C> { keys, progress, watermark, late }
        but { rules, residual }
}
