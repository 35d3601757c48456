//! Counts what leaves one part of a job.

use std::cell::Cell;

use table_core::{ChangeKind, Value};

use crate::Result;
use crate::flow::{Receiver, Signal, Watermark};

#[derive(Clone)]
pub struct Gauge {
    pub(crate) rows: Cell<u64>,
    pub(crate) watermark: Cell<Watermark>,
}

impl Gauge {
    pub fn all<const N: usize>() -> [Self; N] {
        [const { Self { rows: Cell::new(0), watermark: Cell::new(Watermark::START) } }; N]
    }

    /// A receiver that counts what it passes on to `next`.
    #[inline(always)]
    pub fn before<N>(&self, next: N) -> Gauged<'_, N> {
        Gauged(self, next)
    }
}

impl<R: Value> Receiver<R> for &Gauge {
    #[inline(always)]
    fn row(&mut self, _: ChangeKind, _: R::Ref<'_>) -> Result<()> {
        self.rows.set(self.rows.get().wrapping_add(1));
        Ok(())
    }
}

pub struct Gauged<'a, N>(&'a Gauge, N);

impl<R: Value, N: Receiver<R>> Receiver<R> for Gauged<'_, N> {
    #[inline(always)]
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        self.0.rows.set(self.0.rows.get().wrapping_add(1));
        self.1.row(kind, row)
    }

    #[inline(always)]
    fn signal(&mut self, signal: Signal) -> Result<()> {
        if let Signal::Watermark(watermark) = signal {
            self.0.watermark.set(watermark);
        }
        self.1.signal(signal)
    }
}
