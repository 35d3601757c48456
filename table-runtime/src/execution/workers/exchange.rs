//! The sending end of one exchange, where rows are sorted by the worker that they go to.

use std::cell::RefCell;

use table_core::persist::Persist;
use table_core::{ChangeKind, Value};

use super::batch::{self, Batch, Rows};
use super::stamp::Stamper;
use super::{ExchangeSpec, Exchanges, Route, Writer};
use crate::Result;
use crate::flow::{Receiver, Signal, Watermark};
use crate::state::KeyGroup;

/// The messages that wait to be sent, for each worker.
pub(super) struct Buffers<T> {
    buffers: Vec<Buffer<T>>,
    /// The worker for the rows that have no key.
    default_worker: usize,
    route: Route,
    needs_each_watermark: bool,
    /// The last watermark, if it has not been sent.
    held: Option<Watermark>,
}

/// The parts of a [`Batch`] in the making.
struct Buffer<T> {
    heads: Vec<u64>,
    texts: String,
    rows: Vec<T>,
}

impl<T> Buffer<T> {
    fn with_capacity([heads, texts, rows]: [usize; 3]) -> Self {
        Self {
            heads: Vec::with_capacity(heads),
            texts: String::with_capacity(texts),
            rows: Vec::with_capacity(rows),
        }
    }
}

impl<T> Default for Buffers<T> {
    fn default() -> Self {
        let (buffers, route) = Default::default();
        Self { buffers, default_worker: 0, route, needs_each_watermark: true, held: None }
    }
}

impl<T: Persist + Send + 'static> Buffers<T> {
    pub fn open(&mut self, spec: &ExchangeSpec, workers: usize) {
        let count = if matches!(spec.route, Route::Hashed | Route::Spread) { workers } else { 1 };
        self.buffers.resize_with(count, || Buffer::with_capacity([0; 3]));
        (self.route, self.needs_each_watermark) = (spec.route, spec.needs_each_watermark);
    }

    pub fn workers(&self) -> usize {
        self.buffers.len()
    }

    /// Returns about how many bytes the row takes.
    #[inline(always)]
    pub fn push(
        &mut self,
        worker: usize,
        stamper: &Stamper,
        kind: ChangeKind,
        row: impl FnOnce(&mut String) -> T,
    ) -> usize {
        let Buffer { heads, texts, rows } = &mut self.buffers[worker];
        let words = stamper.write(kind as u64, stamper.next_row(), heads);
        let texts_before = texts.len();
        let row = row(texts);
        let row_bytes = size_of::<T>() + row.heap_size() + (texts.len() - texts_before);
        rows.push(row);
        words * size_of::<u64>() + row_bytes
    }

    /// A watermark of an input may be held back until the epoch ends, or another signal comes.
    #[inline(always)]
    pub fn signal(&mut self, stamper: &Stamper, signal: Signal) {
        match signal {
            Signal::Watermark(watermark)
                if !self.needs_each_watermark
                    && watermark < Watermark::END
                    && stamper.is_at_input() =>
            {
                self.held = Some(watermark);
            }
            _ => self.signal_now(stamper, signal),
        }
    }

    pub fn signal_now(&mut self, stamper: &Stamper, signal: Signal) {
        self.release_watermark(stamper);
        self.write_signal(stamper, signal);
    }

    pub fn release_watermark(&mut self, stamper: &Stamper) {
        if let Some(watermark) = self.held.take() {
            self.write_signal(stamper, Signal::Watermark(watermark));
        }
    }

    fn write_signal(&mut self, stamper: &Stamper, signal: Signal) {
        let (Some(last_word), (tag, time)) = (stamper.next_signal(), batch::encode(signal)) else {
            return;
        };
        for Buffer { heads, .. } in &mut self.buffers {
            stamper.write(tag, last_word, heads);
            heads.push(time);
        }
    }

    pub fn take(&mut self, give: &mut dyn FnMut(usize, Batch)) {
        let buffers = self.buffers.iter_mut().enumerate();
        for (worker, buffer) in buffers.filter(|(_, buffer)| !buffer.heads.is_empty()) {
            // The next batch is likely to be about as large.
            let lengths = [buffer.heads.len(), buffer.texts.len(), buffer.rows.len()];
            let next = Buffer::with_capacity(lengths.map(|length| length + length / 4));
            let Buffer { heads, texts, rows } = std::mem::replace(buffer, next);
            let rows = Rows::Typed(Box::new(rows));
            give(worker, Batch { exchange: 0, millis: 0, heads, texts, rows });
        }
    }
}

pub struct Exchange<R: Value>(RefCell<Buffers<R::Slim>>);

impl<R: Value> Default for Exchange<R> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<R: Value> Exchange<R> {
    /// `MASK` has a bit for each column of the row that decides its worker.
    #[inline(always)]
    pub fn sender<'a, const MASK: u64>(&'a self, all: &'a Exchanges) -> impl Receiver<R> {
        Sender::<R, MASK>(self, all)
    }
}

impl<R: Value> Writer for Exchange<R> {
    fn open(&self, spec: &ExchangeSpec, workers: usize, _: bool) {
        self.0.borrow_mut().open(spec, workers);
    }

    fn spread_to(&self, worker: usize) {
        let buffers = &mut *self.0.borrow_mut();
        buffers.default_worker = if buffers.route == Route::Spread { worker } else { 0 };
    }

    fn end_epoch(&self, stamper: &Stamper) -> usize {
        self.0.borrow_mut().release_watermark(stamper);
        0
    }

    fn take(&self, give: &mut dyn FnMut(usize, Batch)) {
        self.0.borrow_mut().take(give);
    }
}

struct Sender<'a, R: Value, const MASK: u64>(&'a Exchange<R>, &'a Exchanges);

impl<R: Value, const MASK: u64> Receiver<R> for Sender<'_, R, MASK> {
    #[inline(always)]
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        let mut buffers = self.0.0.borrow_mut();
        let worker = match MASK {
            0 => buffers.default_worker,
            _ => KeyGroup::of::<R>(row, MASK).worker(buffers.workers()),
        };
        let bytes = buffers.push(worker, &self.1.stamper, kind, |texts| {
            R::pack(row, &mut |text| texts.push_str(text))
        });
        drop(buffers);
        self.1.note_buffered(bytes)
    }

    #[inline]
    fn signal(&mut self, signal: Signal) -> Result<()> {
        self.0.0.borrow_mut().signal(&self.1.stamper, signal);
        Ok(())
    }
}
