//! An async closure as a sink. It gets one row at a time, and has stored that when its call ends.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use table_core::{ChangeKind, SinkType, Value};

use super::{Outcome, Target, failed};
use crate::Result;
use crate::api::shape::{Always, Shape};
use crate::flow::BoxError;
use crate::io::sink::{Flush, Sink};

/// A call `C` may borrow from the closure, so it owns that while it runs, and gives it back. Its type
/// is a parameter, since stable Rust can neither name an async closure's future nor ask that it be `Send`.
pub struct AsyncCallback<F, Item, C> {
    /// `None` during a call, and after one has failed.
    closure: Option<F>,
    start: fn(F, Item) -> C,
    call: Pin<Box<Option<C>>>,
    /// The error of the last call, until it has been returned.
    failure: Option<BoxError>,
    table: &'static str,
}

/// A call that gives the closure back, unless it fails.
pub trait Call<F>: Future<Output = Result<F, BoxError>> {}

impl<F, C: Future<Output = Result<F, BoxError>>> Call<F> for C {}

pub(super) async fn call<F, Item, O>(mut closure: F, item: Item) -> Result<F, BoxError>
where
    F: AsyncFnMut(Item) -> O,
    O: Outcome,
{
    closure(item).await.into_result()?;
    Ok(closure)
}

impl<F, Item, C: Call<F>> AsyncCallback<F, Item, C> {
    pub(super) fn new(closure: F, start: fn(F, Item) -> C, table: &'static str) -> Self {
        Self { closure: Some(closure), start, call: Box::pin(None), failure: None, table }
    }

    fn poll_return(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        if let Some(call) = self.call.as_mut().as_pin_mut() {
            match ready!(call.poll(cx)) {
                Ok(closure) => self.closure = Some(closure),
                Err(cause) => self.failure = Some(cause),
            }
            self.call.set(None);
        }
        Poll::Ready(())
    }
}

impl<F, Item, C: Call<F>> Sink for AsyncCallback<F, Item, C> {
    fn poll_room(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        ready!(self.poll_return(cx));
        Poll::Ready(self.failure.take().map_or(Ok(()), |cause| Err(failed(self.table, cause))))
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>, _: Flush) -> Poll<Result<()>> {
        self.poll_room(cx)
    }

    fn drive(&mut self, cx: &mut Context<'_>) {
        if self.call.is_some() && self.poll_return(cx).is_ready() {
            cx.waker().wake_by_ref();
        }
    }
}

impl<T: SinkType, R: Value, F, C: Call<F>> Target<T, R> for AsyncCallback<F, T::Item, C>
where
    Always<T::Table>: Shape<R, Row = T::Row>,
{
    fn send(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        let item = T::item(kind, Always::<T::Table>::own(row)?);
        let closure = self.closure.take();
        let closure = closure.ok_or_else(|| failed(self.table, "it has failed before".into()))?;
        self.call.set(Some((self.start)(closure, item)));
        Ok(())
    }
}

/// Tells an async closure the type of its parameter.
pub fn async_callback<T: SinkType, O, F: AsyncFnMut(T::Item) -> O>(closure: F) -> F {
    closure
}
