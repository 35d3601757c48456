//! A user's blocking sink, on a thread of its own.

use std::task::{Context, Poll, ready};

use table_core::{ChangeKind, SinkType, Value};

use super::{IntoSink, Target, failed};
use crate::Result;
use crate::api::shape::{Always, Shape};
use crate::flow::BoxError;
use crate::io::background::Remote;
use crate::io::sink::{self, Flush};
use crate::io::source::Scan;

/// With this many items unwritten, the job waits.
const BACKLOG_LIMIT: usize = 1024;

/// A sink of your own. It runs on a thread of its own, so it may block.
///
/// For async code, write an [`AsyncSink`](super::AsyncSink) instead.
///
/// ```
/// use std::io::Write;
///
/// use typed_table::connector::{BoxError, Sink};
/// use typed_table::prelude::*;
///
/// struct Lines(std::io::Stdout);
///
/// impl Sink for Lines {
///     type Item = (String,);
///
///     fn write(&mut self, (line,): (String,)) -> Result<(), BoxError> {
///         Ok(writeln!(self.0, "{line}")?)
///     }
/// }
///
/// let program = sql!(
///     "INSERT INTO shouts SELECT UPPER(word) FROM words",
///     words(word): (&str,) = [("hello",)],
///     shouts: (String,) = Lines(std::io::stdout()),
/// );
/// program.run_blocking()?;
/// # Ok::<(), typed_table::Error>(())
/// ```
pub trait Sink: Send + 'static {
    /// What the table is bound as: a row, or a `Change` of one.
    type Item: Send + 'static;

    /// Takes the next item.
    ///
    /// # Errors
    ///
    /// An error ends the job.
    fn write(&mut self, item: Self::Item) -> Result<(), BoxError>;

    /// Writes out what it holds. It is called when the inputs have nothing ready, before each
    /// checkpoint, and before the job ends, whether well or not.
    ///
    /// # Errors
    ///
    /// An error ends the job.
    fn flush(&mut self) -> Result<(), BoxError> {
        Ok(())
    }

    /// Called once, after the last `flush`, and only if the job has ended well.
    ///
    /// # Errors
    ///
    /// An error ends the job.
    fn close(&mut self) -> Result<(), BoxError> {
        Ok(())
    }
}

pub struct WriteBehind<S: Sink> {
    sink: Remote<S, BoxError>,
    table: &'static str,
    backlog: Vec<S::Item>,
    needs_flush: bool,
}

#[diagnostic::do_not_recommend]
impl<S: Sink, Form> IntoSink<S::Item, Form, Remote<()>> for S {
    type Target = WriteBehind<S>;

    fn into_target(self, Scan { table, .. }: Scan) -> Self::Target {
        WriteBehind { sink: Remote::new(self), table, backlog: Vec::new(), needs_flush: false }
    }
}

impl<S: Sink> WriteBehind<S> {
    fn poll_idle(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.sink.poll_idle(cx).map_err(|cause| failed(self.table, cause))
    }

    /// Writes the backlog, and `then` does more.
    fn start(&mut self, then: fn(&mut S) -> Result<(), BoxError>) {
        let items = std::mem::take(&mut self.backlog);
        self.sink.start(move |sink| {
            items.into_iter().try_for_each(|item| sink.write(item)).and_then(|()| then(sink))
        });
    }
}

impl<S: Sink> sink::Sink for WriteBehind<S> {
    fn poll_room(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        match self.poll_idle(cx)? {
            Poll::Ready(()) if !self.backlog.is_empty() => self.start(|_| Ok(())),
            Poll::Pending if self.backlog.len() >= BACKLOG_LIMIT => return Poll::Pending,
            _ => {}
        }
        Poll::Ready(Ok(()))
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>> {
        if occasion == Flush::Busy {
            return Poll::Ready(Ok(()));
        }
        ready!(self.poll_idle(cx))?;
        if std::mem::take(&mut self.needs_flush) {
            self.start(S::flush);
        }
        self.poll_idle(cx)
    }
}

impl<T: SinkType, R: Value, S: Sink<Item = T::Item>> Target<T, R> for WriteBehind<S>
where
    Always<T::Table>: Shape<R, Row = T::Row>,
{
    fn send(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        self.backlog.push(T::item(kind, Always::<T::Table>::own(row)?));
        self.needs_flush = true;
        Ok(())
    }

    fn poll_close(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.sink.poll_call(cx, S::close).map_err(|cause| failed(self.table, cause))
    }
}
