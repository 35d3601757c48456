//! The `blackhole` connector.

pub mod builder;
pub mod descriptor;

use table_core::connector::Options;
use table_core::{ChangeKind, Value};
use table_runtime::Result;
use table_runtime::flow::Receiver;
use table_runtime::io::sink::Sink;
use table_runtime::io::source::Scan;

/// Takes rows and does nothing with them, yet makes sure that every column is computed.
pub struct BlackholeSink;

impl BlackholeSink {
    pub fn new(_: Options, _: Scan) -> Self {
        Self
    }
}

impl<R: Value> Receiver<R> for BlackholeSink {
    #[inline(always)]
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        std::hint::black_box((kind, row));
        Ok(())
    }
}

impl Sink for BlackholeSink {}
