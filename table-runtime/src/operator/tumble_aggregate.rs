//! An aggregate over tumbling windows of event time.

use std::collections::BTreeMap;

use table_core::temporal::Zone;
use table_core::{ChangeKind, Lend, Ref, Timestamp, Value};

use super::Report;
use crate::aggregate::{Accumulator, Step};
use crate::flow::{Operator, Receiver, Signal, Watermark};
use crate::kernel::window;
use crate::late::LateCounter;
use crate::state::Groups;
use crate::{Result, Summary};

/// Takes `(key, inputs, time)` and gives `(key, results, (start, end))` once the watermark reaches
/// a window's last millisecond. Times are those of the wall clock in `zone`.
pub struct TumbleAggregate<K, A: Accumulator> {
    size: i64,
    offset: i64,
    zone: Zone,
    /// Each open window's place in `slots`, by its start.
    windows: BTreeMap<i64, usize>,
    slots: Vec<Groups<K, Group<A>>>,
    free_slots: Vec<usize>,
    /// The window of the last row, which is most likely that of the next.
    recent: Option<(i64, usize)>,
    watermark: Watermark,
    /// The watermark that closes the first open window.
    next_closing: Watermark,
    result: A::Out,
    late: LateCounter,
}

#[derive(Default)]
struct Group<A> {
    rows: i64,
    accumulator: A,
}

impl<K: Value, A: Accumulator> TumbleAggregate<K, A> {
    pub fn new(late: LateCounter, size: i64, offset: i64, zone: Zone) -> Self {
        Self {
            size,
            offset,
            zone,
            windows: BTreeMap::new(),
            slots: Vec::new(),
            free_slots: Vec::new(),
            recent: None,
            watermark: Watermark::START,
            next_closing: Watermark::END,
            result: A::Out::default(),
            late,
        }
    }

    fn closing(&self, start: i64) -> Watermark {
        Watermark(window::last_instant(&self.zone, start.saturating_add(self.size)))
    }

    /// The slot of the window that holds `time`, unless that has closed.
    #[inline(never)]
    fn open(&mut self, time: i64) -> Option<usize> {
        let start = window::start(time, self.size, self.offset);
        let closing = self.closing(start);
        if closing <= self.watermark {
            return None;
        }
        self.next_closing = self.next_closing.min(closing);
        let slot = *self.windows.entry(start).or_insert_with(|| {
            self.free_slots.pop().unwrap_or_else(|| {
                self.slots.push(Groups::default());
                self.slots.len() - 1
            })
        });
        self.recent = Some((start, slot));
        Some(slot)
    }

    #[inline(never)]
    fn close_windows(&mut self, next: &mut impl Receiver<<Self as Operator>::Out>) -> Result<()> {
        self.recent = None;
        while let Some((&start, &slot)) = self.windows.first_key_value() {
            self.next_closing = self.closing(start);
            if self.next_closing > self.watermark {
                return Ok(());
            }
            let bounds = [start, start.saturating_add(self.size)].map(Timestamp::from_epoch_millis);
            for (key, group) in
                self.slots[slot].entries().iter().filter(|(_, group)| group.rows > 0)
            {
                group.accumulator.write(&mut self.result)?;
                next.row(ChangeKind::Insert, (key.lend(), self.result.lend(), bounds.into()))?;
            }
            self.windows.pop_first();
            self.slots[slot].clear();
            self.free_slots.push(slot);
        }
        self.next_closing = Watermark::END;
        Ok(())
    }
}

impl<K: Value, A: Accumulator> Operator for TumbleAggregate<K, A> {
    type In = (K, A::In, i64);
    type Out = (K, A::Out, (Timestamp, Timestamp));

    #[inline(always)]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        (key, input, time): Ref<'_, Self::In>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let slot = match self.recent {
            Some((start, slot)) if (time.wrapping_sub(start) as u64) < self.size as u64 => {
                Some(slot)
            }
            _ => self.open(time),
        };
        let Some(slot) = slot else {
            self.late.count();
            return Ok(());
        };
        let (group, step) = (self.slots[slot].get_or_default(key), Step::from(kind));
        group.rows += step.weight();
        group.accumulator.update(step, input)
    }

    #[inline(always)]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        let Signal::Watermark(watermark) = signal else { return next.signal(signal) };
        self.watermark = watermark;
        if watermark >= self.next_closing {
            self.close_windows(next)?;
        }
        next.signal(signal)
    }
}

impl<K: Value, A: Accumulator> Report for TumbleAggregate<K, A> {
    fn report(&self, summary: &mut Summary) {
        summary.add_state_entries(self.slots.iter().map(Groups::len).sum());
        self.late.report(summary);
    }
}
