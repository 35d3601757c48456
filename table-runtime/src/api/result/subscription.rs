//! A view's table and then its changes, as a stream.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::{FusedStream, Stream};
use table_core::{Change, ChangeKind};

use super::backlog::Backlog;
use super::readers::Reader;
use crate::Result;

/// The stream of [`View::subscribe`](super::View::subscribe).
#[must_use = "a stream does nothing until it is polled"]
pub struct Subscription<R> {
    /// `None` after the last item.
    pub(super) reader: Option<Reader<R>>,
}

impl<R: Clone + PartialEq> Stream for Subscription<R> {
    type Item = Result<Vec<Change<R>>>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        let Some(reader) = &this.reader else { return Poll::Ready(None) };
        // The query cannot write while this is held, so no edit is missed.
        let contents = reader.view.read();
        if contents.has_table() {
            let Some(backlog) = reader.with_place(|place| place.backlog.replace(Backlog::new()))
            else {
                let rows = contents.iter().map(|row| Change::new(ChangeKind::Insert, row.clone()));
                return Poll::Ready(Some(Ok(rows.collect())));
            };
            let changes = backlog.into_changes(&contents.rows);
            if !changes.is_empty() {
                return Poll::Ready(Some(Ok(changes)));
            }
        }
        let outcome = ready!(reader.poll_end(&contents, cx.waker()));
        drop(contents);
        this.reader = None;
        Poll::Ready(outcome.err().map(Err))
    }
}

impl<R: Clone + PartialEq> FusedStream for Subscription<R> {
    fn is_terminated(&self) -> bool {
        self.reader.is_none()
    }
}

impl<R> std::fmt::Debug for Subscription<R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Subscription").finish_non_exhaustive()
    }
}
