//! What the streams of late rows, of failed rows and of damaged records share.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use futures_core::Stream;

/// The items that the stream has ready.
pub(crate) fn ready_items<S: Stream + Unpin>(stream: &mut S) -> impl Iterator<Item = S::Item> {
    std::iter::from_fn(|| {
        match Pin::new(&mut *stream).poll_next(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(item) => item,
            Poll::Pending => None,
        }
    })
}
