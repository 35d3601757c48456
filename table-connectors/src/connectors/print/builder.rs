//! The `print` connector as a Rust value.

use super::{PrintSink, descriptor as print};
use table_core::connector::Options;
use table_core::{ChangeKind, SinkType, Value};
use table_runtime::Result;
use table_runtime::api::sink::{IntoSink, Target};

use crate::builder::{ViaConnector, setters};
use table_runtime::io::source::Scan;

/// The `print` connector: writes each change to standard output, as `+I[Ann, 12.50]`.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Print {
    options: Options,
}

impl Print {
    /// Prints with nothing before each line.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Starts each line with this name and `> `.
        identifier(name: impl Into<String>) => with(print::IDENTIFIER, name.into());
        /// Writes to standard error instead.
        standard_error() => with(print::STANDARD_ERROR, true);
    }
}

#[diagnostic::do_not_recommend]
impl<Item, Form> IntoSink<Item, Form, ViaConnector<()>> for Print {
    type Target = PrintSink;

    fn into_target(self, scan: Scan) -> PrintSink {
        PrintSink::new(self.options, scan)
    }
}

impl<T: SinkType, R: Value> Target<T, R> for PrintSink {
    fn send(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        self.print::<R>(kind, row);
        Ok(())
    }
}
