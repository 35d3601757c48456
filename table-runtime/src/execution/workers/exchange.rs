//! The near end of an exchange, where rows are sorted by the worker that they go to.

use table_core::persist::Persist;
use table_core::{ChangeKind, Value};

use super::batch::{self, Batch, Rows};
use super::share::worker_of;
use super::{Crossing, Post, Route};
use crate::Result;
use crate::flow::{Receiver, Signal, Watermark};

/// An exchange of any rows.
pub trait Sending {
    /// It is called before any row. Rows that are to be combined go one by one if `is_exact`.
    fn open(&mut self, crossing: &Crossing, workers: usize, is_exact: bool);

    /// The worker for the rows that may go to any.
    fn spread_to(&mut self, worker: usize);

    /// Gives each batch that has anything, with its worker.
    fn take(&mut self, post: &Post, exchange: usize, give: &mut dyn FnMut(usize, Batch));
}

/// A batch in the making for each worker.
pub(super) struct Lanes<T> {
    lanes: Vec<Lane<T>>,
    /// The worker for the rows that have no key.
    usual: usize,
    route: Route,
    needs_each_watermark: bool,
    /// The last watermark, if it has not been sent.
    held: Option<Watermark>,
}

struct Lane<T> {
    heads: Vec<u64>,
    texts: String,
    rows: Vec<T>,
}

impl<T> Default for Lanes<T> {
    fn default() -> Self {
        let (lanes, route) = Default::default();
        Self { lanes, usual: 0, route, needs_each_watermark: true, held: None }
    }
}

impl<T> Lanes<T> {
    /// `MASK` has a bit for each column of `key` that decides the worker.
    #[inline(always)]
    pub fn push<K: Value, const MASK: u64>(
        &mut self,
        post: &Post,
        kind: ChangeKind,
        key: K::Ref<'_>,
        row: impl FnOnce(&mut String) -> T,
    ) {
        let worker =
            if MASK == 0 { self.usual } else { worker_of::<K>(key, MASK, self.lanes.len()) };
        self.push_to(worker, post, kind, row);
    }

    #[inline(always)]
    pub fn push_to(
        &mut self,
        worker: usize,
        post: &Post,
        kind: ChangeKind,
        row: impl FnOnce(&mut String) -> T,
    ) {
        let Lane { heads, texts, rows } = &mut self.lanes[worker];
        post.write(kind as u64, post.next_row(), heads);
        rows.push(row(texts));
    }

    pub fn workers(&self) -> usize {
        self.lanes.len()
    }

    /// A watermark of an input may be held back until the epoch ends, or another signal comes.
    #[inline(always)]
    pub fn signal(&mut self, post: &Post, signal: Signal) {
        match signal {
            Signal::Watermark(watermark)
                if !self.needs_each_watermark
                    && watermark < Watermark::END
                    && post.is_at_input() =>
            {
                self.held = Some(watermark);
            }
            _ => self.signal_now(post, signal),
        }
    }

    pub fn signal_now(&mut self, post: &Post, signal: Signal) {
        self.release(post);
        self.write_signal(post, signal);
    }

    fn release(&mut self, post: &Post) {
        if let Some(watermark) = self.held.take() {
            self.write_signal(post, Signal::Watermark(watermark));
        }
    }

    fn write_signal(&mut self, post: &Post, signal: Signal) {
        let (Some(last_word), (tag, time)) = (post.next_signal(), batch::encode(signal)) else {
            return;
        };
        for Lane { heads, .. } in &mut self.lanes {
            post.write(tag, last_word, heads);
            heads.push(time);
        }
    }
}

impl<T: Persist + Send + 'static> Sending for Lanes<T> {
    fn open(&mut self, crossing: &Crossing, workers: usize, _: bool) {
        let count =
            if matches!(crossing.route, Route::Hashed | Route::Spread) { workers } else { 1 };
        self.lanes.resize_with(count, || Lane {
            heads: Vec::new(),
            texts: String::new(),
            rows: Vec::new(),
        });
        (self.route, self.needs_each_watermark) = (crossing.route, crossing.needs_each_watermark);
    }

    fn spread_to(&mut self, worker: usize) {
        self.usual = if self.route == Route::Spread { worker } else { 0 };
    }

    fn take(&mut self, post: &Post, exchange: usize, give: &mut dyn FnMut(usize, Batch)) {
        self.release(post);
        for (worker, lane) in
            self.lanes.iter_mut().enumerate().filter(|(_, lane)| !lane.heads.is_empty())
        {
            // The next batch is likely to be about as large.
            let room = |length: usize| length + length / 4;
            let next = Lane {
                heads: Vec::with_capacity(room(lane.heads.len())),
                texts: String::with_capacity(room(lane.texts.len())),
                rows: Vec::with_capacity(room(lane.rows.len())),
            };
            let Lane { heads, texts, rows } = std::mem::replace(lane, next);
            give(
                worker,
                Batch { exchange, millis: 0, heads, texts, rows: Rows::Typed(Box::new(rows)) },
            );
        }
    }
}

pub struct Exchange<R: Value>(Lanes<R::Slim>);

impl<R: Value> Default for Exchange<R> {
    fn default() -> Self {
        Self(Lanes::default())
    }
}

impl<R: Value> Exchange<R> {
    /// `MASK` has a bit for each column of the row that decides its worker.
    #[inline(always)]
    pub fn sender<'a, const MASK: u64>(&'a mut self, post: &'a Post) -> impl Receiver<R> {
        Sender::<R, MASK>(&mut self.0, post)
    }
}

impl<R: Value> Sending for Exchange<R> {
    fn open(&mut self, crossing: &Crossing, workers: usize, is_exact: bool) {
        self.0.open(crossing, workers, is_exact);
    }

    fn spread_to(&mut self, worker: usize) {
        self.0.spread_to(worker);
    }

    fn take(&mut self, post: &Post, exchange: usize, give: &mut dyn FnMut(usize, Batch)) {
        self.0.take(post, exchange, give);
    }
}

struct Sender<'a, R: Value, const MASK: u64>(&'a mut Lanes<R::Slim>, &'a Post);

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
