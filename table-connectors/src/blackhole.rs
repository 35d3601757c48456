//! The `blackhole` connector.

use std::marker::PhantomData;

use table_core::connector::Options;
use table_core::{ChangeKind, Value};
use table_runtime::Result;
use table_runtime::flow::Receiver;
use table_runtime::graph::Sink;

/// Takes rows and does nothing with them, yet makes sure that every column is computed.
pub struct Blackhole<R>(PhantomData<R>);

impl<R> Blackhole<R> {
    pub fn new(_: Options) -> Self {
        Self(PhantomData)
    }
}

impl<R: Value> Receiver<R> for Blackhole<R> {
    #[inline(always)]
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        std::hint::black_box((kind, row));
        Ok(())
    }
}

impl<R> Sink for Blackhole<R> {}
