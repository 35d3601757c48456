//! Rust values as sinks: a closure, a `futures::Sink`, a channel, a connector's builder, or a sink of the user's.

mod async_callback;
mod asynchronous;
mod batch;
mod blocking;
mod callback;
mod forward;
mod outlet;
mod sink_of;
#[cfg(feature = "tokio")]
mod tokio;
mod write_to;
mod writer;

use std::task::{Context, Poll};

pub use async_callback::async_callback;
pub use asynchronous::{AsyncSink, BatchSink, TwoPhaseSink};
pub use blocking::Sink;
pub(crate) use callback::Outcome;
pub use callback::callback;
pub use sink_of::SinkOf;
use table_core::{ChangeKind, SinkType, Value};
pub use write_to::ResultItem;
pub(crate) use write_to::SinkOutput;

use crate::flow::{BoxError, Receiver};
use crate::io::sink::{self, Connected, RowSink};
use crate::io::source::Scan;
use crate::{Error, ErrorKind, Result};

/// `Via` is inferred. It keeps the implementations apart.
#[doc(hidden)]
pub trait IntoSink<Item, Form, Via> {
    /// A [`Target`].
    type Target;

    fn into_target(self, scan: Scan) -> Self::Target;
}

/// Takes the rows `R` of an `INSERT` into a table that is bound as `T`.
#[doc(hidden)]
pub trait Target<T: SinkType, R: Value>: sink::Sink {
    fn send(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()>;

    /// After the last `INSERT` into the table has ended well.
    fn poll_close(&mut self, _cx: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }
}

impl<T: SinkType, R: Value, S: RowSink> Target<T, R> for Connected<S> {
    fn send(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        Receiver::<R>::row(self, kind, row)
    }
}

/// The error of a user's sink. The name of the table is empty for a query's result.
#[cold]
fn failed(table: &str, cause: BoxError) -> Error {
    let message = match table {
        "" => format!("cannot store the result: {cause}"),
        table => format!("cannot insert into `{table}`: {cause}"),
    };
    Error::new(ErrorKind::Output, message).with_source(cause)
}
