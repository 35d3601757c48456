//! `UNION ALL`.

use std::marker::PhantomData;

use table_core::{ChangeKind, Value};

use crate::Result;
use crate::flow::{Receiver, Signal, SlowestWatermark};
use crate::state::operator_state;

/// Passes on the rows of all its inputs, under the lowest of their watermarks.
pub struct Union<R> {
    watermark: SlowestWatermark,
    row: PhantomData<R>,
}

impl<R: Value> Union<R> {
    pub fn new(inputs: usize) -> Self {
        Self { watermark: SlowestWatermark::new(inputs), row: PhantomData }
    }

    #[inline(always)]
    pub fn input<N: Receiver<R>>(&mut self, index: usize, next: N) -> UnionInput<'_, N> {
        UnionInput { watermark: &mut self.watermark, index, next }
    }
}

pub struct UnionInput<'a, N> {
    watermark: &'a mut SlowestWatermark,
    index: usize,
    next: N,
}

impl<R: Value, N: Receiver<R>> Receiver<R> for UnionInput<'_, N> {
    #[inline(always)]
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        self.next.row(kind, row)
    }

    #[inline]
    fn signal(&mut self, signal: Signal) -> Result<()> {
        self.watermark.pass(self.index, signal).try_for_each(|signal| self.next.signal(signal))
    }
}

operator_state! {
    [R] Union<R> { watermark } but { row }
}
