//! A value whose methods block.

use std::future::Future;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use super::{Background, Outcome};
use crate::{Error, Result};

/// Lends a value to a thread, for one call at a time.
pub struct Remote<T, E = Error> {
    /// `None` while it is lent, and after a call has failed.
    value: Option<T>,
    call: Option<Outcome<Result<T, E>>>,
    /// Whether [`Remote::poll_call`] has started the call.
    is_awaited: bool,
    thread: Background,
}

impl<T: Send + 'static, E: From<Error> + Send + 'static> Remote<T, E> {
    pub fn new(value: T) -> Self {
        Self { value: Some(value), call: None, is_awaited: false, thread: Background::default() }
    }

    /// Waits for the last call. Its error is returned once, and later calls then do nothing.
    pub fn poll_idle(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), E>> {
        if let Some(call) = &mut self.call {
            let outcome = ready!(Pin::new(call).poll(cx));
            self.call = None;
            self.value = Some(outcome.map_err(|error| Error::io("write", error))??);
        }
        Poll::Ready(Ok(()))
    }

    /// Makes a call after the last, and waits for it. It is repeated with the same call until it is ready.
    pub fn poll_call(
        &mut self,
        cx: &mut Context<'_>,
        call: impl FnOnce(&mut T) -> Result<(), E> + Send + 'static,
    ) -> Poll<Result<(), E>> {
        if !self.is_awaited {
            ready!(self.poll_idle(cx))?;
            self.start(call);
        }
        let outcome = self.poll_idle(cx);
        self.is_awaited = outcome.is_pending();
        outcome
    }

    /// `None` during a call, and after one has failed.
    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.value.as_mut()
    }

    /// Only for after [`Remote::poll_idle`] is ready.
    pub fn start(&mut self, call: impl FnOnce(&mut T) -> Result<(), E> + Send + 'static) {
        debug_assert!(self.call.is_none());
        if let Some(mut value) = self.value.take() {
            self.call = Some(self.thread.run(move || Ok(call(&mut value).map(|()| value))));
        }
    }
}
