//! The near end of an exchange, where rows are sorted by the worker that they go to.

use table_core::persist::Persist;
use table_core::{ChangeKind, Value};

use super::batch::{self, Batch, Rows};
use super::share::worker_of;
use super::{ExchangeSpec, Route, Stamper};
use crate::Result;
use crate::flow::{Receiver, Signal, Watermark};

/// An exchange of any rows.
pub trait Writer {
    /// It is called before any row. Rows that are to be combined go one by one if `is_exact`.
    fn open(&mut self, spec: &ExchangeSpec, workers: usize, is_exact: bool);

    /// The worker for the rows that may go to any.
    fn spread_to(&mut self, worker: usize);

    /// Gives each batch that has anything, with its worker.
    fn take(&mut self, stamper: &Stamper, exchange: usize, give: &mut dyn FnMut(usize, Batch));
}

/// A batch in the making for each worker.
pub(super) struct Buffers<T> {
    buffers: Vec<Buffer<T>>,
    /// The worker for the rows that have no key.
    usual: usize,
    route: Route,
    needs_each_watermark: bool,
    /// The last watermark, if it has not been sent.
    held: Option<Watermark>,
}

struct Buffer<T> {
    heads: Vec<u64>,
    texts: String,
    rows: Vec<T>,
}

impl<T> Default for Buffers<T> {
    fn default() -> Self {
        let (buffers, route) = Default::default();
        Self { buffers, usual: 0, route, needs_each_watermark: true, held: None }
    }
}

impl<T> Buffers<T> {
    /// `MASK` has a bit for each column of `key` that decides the worker.
    #[inline(always)]
    pub fn push<K: Value, const MASK: u64>(
        &mut self,
        stamper: &Stamper,
        kind: ChangeKind,
        key: K::Ref<'_>,
        row: impl FnOnce(&mut String) -> T,
    ) {
        let worker =
            if MASK == 0 { self.usual } else { worker_of::<K>(key, MASK, self.buffers.len()) };
        self.push_to(worker, stamper, kind, row);
    }

    #[inline(always)]
    pub fn push_to(
        &mut self,
        worker: usize,
        stamper: &Stamper,
        kind: ChangeKind,
        row: impl FnOnce(&mut String) -> T,
    ) {
        let Buffer { heads, texts, rows } = &mut self.buffers[worker];
        stamper.write(kind as u64, stamper.next_row(), heads);
        rows.push(row(texts));
    }

    pub fn workers(&self) -> usize {
        self.buffers.len()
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
        self.release(stamper);
        self.write_signal(stamper, signal);
    }

    fn release(&mut self, stamper: &Stamper) {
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
}

impl<T: Persist + Send + 'static> Writer for Buffers<T> {
    fn open(&mut self, spec: &ExchangeSpec, workers: usize, _: bool) {
        let count = if matches!(spec.route, Route::Hashed | Route::Spread) { workers } else { 1 };
        self.buffers.resize_with(count, || Buffer {
            heads: Vec::new(),
            texts: String::new(),
            rows: Vec::new(),
        });
        (self.route, self.needs_each_watermark) = (spec.route, spec.needs_each_watermark);
    }

    fn spread_to(&mut self, worker: usize) {
        self.usual = if self.route == Route::Spread { worker } else { 0 };
    }

    fn take(&mut self, stamper: &Stamper, exchange: usize, give: &mut dyn FnMut(usize, Batch)) {
        self.release(stamper);
        for (worker, buffer) in
            self.buffers.iter_mut().enumerate().filter(|(_, buffer)| !buffer.heads.is_empty())
        {
            // The next batch is likely to be about as large.
            let room = |length: usize| length + length / 4;
            let next = Buffer {
                heads: Vec::with_capacity(room(buffer.heads.len())),
                texts: String::with_capacity(room(buffer.texts.len())),
                rows: Vec::with_capacity(room(buffer.rows.len())),
            };
            let Buffer { heads, texts, rows } = std::mem::replace(buffer, next);
            give(
                worker,
                Batch { exchange, millis: 0, heads, texts, rows: Rows::Typed(Box::new(rows)) },
            );
        }
    }
}

pub struct Exchange<R: Value>(Buffers<R::Slim>);

impl<R: Value> Default for Exchange<R> {
    fn default() -> Self {
        Self(Buffers::default())
    }
}

impl<R: Value> Exchange<R> {
    /// `MASK` has a bit for each column of the row that decides its worker.
    #[inline(always)]
    pub fn sender<'a, const MASK: u64>(&'a mut self, stamper: &'a Stamper) -> impl Receiver<R> {
        Sender::<R, MASK>(&mut self.0, stamper)
    }
}

impl<R: Value> Writer for Exchange<R> {
    fn open(&mut self, spec: &ExchangeSpec, workers: usize, is_exact: bool) {
        self.0.open(spec, workers, is_exact);
    }

    fn spread_to(&mut self, worker: usize) {
        self.0.spread_to(worker);
    }

    fn take(&mut self, stamper: &Stamper, exchange: usize, give: &mut dyn FnMut(usize, Batch)) {
        self.0.take(stamper, exchange, give);
    }
}

struct Sender<'a, R: Value, const MASK: u64>(&'a mut Buffers<R::Slim>, &'a Stamper);

impl<R: Value, const MASK: u64> Receiver<R> for Sender<'_, R, MASK> {
    #[inline(always)]
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        self.0.push::<R, MASK>(self.1, kind, row, |texts| {
            R::pack(row, &mut |text| texts.push_str(text))
        });
        Ok(())
    }

    #[inline]
    fn signal(&mut self, signal: Signal) -> Result<()> {
        self.0.signal(self.1, signal);
        Ok(())
    }
}
