//! The `blackhole` connector as a Rust value.

use table_core::{ChangeKind, SinkType, Value};
use table_runtime::Result;
use table_runtime::api::sink::{IntoSink, Target};

use crate::builder::ViaConnector;
use table_runtime::io::sink::Sink;
use table_runtime::io::source::Scan;

/// The `blackhole` connector: takes rows and does nothing with them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Blackhole;

#[diagnostic::do_not_recommend]
impl<Item, Form> IntoSink<Item, Form, ViaConnector<()>> for Blackhole {
    type Target = Self;

    fn into_target(self, _: Scan) -> Self {
        self
    }
}

impl Sink for Blackhole {}

impl<T: SinkType, R: Value> Target<T, R> for Blackhole {
    fn send(&mut self, _: ChangeKind, _: R::Ref<'_>) -> Result<()> {
        Ok(())
    }
}
