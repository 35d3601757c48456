//! The receiver of a tokio channel as an input. It is read as any other stream is.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_core::Stream;
use table_core::InputType;
use tokio::sync::mpsc::{Receiver, UnboundedReceiver};

use super::item_source::ViaStream;
use super::{IntoSource, Item, Pick};
use crate::io::source::Scan;

/// A receiver as a stream.
pub struct Received<R>(R);

pub struct ViaTokio;

macro_rules! receivers {
    ($($receiver:ty),*) => {$(
        impl<I> Stream for Received<$receiver> {
            type Item = I;

            #[inline]
            fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<I>> {
                // Once its task has had its share, `poll_recv` is pending although items wait. The
                // job would take that for an idle input, and it yields by itself.
                match self.0.try_recv() {
                    Ok(item) => Poll::Ready(Some(item)),
                    Err(_) => self.0.poll_recv(cx),
                }
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: InputType, C: Pick<T::Table>, I: Item<T::Item>> IntoSource<T, C, ViaTokio> for $receiver {
            type Source = <Received<Self> as IntoSource<T, C, ViaStream>>::Source;

            fn into_source(self, scan: Scan) -> Self::Source {
                IntoSource::<T, C, ViaStream>::into_source(Received(self), scan)
            }
        }
    )*};
}
receivers!(Receiver<I>, &mut Receiver<I>, UnboundedReceiver<I>, &mut UnboundedReceiver<I>);
