//! Where hopping and cumulating windows lie. Both end at regular steps, and share their rows.

use std::ops::{Range, RangeInclusive};

use super::within_range;
use crate::flow::late::LateCounter;
use crate::kernel::window;

#[derive(Clone, Copy)]
pub struct Overlap {
    /// Whether windows share their start, for the length of `size`.
    pub(super) cumulates: bool,
    pub(super) step: i64,
    size: i64,
    offset: i64,
    /// The longest stretch of time that no window starts or ends in.
    slice: i64,
}

/// Where a row belongs, of whose windows at least one is open.
pub(super) struct Placement {
    /// Its slice of time.
    pub slice: Range<i64>,
    /// The last millisecond of its first open window.
    pub due: i64,
    /// Whether another of its windows has closed.
    pub is_partly_late: bool,
}

impl Overlap {
    pub fn hop(slide: i64, size: i64, offset: i64) -> Self {
        let (mut slice, mut rest) = (slide, size);
        while rest != 0 {
            (slice, rest) = (rest, slice % rest);
        }
        Self { cumulates: false, step: slide, size, offset, slice }
    }

    /// `size` is a multiple of `step`.
    pub fn cumulate(step: i64, size: i64, offset: i64) -> Self {
        Self { cumulates: true, step, size, offset, slice: step }
    }

    /// Tells `late` what becomes of a row, now that time has `reached` so far. `None` if no open window holds it.
    #[inline]
    pub(super) fn place(
        &self,
        time: i64,
        reached: i64,
        late: &mut LateCounter,
    ) -> Option<Placement> {
        let time = within_range(time);
        let (ends, first_open) = (self.ends(time), self.end_after(within_range(reached) + 1));
        if ends.is_empty() {
            return None;
        } else if first_open > *ends.end() {
            late.count();
            return None;
        }
        let (start, is_partly_late) =
            (window::start(time, self.slice, self.offset), first_open > *ends.start());
        if is_partly_late {
            late.count_partly_late()
        } else {
            late.note_used()
        }
        let due = first_open.max(*ends.start()) - 1;
        Some(Placement { slice: start..start + self.slice, due, is_partly_late })
    }

    /// The first end of any window after `time`.
    #[inline]
    pub(super) fn end_after(&self, time: i64) -> i64 {
        window::start(time, self.step, self.offset + self.size) + self.step
    }

    /// The ends of the first and last window that hold `time`. It is empty between two hops.
    #[inline]
    pub(super) fn ends(&self, time: i64) -> RangeInclusive<i64> {
        let period = if self.cumulates { self.size } else { self.step };
        self.end_after(time)..=window::start(time, period, self.offset) + self.size
    }

    #[inline]
    pub(super) fn start_of(&self, end: i64) -> i64 {
        if self.cumulates {
            window::start(end - 1, self.size, self.offset)
        } else {
            end - self.size
        }
    }
}
