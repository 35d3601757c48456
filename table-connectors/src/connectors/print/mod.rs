//! The `print` connector.

pub mod builder;
pub mod descriptor;

use std::fmt::Write;
use std::task::{Context, Poll};

use self::descriptor as print;
use table_core::connector::Options;
use table_core::{ChangeKind, Value};
use table_runtime::Result;
use table_runtime::flow::Receiver;
use table_runtime::io::sink::{Backpressure, Flush, Sink};
use table_runtime::io::source::Scan;
use table_runtime::io::stdout::Stdout;

/// Writes each change as Flink does: `+I[Ann, 12.50]`.
pub struct PrintSink {
    prefix: String,
    stdout: Stdout,
}

impl PrintSink {
    pub fn new(options: Options, _: Scan) -> Self {
        let identifier = options.text(print::IDENTIFIER).filter(|name| !name.is_empty());
        Self {
            prefix: identifier.map(|name| format!("{name}> ")).unwrap_or_default(),
            stdout: if options.flag(print::STANDARD_ERROR) {
                Stdout::new(std::io::stderr())
            } else {
                Stdout::new(std::io::stdout())
            },
        }
    }

    fn print<R: Value>(&mut self, kind: ChangeKind, row: R::Ref<'_>) {
        let out = self.stdout.text();
        out.extend([&self.prefix, kind.as_str(), "["]);
        // Writing to a `String` cannot fail.
        let _ = R::print(row, out).and_then(|()| out.write_str("]\n"));
    }
}

impl<R: Value> Receiver<R> for PrintSink {
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        self.print::<R>(kind, row);
        self.stdout.block_if_overfull()
    }
}

impl Sink for PrintSink {
    #[inline]
    fn backlog(&self) -> usize {
        self.stdout.backlog()
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>> {
        self.stdout.poll_flush(cx, occasion)
    }
}
