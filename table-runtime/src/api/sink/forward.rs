//! A `futures::Sink` as a sink.

use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use table_core::{ChangeKind, SinkType, Value};

use super::{IntoSink, Target, failed};
use crate::api::shape::{Always, Shape};
use crate::flow::BoxError;
use crate::io::sink::{Flush, Guarantee, Sink};
use crate::io::source::Scan;
use crate::{Error, Result};

pub struct Forward<S, Item> {
    sink: Pin<Box<S>>,
    table: &'static str,
    /// A sink that has given an error must not be polled again.
    has_failed: bool,
    item: PhantomData<fn(Item)>,
}

impl<S, Item> Forward<S, Item> {
    #[cold]
    fn fail(&mut self, cause: impl Into<BoxError>) -> Error {
        self.has_failed = true;
        failed(self.table, cause.into())
    }
}

pub struct ViaSink;

#[diagnostic::do_not_recommend]
impl<Item, Form, S> IntoSink<Item, Form, ViaSink> for S
where
    S: futures_sink::Sink<Item, Error: Into<BoxError>>,
{
    type Target = Forward<S, Item>;

    fn into_target(self, scan: Scan) -> Self::Target {
        Forward { sink: Box::pin(self), table: scan.table, has_failed: false, item: PhantomData }
    }
}

impl<Item, S: futures_sink::Sink<Item, Error: Into<BoxError>>> Sink for Forward<S, Item> {
    /// The sender of a channel has flushed a row that nobody has received yet.
    fn guarantee(&self) -> Guarantee {
        Guarantee::Unknown
    }

    #[inline]
    fn poll_room(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if self.has_failed {
            return Poll::Ready(Err(failed(self.table, "it has failed before".into())));
        }
        self.sink.as_mut().poll_ready(cx).map_err(|cause| self.fail(cause))
    }

    #[inline]
    fn poll_flush(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>> {
        if occasion == Flush::Busy || self.has_failed {
            return Poll::Ready(Ok(()));
        }
        self.sink.as_mut().poll_flush(cx).map_err(|cause| self.fail(cause))
    }
}

impl<T: SinkType, R: Value, S> Target<T, R> for Forward<S, T::Item>
where
    S: futures_sink::Sink<T::Item, Error: Into<BoxError>>,
    Always<T::Table>: Shape<R, Row = T::Row>,
{
    #[inline]
    fn send(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        let item = T::item(kind, Always::<T::Table>::own(row)?);
        self.sink.as_mut().start_send(item).map_err(|cause| self.fail(cause))
    }

    fn poll_close(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.sink.as_mut().poll_close(cx).map_err(|cause| self.fail(cause))
    }
}
