//! An exchange before an aggregate, which sums the rows of each key and period before they leave.
//!
//! Whether a row is late depends only on its period and on that of the watermark. So the sums leave
//! before each watermark that enters a new period, and are late exactly when their rows would be.

use std::cell::RefCell;
use std::ops::Range;

use table_core::{ChangeKind, Lend, Ref};

use super::batch::Batch;
use super::exchange::Buffers;
use super::stamp::Stamper;
use super::{ExchangeSpec, Exchanges, Writer};
use crate::Result;
use crate::flow::{Receiver, Signal};
use crate::kernel::aggregate::{Accumulator, Step};
use crate::kernel::window;
use crate::operator::Combine;
use crate::state::{Groups, KeyGroup};

/// A key and the start of a period, the number of their rows, and the sum of those.
pub(super) type Summed<O> = ((<O as Combine>::Key, i64), (i64, <O as Combine>::Sum));

pub struct Combiner<O: Combine>(RefCell<Sums<O>>);

struct Sums<O: Combine> {
    buffers: Buffers<Summed<O>>,
    sums: Groups<(O::Key, i64), (i64, O::Sum)>,
    /// The length and the offset of the periods.
    length: i64,
    offset: i64,
    /// The periods of the last row, and of the millisecond after the last watermark.
    recent: [Range<i64>; 2],
    mask: u64,
    is_exact: bool,
}

impl<O: Combine> Combiner<O> {
    pub fn new(length: i64, offset: i64) -> Self {
        let (buffers, sums, recent, mask, is_exact) = Default::default();
        Self(RefCell::new(Sums { buffers, sums, length, offset, recent, mask, is_exact }))
    }

    /// `MASK` has a bit for each column of the key that decides its worker.
    #[inline(always)]
    pub fn sender<'a, const MASK: u64>(&'a self, all: &'a Exchanges) -> impl Receiver<O::In> {
        Sender::<O, MASK>(self, all)
    }
}

impl<O: Combine> Sums<O> {
    /// Makes the time's period a recent one. Returns whether it is another than before.
    #[inline(always)]
    fn enter(&mut self, which: usize, time: i64) -> bool {
        let is_new = !self.recent[which].contains(&time);
        if is_new {
            let time = time.clamp(i64::MIN / 4, i64::MAX / 4);
            let start = window::start(time, self.length, self.offset);
            self.recent[which] = start..start + self.length;
        }
        is_new
    }

    /// Moves the sums to the buffers, and returns about how many bytes they take there.
    #[inline(never)]
    fn flush(&mut self, stamper: &Stamper) -> usize {
        let mut bytes = 0;
        for summed @ ((key, _), _) in self.sums.entries() {
            let worker =
                KeyGroup::of::<O::Key>(key.lend(), self.mask).worker(self.buffers.workers());
            bytes += self.buffers.push(worker, stamper, ChangeKind::Insert, |_| summed.clone());
        }
        self.sums.clear();
        bytes
    }
}

impl<O: Combine> Writer for Combiner<O> {
    fn open(&self, spec: &ExchangeSpec, workers: usize, is_exact: bool) {
        let sums = &mut *self.0.borrow_mut();
        sums.buffers.open(spec, workers);
        sums.is_exact = is_exact;
    }

    fn end_epoch(&self, stamper: &Stamper) -> usize {
        let sums = &mut *self.0.borrow_mut();
        let bytes = if sums.sums.len() > 0 { sums.flush(stamper) } else { 0 };
        sums.buffers.release_watermark(stamper);
        bytes
    }

    fn take(&self, give: &mut dyn FnMut(usize, Batch)) {
        self.0.borrow_mut().buffers.take(give);
    }
}

struct Sender<'a, O: Combine, const MASK: u64>(&'a Combiner<O>, &'a Exchanges);

impl<O: Combine, const MASK: u64> Receiver<O::In> for Sender<'_, O, MASK> {
    #[inline(always)]
    fn row(&mut self, _: ChangeKind, row: Ref<'_, O::In>) -> Result<()> {
        let (mut combiner, (key, input, time)) = (self.0.0.borrow_mut(), O::split(row));
        combiner.mask = MASK;
        combiner.enter(0, time);
        let period = combiner.recent[0].start;
        let (rows, sum) = combiner.sums.get_or_default((key, period));
        *rows += 1;
        sum.update(Step::Add, input)?;
        if !combiner.is_exact {
            return Ok(());
        }
        let bytes = combiner.flush(&self.1.stamper);
        drop(combiner);
        self.1.note_buffered(bytes)
    }

    #[inline]
    fn signal(&mut self, signal: Signal) -> Result<()> {
        let (mut combiner, stamper) = (self.0.0.borrow_mut(), &self.1.stamper);
        if let Signal::Watermark(watermark) = signal
            && !combiner.enter(1, watermark.complete_until().saturating_add(1))
        {
            combiner.buffers.signal(stamper, signal);
            return Ok(());
        }
        let bytes = combiner.flush(stamper);
        combiner.buffers.signal_now(stamper, signal);
        drop(combiner);
        self.1.note_buffered(bytes)
    }
}
