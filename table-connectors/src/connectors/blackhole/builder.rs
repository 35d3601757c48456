//! The `blackhole` connector as a Rust value.

use std::task::{Context, Poll};

use table_core::{ChangeKind, SinkType, Value};
use table_runtime::Result;
use table_runtime::api::outlet::{IntoSink, Port, Target};
use table_runtime::io::sink::Flush;

use crate::builder::ViaConnector;

/// The `blackhole` connector: takes rows and does nothing with them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Blackhole;

#[diagnostic::do_not_recommend]
impl<Item, Form> IntoSink<Item, Form, ViaConnector<()>> for Blackhole {
    type Target = Self;

    fn into_target(self) -> Self {
        self
    }
}

impl<T: SinkType, R: Value> Target<T, R> for Blackhole {
    fn send(&mut self, _: Port, _: ChangeKind, _: R::Ref<'_>) -> Result<()> {
        Ok(())
    }

    fn poll_flush(&mut self, _: Port, _: &mut Context<'_>, _: Flush) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }
}
