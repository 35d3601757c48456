//! An aggregate over windows of a number of rows, in the order of their arrival.

use std::collections::VecDeque;

use table_core::{ChangeKind, Lend, Ref, Value};

use crate::flow::{Operator, Place, Receiver, Signal, Watermark};
use crate::kernel::aggregate::{Accumulator, Step};
use crate::state::{Expiring, Expiry, operator_state};
use crate::{LossKind, Result};

/// Takes `(key, inputs)` and gives `(key, results)`. A window starts at each `slide`th row of a
/// key, and closes with its `size`th. As in Flink, one that is not full has no result.
pub struct CountAggregate<K: Value, A: Accumulator, E: Expiry> {
    size: u64,
    slide: u64,
    keys: Expiring<K, Open<A>, E>,
    result: A::Out,
    has_ended: bool,
    /// The rows that are in no result when the input ends, which it says again after a restart.
    unused: u64,
    place: Place,
}

#[derive(Default)]
struct Open<A> {
    windows: VecDeque<A>,
    rows: u64,
    /// The rows that are in a window, and not yet in a result.
    unused: usize,
}

impl<K: Value, A: Accumulator, E: Expiry> CountAggregate<K, A, E> {
    pub fn new(place: Place, expiry: E, size: u64, slide: u64) -> Self {
        Self {
            size,
            slide,
            keys: Expiring::new(place, expiry),
            result: A::Out::default(),
            has_ended: false,
            unused: 0,
            place,
        }
    }
}

impl<K: Value, A: Accumulator, E: Expiry> Operator for CountAggregate<K, A, E> {
    type In = (K, A::In);
    type Out = (K, A::Out);

    #[inline]
    fn on_row(
        &mut self,
        _: ChangeKind,
        (key, input): Ref<'_, Self::In>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let open = self.keys.get_or_default(key)?;
        if open.rows.is_multiple_of(self.slide) {
            open.windows.push_back(A::default());
        }
        open.rows += 1;
        open.unused += usize::from(!open.windows.is_empty());
        open.windows.iter_mut().try_for_each(|window| window.update(Step::Add, input))?;
        let is_full = open.rows.checked_sub(self.size).is_some_and(|start| start % self.slide == 0);
        let Some(window) = open.windows.pop_front_if(|_| is_full) else { return Ok(()) };
        open.unused = 0;
        if self.size == self.slide {
            self.keys.remove(key)?;
        }
        next.insert_result(window.write(&mut self.result), (K::reborrow(key), self.result.lend()))
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        self.keys.on_signal(signal)?;
        if signal == Signal::Watermark(Watermark::END) {
            (self.has_ended, self.unused) = (true, 0);
            self.keys.for_each(|_, open| {
                self.unused += open.unused as u64;
                Ok(())
            })?;
        }
        next.signal(signal)
    }
}

table_core::persist! {
    [A: Accumulator] Open<A> { windows, rows, unused }
}

operator_state! {
    [K: Value, A: Accumulator, E: Expiry] CountAggregate<K, A, E> { keys, has_ended }
        but { size, slide, result, unused, place }
    on_report |own, summary| summary.add_loss(LossKind::Unfinished, own.place, own.unused);
}
