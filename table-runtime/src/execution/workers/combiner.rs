//! An exchange before an aggregate, which sums the rows of each key and period before they leave.
//!
//! Whether a row is late depends only on its period and on that of the watermark. So the sums leave
//! before each watermark that enters a new period, and are late exactly when their rows would be.

use std::ops::Range;

use table_core::{ChangeKind, Lend, Ref, Value};

use super::batch::Batch;
use super::exchange::Lanes;
use super::share::worker_of;
use super::{Crossing, Post, Sending};
use crate::Result;
use crate::flow::{Operator, Receiver, Signal};
use crate::kernel::aggregate::{Accumulator, Step};
use crate::kernel::window;
use crate::state::Groups;

/// An aggregate that can take sums in the place of rows.
pub trait Combine: Operator {
    type Key: Value;
    type Sum: Accumulator;

    fn split(row: Ref<'_, Self::In>) -> Ref<'_, Split<Self>>;

    fn add_sum(
        &mut self,
        key: Ref<'_, Self::Key>,
        time: i64,
        rows: i64,
        sum: &Self::Sum,
    ) -> Result<()>;
}

/// A row's key, what is summed of it, and its time.
type Split<O> = (<O as Combine>::Key, <<O as Combine>::Sum as Accumulator>::In, i64);

/// A key and the start of a period, the number of their rows, and the sum of those.
pub(super) type Summed<O> = ((<O as Combine>::Key, i64), (i64, <O as Combine>::Sum));

pub struct Combiner<O: Combine> {
    lanes: Lanes<Summed<O>>,
    sums: Groups<(O::Key, i64), (i64, O::Sum)>,
    /// The length and the offset of the periods.
    periods: (i64, i64),
    /// The periods of the last row, and of the millisecond after the last watermark.
    recent: [Range<i64>; 2],
    mask: u64,
    is_exact: bool,
}

impl<O: Combine> Combiner<O> {
    pub fn new(length: i64, offset: i64) -> Self {
        let (lanes, sums, recent) = Default::default();
        Self { lanes, sums, periods: (length, offset), recent, mask: 0, is_exact: false }
    }

    /// `MASK` has a bit for each column of the key that decides its worker.
    #[inline(always)]
    pub fn sender<'a, const MASK: u64>(&'a mut self, post: &'a Post) -> impl Receiver<O::In> {
        self.mask = MASK;
        Sender(self, post)
    }

    /// Makes the time's period a recent one. Returns whether it is another than before.
    #[inline(always)]
    fn enter(&mut self, which: usize, time: i64) -> bool {
        let is_new = !self.recent[which].contains(&time);
        if is_new {
            let start = window::start(
                time.clamp(i64::MIN / 4, i64::MAX / 4),
                self.periods.0,
                self.periods.1,
            );
            self.recent[which] = start..start + self.periods.0;
        }
        is_new
    }

    #[inline(never)]
    fn flush(&mut self, post: &Post) {
        for summed @ ((key, _), _) in self.sums.entries() {
            let worker = worker_of::<O::Key>(key.lend(), self.mask, self.lanes.workers());
            self.lanes.push_to(worker, post, ChangeKind::Insert, |_| summed.clone());
        }
        self.sums.clear();
    }
}

impl<O: Combine> Sending for Combiner<O> {
    fn open(&mut self, crossing: &Crossing, workers: usize, is_exact: bool) {
        self.lanes.open(crossing, workers, is_exact);
        self.is_exact = is_exact;
    }

    fn spread_to(&mut self, _: usize) {}

    fn take(&mut self, post: &Post, exchange: usize, give: &mut dyn FnMut(usize, Batch)) {
        if self.sums.len() > 0 {
            self.flush(post);
        }
        self.lanes.take(post, exchange, give);
    }
}

struct Sender<'a, O: Combine>(&'a mut Combiner<O>, &'a Post);

impl<O: Combine> Receiver<O::In> for Sender<'_, O> {
    #[inline(always)]
    fn row(&mut self, _: ChangeKind, row: Ref<'_, O::In>) -> Result<()> {
        let (Self(combiner, post), (key, input, time)) = (self, O::split(row));
        combiner.enter(0, time);
        let (rows, sum) = combiner.sums.get_or_default((key, combiner.recent[0].start));
        *rows += 1;
        sum.update(Step::Add, input)?;
        if combiner.is_exact {
            combiner.flush(post);
        }
        Ok(())
    }

    #[inline]
    fn signal(&mut self, signal: Signal) -> Result<()> {
        let Self(combiner, post) = self;
        match signal {
            Signal::Watermark(watermark)
                if !combiner.enter(1, watermark.complete_until().saturating_add(1)) =>
            {
                combiner.lanes.signal(post, signal);
            }
            _ => {
                combiner.flush(post);
                combiner.lanes.signal_now(post, signal);
            }
        }
        Ok(())
    }
}
