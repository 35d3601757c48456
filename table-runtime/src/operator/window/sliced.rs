//! An aggregate over hopping or cumulating windows. A row is added to one slice of time, however
//! many windows share that.

use std::ops::Range;

use table_core::{ChangeKind, Ref, Value};

use super::overlap::Placement;
use super::slices::{Merging, Slices};
use super::{Aggregated, Overlap, TimedRow, bounds};
use crate::Result;
use crate::flow::late::LateCounter;
use crate::flow::{Operator, Receiver, Signal};
use crate::kernel::aggregate::Accumulator;
use crate::operator::Progress;
use crate::state::{TimedValues, operator_state};

/// A key's timer is the last millisecond of its next window.
pub struct SlicedAggregate<K: Value, A: Accumulator> {
    overlap: Overlap,
    keys: TimedValues<K, Slices<A>>,
    /// The slice of the last row for which no window had closed.
    recent: Range<i64>,
    merging: Merging,
    progress: Progress,
    result: A::Out,
    late: LateCounter,
}

impl<K: Value, A: Accumulator> SlicedAggregate<K, A> {
    pub fn new(late: LateCounter, progress: Progress, overlap: Overlap, merging: Merging) -> Self {
        let (keys, result) = (TimedValues::counting(Slices::len), Default::default());
        Self { overlap, keys, recent: 0..0, merging, progress, result, late }
    }

    #[inline(never)]
    fn add(&mut self, kind: ChangeKind, (key, input, time): Ref<'_, TimedRow<K, A>>) -> Result<()> {
        let placement = self.overlap.place(time, self.progress.reached(), &mut self.late);
        let Some(Placement { slice, due, is_partly_late }) = placement else { return Ok(()) };
        // The slices of a cumulating window that has closed have become one.
        let is_merged = is_partly_late && self.overlap.cumulates;
        let start = if is_merged { self.overlap.start_of(due + 1) } else { slice.start };
        if !is_partly_late {
            self.recent = slice;
        }
        let slot = match self.keys.find(key)? {
            Some(slot) => slot,
            None => self.keys.insert(key, due)?,
        };
        self.keys.wake_by(slot, due)?;
        self.progress.wait_for(Some(due));
        self.keys.get_mut(slot)?.open(start).update(kind, input)
    }

    #[inline(never)]
    fn close(&mut self, next: &mut impl Receiver<Aggregated<K, A>>) -> Result<()> {
        let overlap = self.overlap;
        self.recent = 0..0;
        self.keys.fire_until(self.progress.reached(), |last, key, slices| {
            let (start, end) = (overlap.start_of(last + 1), last + 1);
            let (bounds, result) = (bounds(start, end), &mut self.result);
            match overlap.cumulates {
                true => slices.cumulate(start, end)?.emit(key, bounds, result, next)?,
                false => slices.merge_before(end, self.merging)?.emit(key, bounds, result, next)?,
            }
            slices.drop_before(overlap.start_of(end + overlap.step));
            Ok(slices.first_start().map(|first| overlap.end_after(first.max(end)) - 1))
        })
    }
}

impl<K: Value, A: Accumulator> Operator for SlicedAggregate<K, A> {
    type In = TimedRow<K, A>;
    type Out = Aggregated<K, A>;

    #[inline(always)]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        row @ (key, input, time): Ref<'_, Self::In>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        if self.recent.contains(&time)
            && let Some(slot) = self.keys.find(key)?
            && let Some(group) = self.keys.get_mut(slot)?.latest(self.recent.start)
        {
            self.late.note_used();
            return group.update(kind, input);
        }
        self.add(kind, row)
    }

    #[inline(always)]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        if self.progress.follows(signal) {
            if self.keys.first_time().is_some_and(|first| first <= self.progress.reached()) {
                self.close(next)?;
            }
            self.progress.wait_for(self.keys.first_time());
        }
        next.signal(signal)
    }
}

operator_state! {
    [K: Value, A: Accumulator] SlicedAggregate<K, A> { keys, progress, late }
        but { overlap, recent, merging, result }
}
