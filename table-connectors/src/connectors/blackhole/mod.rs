//! The `blackhole` connector.

pub mod builder;
pub mod descriptor;

use std::marker::PhantomData;

use table_core::connector::Options;
use table_core::{ChangeKind, Value};
use table_runtime::Result;
use table_runtime::flow::Receiver;
use table_runtime::io::sink::Sink;
use table_runtime::io::source::Scan;

/// Takes rows and does nothing with them, yet makes sure that every column is computed.
pub struct BlackholeSink<R>(PhantomData<R>);

impl<R> BlackholeSink<R> {
    pub fn new(_: Options, _: Scan) -> Self {
        Self(PhantomData)
    }
}

impl<R: Value> Receiver<R> for BlackholeSink<R> {
    #[inline(always)]
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        std::hint::black_box((kind, row));
        Ok(())
    }
}

impl<R> Sink for BlackholeSink<R> {}
