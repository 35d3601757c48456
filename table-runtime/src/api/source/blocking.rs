//! A user's blocking source, as a stream.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_core::Stream;
use table_core::InputType;

use crate::Result;
use crate::api::source::{IntoSource, Item, Pick, ViaStream, input_error};
use crate::flow::BoxError;
use crate::io::background::Worker;
use crate::io::source::Scan;

const ITEMS_AHEAD: usize = 256;

/// A source of your own. It runs on a thread of its own, so it may block.
///
/// For async code, bind a `Stream` instead.
///
/// ```
/// use std::sync::mpsc;
///
/// use typed_table::connector::{BoxError, Source};
/// use typed_table::prelude::*;
///
/// struct Inbox(mpsc::Receiver<String>);
///
/// impl Source for Inbox {
///     type Item = (String,);
///
///     fn read(&mut self) -> Result<Option<(String,)>, BoxError> {
///         Ok(self.0.recv().ok().map(|line| (line,)))
///     }
/// }
///
/// let (sender, receiver) = mpsc::channel();
/// std::thread::spawn(move || sender.send("hello".to_owned()));
/// let query = sql!("SELECT UPPER(line) AS shout FROM inbox", inbox(line): (String,) = Inbox(receiver));
/// assert_eq!(query.collect_blocking()?[0].shout, "HELLO");
/// # Ok::<(), typed_table::Error>(())
/// ```
pub trait Source: Send + 'static {
    /// What the table is bound as: a row, a `Change` of one, or an `Event`.
    type Item: Send + 'static;

    /// Waits for the next item. `None` ends the table. Once the job is gone, it is not called again.
    ///
    /// # Errors
    ///
    /// An error ends the job, after the items before it.
    fn read(&mut self) -> Result<Option<Self::Item>, BoxError>;
}

pub struct ReadAhead<T>(Worker<T>);

impl<T: Send + 'static> Stream for ReadAhead<T> {
    type Item = Result<T>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<T>>> {
        self.0.poll_next(cx).map(Result::transpose)
    }
}

#[diagnostic::do_not_recommend]
impl<T: InputType, C: Pick<T::Table>, S: Source> IntoSource<T, C, ReadAhead<()>> for S
where
    Result<S::Item>: Item<T::Item>,
{
    type Source = <ReadAhead<S::Item> as IntoSource<T, C, ViaStream>>::Source;

    fn into_source(mut self, scan: Scan) -> Self::Source {
        let worker = Worker::new(ITEMS_AHEAD, move |handover| {
            while self.read().map_err(input_error)?.is_some_and(|item| handover.give(item)) {}
            Ok(())
        });
        IntoSource::<T, C, ViaStream>::into_source(ReadAhead(worker), scan)
    }
}
