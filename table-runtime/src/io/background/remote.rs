//! A value whose methods block or are async, behind methods that poll.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use super::Background;
use crate::{Error, Result};

/// It owns the value while it runs, since a future cannot borrow from the struct that holds it.
type Call<T, E> = Pin<Box<dyn Future<Output = Result<T, E>> + Send>>;

/// Lends a value to one call at a time: a blocking one on a thread, or an async one on the job's task.
pub struct Remote<T, E = Error> {
    /// What the last call has left. It is `None` during a call, and once an error has been returned.
    value: Option<Result<T, E>>,
    call: Option<Call<T, E>>,
    /// Whether [`Remote::poll_once`] has started the call.
    is_awaited: bool,
    thread: Background,
}

impl<T: Send + 'static, E: From<Error> + Send + 'static> Remote<T, E> {
    pub fn new(value: T) -> Self {
        Self {
            value: Some(Ok(value)),
            call: None,
            is_awaited: false,
            thread: Background::default(),
        }
    }

    /// `None` during a call, and after one has failed.
    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.value.as_mut()?.as_mut().ok()
    }

    /// Starts a blocking call. Only for after [`Remote::poll_idle`] is ready.
    pub fn start(&mut self, call: impl FnOnce(&mut T) -> Result<(), E> + Send + 'static) {
        let Some(mut value) = self.take() else { return };
        let outcome = self.thread.run(move || Ok(call(&mut value).map(|()| value)));
        self.call =
            Some(Box::pin(async { outcome.await.map_err(|error| Error::io("write", error))? }));
    }

    /// Starts an async call, which gives the value back. Only for after [`Remote::poll_idle`] is ready.
    pub(crate) fn start_async<F>(&mut self, call: impl FnOnce(T) -> F)
    where
        F: Future<Output = Result<T, E>> + Send + 'static,
    {
        self.call = self.take().map(|value| Box::pin(call(value)) as _);
    }

    /// Takes the value away, so that later calls do nothing.
    pub(crate) fn take(&mut self) -> Option<T> {
        debug_assert!(self.call.is_none());
        self.value.take()?.ok()
    }

    /// Waits for the last call. Its error is returned once, and later calls then do nothing.
    pub fn poll_idle(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), E>> {
        ready!(self.poll_return(cx));
        Poll::Ready(self.value.take_if(|value| value.is_err()).transpose().map(drop))
    }

    /// Lets an async call go on, and wakes the job when it has ended.
    pub(crate) fn drive(&mut self, cx: &mut Context<'_>) {
        if self.call.is_some() && self.poll_return(cx).is_ready() {
            cx.waker().wake_by_ref();
        }
    }

    fn poll_return(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        if let Some(call) = &mut self.call {
            self.value = Some(ready!(call.as_mut().poll(cx)));
            self.call = None;
        }
        Poll::Ready(())
    }

    /// Makes a blocking call after the last, and waits for it. It is repeated until it is ready.
    pub fn poll_call(
        &mut self,
        cx: &mut Context<'_>,
        call: impl FnOnce(&mut T) -> Result<(), E> + Send + 'static,
    ) -> Poll<Result<(), E>> {
        self.poll_once(cx, |remote| remote.start(call))
    }

    /// As [`Remote::poll_call`], for whichever call `start` starts.
    pub fn poll_once(
        &mut self,
        cx: &mut Context<'_>,
        start: impl FnOnce(&mut Self),
    ) -> Poll<Result<(), E>> {
        if !self.is_awaited {
            ready!(self.poll_idle(cx))?;
            start(self);
        }
        let outcome = self.poll_idle(cx);
        self.is_awaited = outcome.is_pending();
        outcome
    }
}
