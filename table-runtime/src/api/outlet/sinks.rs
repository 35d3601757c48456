//! What an `INSERT` can go into: a `futures::Sink`, or a callback.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_sink::Sink;
use table_core::{ChangeKind, SinkType, Value};

use super::{Port, Target};
use crate::api::shape::{Always, Shape};
use crate::flow::BoxError;
use crate::io::sink::Flush;
use crate::{Error, ErrorKind, Result};

/// `Via` is inferred. It keeps the implementations apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not take items of `{Item}`",
    label = "expected a `futures::Sink`, a `&mut Vec`, a closure or a connector",
    note = "a closure takes one `{Item}`, and returns nothing or a `Result<(), E>`",
    note = "for a sender that is no `Sink`, write `|row| sender.send(row)`",
    note = "a connector takes `Change<…>` only if it can store changes, as with `DebeziumJson` or `UpsertKafka`"
)]
#[doc(hidden)]
pub trait IntoSink<Item, Form, Via> {
    /// A [`Target`].
    type Target;

    fn into_target(self) -> Self::Target;
}

pub struct ViaSink;

#[diagnostic::do_not_recommend]
impl<Item, Form, S: Sink<Item, Error: Into<BoxError>>> IntoSink<Item, Form, ViaSink> for S {
    type Target = Pin<Box<S>>;

    fn into_target(self) -> Self::Target {
        Box::pin(self)
    }
}

impl<T: SinkType, R: Value, S: Sink<T::Item, Error: Into<BoxError>>> Target<T, R> for Pin<Box<S>>
where
    Always<T::Table>: Shape<R, Row = T::Row>,
{
    #[inline]
    fn poll_ready(&mut self, port: Port, cx: &mut Context<'_>) -> Poll<Result<()>> {
        S::poll_ready(self.as_mut(), cx).map_err(|cause| failed(port, cause.into()))
    }

    #[inline]
    fn send(&mut self, port: Port, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        let item = T::item(kind, Always::<T::Table>::own(row)?);
        S::start_send(self.as_mut(), item).map_err(|cause| failed(port, cause.into()))
    }

    #[inline]
    fn poll_flush(
        &mut self,
        port: Port,
        cx: &mut Context<'_>,
        occasion: Flush,
    ) -> Poll<Result<()>> {
        if occasion == Flush::Busy {
            return Poll::Ready(Ok(()));
        }
        S::poll_flush(self.as_mut(), cx).map_err(|cause| failed(port, cause.into()))
    }

    fn poll_close(&mut self, port: Port, cx: &mut Context<'_>) -> Poll<Result<()>> {
        S::poll_close(self.as_mut(), cx).map_err(|cause| failed(port, cause.into()))
    }
}

#[cold]
fn failed(port: Port, cause: BoxError) -> Error {
    Error::new(ErrorKind::Output, format!("cannot insert into `{}`: {cause}", port.table))
        .with_source(cause)
}

pub struct Callback<F>(F);

#[diagnostic::do_not_recommend]
impl<Item, Form, F: FnMut(Item) -> O, O: Outcome> IntoSink<Item, Form, Callback<O>> for F {
    type Target = Pin<Box<Callback<F>>>;

    fn into_target(self) -> Self::Target {
        Box::pin(Callback(self))
    }
}

/// Tells a closure the type of its parameter.
pub fn callback<T: SinkType, O, F: FnMut(T::Item) -> O>(closure: F) -> F {
    closure
}

/// What a callback returns.
pub trait Outcome {
    fn into_result(self) -> Result<(), BoxError>;
}

impl Outcome for () {
    #[inline(always)]
    fn into_result(self) -> Result<(), BoxError> {
        Ok(())
    }
}

impl<E: Into<BoxError>> Outcome for Result<(), E> {
    fn into_result(self) -> Result<(), BoxError> {
        self.map_err(E::into)
    }
}

/// The closure is never pinned.
impl<F> Unpin for Callback<F> {}

impl<Item, F: FnMut(Item) -> O, O: Outcome> Sink<Item> for Callback<F> {
    type Error = BoxError;

    fn poll_ready(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    #[inline]
    fn start_send(mut self: Pin<&mut Self>, item: Item) -> Result<(), BoxError> {
        (self.0)(item).into_result()
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn poll_close(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }
}
