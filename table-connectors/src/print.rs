//! The `print` connector.

use std::marker::PhantomData;
use std::task::{Context, Poll};

use table_core::connector::{Options, print};
use table_core::{ChangeKind, Value};
use table_runtime::Result;
use table_runtime::flow::Receiver;
use table_runtime::graph::{Flush, Sink};
use table_runtime::stdout::Stdout;

/// Writes each change as Flink does: `+I[Ann, 12.50]`.
pub struct Print<R> {
    prefix: String,
    stdout: Stdout,
    row: PhantomData<R>,
}

impl<R> Print<R> {
    pub fn new(options: Options) -> Self {
        let identifier = options.text(print::IDENTIFIER).filter(|name| !name.is_empty());
        Self {
            prefix: identifier.map(|name| format!("{name}> ")).unwrap_or_default(),
            stdout: if options.flag(print::STANDARD_ERROR) {
                Stdout::error()
            } else {
                Stdout::default()
            },
            row: PhantomData,
        }
    }
}

impl<R: Value> Receiver<R> for Print<R> {
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        let out = self.stdout.backlog();
        out.extend([&self.prefix, kind.as_str(), "["]);
        // Writing to a `String` cannot fail.
        let _ = R::print(row, out);
        out.push_str("]\n");
        Ok(())
    }
}

impl<R> Sink for Print<R> {
    fn poll_flush(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>> {
        self.stdout.poll_flush(cx, occasion)
    }
}
