//! An aggregate over hopping windows of a few slices each. Every slice has a table of its own, and a
//! window is merged from those when it closes. That reads memory in order, and needs no timer for a key.

use std::ops::Range;

use table_core::{ChangeKind, Ref, Value};

use super::overlap::Placement;
use super::slices::Merging;
use super::{Aggregated, Group, Overlap, TimedRow, bounds};
use crate::Result;
use crate::flow::late::LateCounter;
use crate::flow::{Operator, Receiver, Signal};
use crate::kernel::aggregate::Accumulator;
use crate::operator::Progress;
use crate::state::{Earliest, WindowId, Windows, operator_state};

pub struct HopAggregate<K: Value, A: Accumulator> {
    overlap: Overlap,
    /// By their starts.
    slices: Windows<K, Group<A>>,
    /// The slice of the last row, if none of its windows has closed. Else the range is empty.
    recent: (Range<i64>, WindowId),
    /// The last millisecond of the first open window that has a row.
    due: Earliest,
    merging: Merging,
    progress: Progress,
    result: A::Out,
    late: LateCounter,
}

impl<K: Value, A: Accumulator> HopAggregate<K, A> {
    pub fn new(late: LateCounter, progress: Progress, overlap: Overlap, merging: Merging) -> Self {
        let (slices, recent, due, result) = Default::default();
        Self { overlap, slices, recent, due, merging, progress, result, late }
    }

    /// The group that a row belongs to. `None` if it is in no window that is open.
    #[inline(always)]
    fn group(&mut self, key: K::Ref<'_>, time: i64) -> Result<Option<&mut Group<A>>> {
        let slice = if self.recent.0.contains(&time) {
            self.late.note_used();
            self.recent.1
        } else if let Some(slice) = self.slice(time) {
            slice
        } else {
            return Ok(None);
        };
        Ok(Some(self.slices.get_or_default(slice, key)?))
    }

    #[inline(never)]
    fn slice(&mut self, time: i64) -> Option<WindowId> {
        let Placement { slice, due, is_partly_late } =
            self.overlap.place(time, self.progress.reached(), &mut self.late)?;
        self.due.0 = Some(self.due.0.map_or(due, |earlier| earlier.min(due)));
        self.progress.wait_for(self.due.0);
        let id = self.slices.open(slice.start);
        if !is_partly_late {
            self.recent = (slice, id);
        }
        Some(id)
    }

    #[inline(never)]
    fn close(&mut self, next: &mut impl Receiver<Aggregated<K, A>>) -> Result<()> {
        self.recent = Default::default();
        while let Some(last) = self.due.0.filter(|due| *due <= self.progress.reached()) {
            let (start, end) = (self.overlap.start_of(last + 1), last + 1);
            let emit = |key: &K, whole: &Group<A>| {
                whole.emit(key, bounds(start, end), &mut self.result, next)
            };
            self.slices.for_each_merged(
                start..end,
                self.merging.latest_first,
                Group::merge,
                emit,
            )?;
            self.slices.remove_until(start + self.overlap.step - 1, |_, _, _| Ok(()))?;
            self.due.0 =
                self.slices.first_window().map(|first| self.overlap.end_after(end.max(first)) - 1);
        }
        Ok(())
    }
}

impl<K: Value, A: Accumulator> Operator for HopAggregate<K, A> {
    type In = TimedRow<K, A>;
    type Out = Aggregated<K, A>;

    #[inline(always)]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        (key, input, time): Ref<'_, Self::In>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        self.group(key, time)?.map_or(Ok(()), |group| group.update(kind, input))
    }

    #[inline(always)]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        if self.progress.follows(signal) {
            if self.due.0.is_some_and(|due| due <= self.progress.reached()) {
                self.close(next)?;
            }
            self.progress.wait_for(self.due.0);
        }
        next.signal(signal)
    }
}

operator_state! {
    [K: Value, A: Accumulator] HopAggregate<K, A> { slices, due, progress, late }
        but { overlap, recent, merging, result }
    on_resume |own, _| own.recent = Default::default();
}

super::combine_by_group!(HopAggregate);
