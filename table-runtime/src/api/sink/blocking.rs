//! A user's blocking sink, as a `futures::Sink`.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use super::IntoSink;
use super::forward::Forward;
use crate::flow::BoxError;
use crate::io::background::Remote;
use crate::io::sink::Guarantee;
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
    backlog: Vec<S::Item>,
    needs_flush: bool,
    is_closed: bool,
}

/// Neither the sink nor its items are ever pinned.
impl<S: Sink> Unpin for WriteBehind<S> {}

#[diagnostic::do_not_recommend]
impl<S: Sink, Form> IntoSink<S::Item, Form, Remote<()>> for S {
    type Target = Forward<WriteBehind<S>, S::Item>;

    fn into_target(self, scan: Scan) -> Self::Target {
        let sink = WriteBehind {
            sink: Remote::new(self),
            backlog: Vec::new(),
            needs_flush: false,
            is_closed: false,
        };
        Forward::new(sink, &scan, Guarantee::AtLeastOnce)
    }
}

impl<S: Sink> WriteBehind<S> {
    /// Writes the backlog, and `then` does more.
    fn start(&mut self, then: fn(&mut S) -> Result<(), BoxError>) {
        let items = std::mem::take(&mut self.backlog);
        self.sink.start(move |sink| {
            items.into_iter().try_for_each(|item| sink.write(item)).and_then(|()| then(sink))
        });
    }
}

impl<S: Sink> futures_sink::Sink<S::Item> for WriteBehind<S> {
    type Error = BoxError;

    fn poll_ready(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        match self.sink.poll_idle(cx)? {
            Poll::Ready(()) if !self.backlog.is_empty() => self.start(|_| Ok(())),
            Poll::Pending if self.backlog.len() >= BACKLOG_LIMIT => return Poll::Pending,
            _ => {}
        }
        Poll::Ready(Ok(()))
    }

    fn start_send(mut self: Pin<&mut Self>, item: S::Item) -> Result<(), BoxError> {
        self.backlog.push(item);
        self.needs_flush = true;
        Ok(())
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        ready!(self.sink.poll_idle(cx))?;
        if std::mem::take(&mut self.needs_flush) {
            self.start(S::flush);
        }
        self.sink.poll_idle(cx)
    }

    fn poll_close(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        ready!(self.as_mut().poll_flush(cx))?;
        if !std::mem::replace(&mut self.is_closed, true) {
            self.start(S::close);
        }
        self.sink.poll_idle(cx)
    }
}
