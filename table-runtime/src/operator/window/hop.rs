//! An aggregate over hopping windows of a few slices each. Every slice has a table of its own, and a
//! window is merged from those when it closes. That reads memory in order, and needs no timer for a key.

use std::collections::BTreeMap;
use std::ops::Range;

use table_core::{ChangeKind, Ref, Value};

use super::slices::Merging;
use super::{Aggregated, Group, Overlap, TimedRow, bounds, within_range};
use crate::flow::Report;
use crate::flow::late::LateCounter;
use crate::flow::{Operator, Receiver, Signal};
use crate::kernel::aggregate::Accumulator;
use crate::operator::Progress;
use crate::state::Groups;
use crate::{Result, Summary};

pub struct HopAggregate<K, A: Accumulator> {
    overlap: Overlap,
    /// By their starts, but for the recent one.
    slices: BTreeMap<i64, Groups<K, Group<A>>>,
    /// The slice of the last row, if none of its windows has closed. Else the range is empty.
    recent: (Range<i64>, Groups<K, Group<A>>),
    /// The last millisecond of the first open window that has a row.
    due: Option<i64>,
    window: Groups<K, Group<A>>,
    /// An empty slice, for its allocations.
    spare: Groups<K, Group<A>>,
    merging: Merging,
    progress: Progress,
    result: A::Out,
    late: LateCounter,
}

impl<K: Value, A: Accumulator> HopAggregate<K, A> {
    pub fn new(late: LateCounter, progress: Progress, overlap: Overlap, merging: Merging) -> Self {
        let (slices, recent, window, spare, result) = Default::default();
        Self { overlap, slices, recent, due: None, window, spare, merging, progress, result, late }
    }

    /// The group that a row belongs to. `None` if it is in no window that is open.
    #[inline(always)]
    fn group(&mut self, key: K::Ref<'_>, time: i64) -> Option<&mut Group<A>> {
        let slice = if self.recent.0.contains(&time) {
            self.late.note_used();
            &mut self.recent.1
        } else {
            self.slice(within_range(time))?
        };
        Some(slice.get_or_default(key))
    }

    #[inline(never)]
    fn slice(&mut self, time: i64) -> Option<&mut Groups<K, Group<A>>> {
        let (ends, start) = (self.overlap.ends(time), self.overlap.slice_start(time));
        let first_open = self.overlap.end_after(within_range(self.progress.reached()) + 1);
        if ends.is_empty() {
            return None;
        } else if first_open > *ends.end() {
            self.late.count();
            return None;
        }
        let due = first_open.max(*ends.start()) - 1;
        self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
        self.progress.wait_for(self.due);
        if first_open > *ends.start() {
            self.late.count_partly_late();
            return Some(self.slices.entry(start).or_default());
        }
        self.late.note_used();
        self.put_recent_back();
        self.recent = (
            start..start + self.overlap.slice,
            self.slices.remove(&start).unwrap_or_else(|| std::mem::take(&mut self.spare)),
        );
        Some(&mut self.recent.1)
    }

    fn put_recent_back(&mut self) {
        let (times, groups) = std::mem::take(&mut self.recent);
        self.slices.extend((!times.is_empty()).then_some((times.start, groups)));
    }

    #[inline(never)]
    fn close(&mut self, next: &mut impl Receiver<Aggregated<K, A>>) -> Result<()> {
        self.put_recent_back();
        while let Some(last) = self.due.filter(|due| *due <= self.progress.reached()) {
            let (start, end) = (self.overlap.start_of(last + 1), last + 1);
            let mut slices = self.slices.range(start..end).map(|(_, slice)| slice);
            while let Some(slice) =
                if self.merging.latest_first { slices.next_back() } else { slices.next() }
            {
                for (key, group) in slice.entries() {
                    let known = self.window.len();
                    let (position, whole) = self.window.entry(key.lend());
                    if position == known { whole.clone_from(group) } else { whole.merge(group)? }
                }
            }
            for (key, whole) in self.window.entries() {
                whole.emit(key, bounds(start, end), &mut self.result, next)?;
            }
            self.window.clear();
            for (_, slice) in self.slices.extract_if(..start + self.overlap.step, |_, _| true) {
                self.spare = slice;
                self.spare.clear();
            }
            self.due =
                self.slices.keys().next().map(|first| self.overlap.end_after(end.max(*first)) - 1);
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
        self.group(key, time).map_or(Ok(()), |group| group.update(kind, input))
    }

    #[inline(always)]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        if self.progress.follows(signal) {
            if self.due.is_some_and(|due| due <= self.progress.reached()) {
                self.close(next)?;
            }
            self.progress.wait_for(self.due);
        }
        next.signal(signal)
    }
}

impl<K: Value, A: Accumulator> Report for HopAggregate<K, A> {
    fn report(&self, summary: &mut Summary) {
        summary
            .add_state_entries(self.slices.values().chain([&self.recent.1]).map(Groups::len).sum());
        self.late.report(summary);
    }
}

table_core::state! { [K: Value, A: Accumulator] HopAggregate<K, A> { slices, recent, due, progress, late } but { overlap, window, spare, merging, result } }

#[cfg(feature = "parallel")]
impl<K: Value, A: Accumulator> crate::execution::workers::Divisible for HopAggregate<K, A> {
    fn take_share(&mut self, other: &mut Self, share: &crate::execution::workers::Share) {
        self.put_recent_back();
        other.put_recent_back();
        for (start, slice) in &mut other.slices {
            self.slices.entry(*start).or_default().take_share(slice, share);
        }
        self.due = self.due.into_iter().chain(other.due).min();
        self.progress.take_share(&mut other.progress, share);
        self.late.take_share(&mut other.late, share);
    }
}

super::combine_by_group!(HopAggregate);
