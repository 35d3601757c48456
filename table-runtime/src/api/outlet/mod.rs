//! `INSERT INTO` a sink, a callback or a builder from Rust. It may borrow, so it stays outside the graph,
//! which leaves its rows in an [`Outbox`].

mod connected;
mod sinks;

use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};

pub use connected::{Connected, RowSink};
pub(crate) use sinks::Outcome;
pub use sinks::{IntoSink, callback};
use table_core::{Change, ChangeKind, Lend, SinkType, Value};

use crate::execution::Output;
use crate::execution::graph::OutletPort;
use crate::execution::{InputStatus, Inputs, Turn};
use crate::io::Staging;
use crate::io::sink::Flush;
use crate::io::source::{JobStart, Pulled, Scan};
use crate::{Result, Summary};

/// Takes the rows `R` of an `INSERT` into a table that is bound as `T`.
#[doc(hidden)]
pub trait Target<T: SinkType, R: Value> {
    fn poll_ready(&mut self, _port: Port, _cx: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn send(&mut self, port: Port, kind: ChangeKind, row: R::Ref<'_>) -> Result<()>;

    fn poll_flush(&mut self, port: Port, cx: &mut Context<'_>, occasion: Flush)
    -> Poll<Result<()>>;

    /// See [`Sink::declare`](crate::io::sink::Sink::declare).
    fn declare(&self, _table: &str, _start: &mut JobStart) {}

    /// See [`Sink::join`](crate::io::sink::Sink::join).
    fn join(&mut self, _staging: &Staging) {}

    /// After the last `INSERT` into the table has ended well.
    fn poll_close(&mut self, _port: Port, _cx: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }
}

/// What a [`Target`] is told of its table.
#[derive(Clone, Copy)]
pub struct Port {
    table: &'static str,
    scan: fn() -> Scan,
}

/// The sink of the table `T`, which all the `INSERT`s into that table share.
pub struct SharedSink<T, S> {
    shared: Arc<Mutex<Shared<S>>>,
    table: PhantomData<fn(T)>,
}

struct Shared<S> {
    sink: S,
    /// The last of them to end closes the sink.
    open_outlets: usize,
}

/// Turns the value of a binding into a sink.
pub fn bind_sink<T: SinkType, Via, I: IntoSink<T::Item, T::Form, Via>>(
    value: I,
) -> SharedSink<T, I::Target> {
    let shared = Shared { sink: value.into_target(), open_outlets: 0 };
    SharedSink { shared: Arc::new(shared.into()), table: PhantomData }
}

impl<T, S> SharedSink<T, S> {
    pub fn outlet<const N: usize>(&self) -> Outlet<N, T, S> {
        self.lock().open_outlets += 1;
        Outlet {
            sink: Self { shared: self.shared.clone(), table: PhantomData },
            state: State::Open,
            is_behind: false,
        }
    }

    fn lock(&self) -> MutexGuard<'_, Shared<S>> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Empties the outbox `N` into a sink.
pub struct Outlet<const N: usize, T, S> {
    sink: SharedSink<T, S>,
    state: State,
    /// Whether the sink has asked the job to wait.
    is_behind: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Open,
    Closing,
    /// Closed, left to other outlets, or failed.
    Done,
}

impl<const N: usize, T: SinkType, S> Outlet<N, T, S> {
    fn poll_send<G: OutletPort<N>>(
        &mut self,
        graph: &mut G,
        cx: &mut Context<'_>,
        occasion: Flush,
    ) -> Poll<Result<()>>
    where
        S: Target<T, G::Row>,
    {
        let port = Port { table: G::TABLE, scan: G::scan };
        let (Shared { sink, open_outlets }, outbox) = (&mut *self.sink.lock(), graph.outbox());
        while outbox.has_rows() {
            ready!(sink.poll_ready(port, cx))?;
            let Some(Change { kind, row }) = outbox.pop() else { break };
            sink.send(port, *kind, row.lend())?;
        }
        if self.state == State::Open {
            ready!(sink.poll_flush(port, cx, occasion))?;
        }
        if occasion == Flush::End && self.state == State::Open {
            *open_outlets -= 1;
            self.state = if *open_outlets == 0 { State::Closing } else { State::Done };
        }
        if self.state == State::Closing {
            ready!(sink.poll_close(port, cx))?;
            self.state = State::Done;
        }
        Poll::Ready(Ok(()))
    }
}

impl<const N: usize, G: OutletPort<N>, T: SinkType, S> Inputs<G> for Outlet<N, T, S>
where
    S: Target<T, G::Row>,
{
    const COUNT: usize = 0;

    fn status(&self, _: &G, _: usize) -> Option<InputStatus> {
        None
    }

    fn pump(
        &mut self,
        _: &mut G,
        _: &mut Turn,
        _: &mut Context<'_>,
        _: &mut impl Output<G::Output>,
    ) -> Option<Poll<Result<Pulled>>> {
        None
    }

    fn report(&self, _: &mut Summary) {}

    fn declare(&self, start: &mut JobStart) {
        self.sink.lock().sink.declare(G::TABLE, start);
    }

    fn join(&mut self, staging: &Staging) {
        self.sink.lock().sink.join(staging);
    }

    #[inline]
    fn poll_deliver(
        &mut self,
        graph: &mut G,
        cx: &mut Context<'_>,
        occasion: Flush,
    ) -> Poll<Result<()>> {
        let has_work = occasion != Flush::Busy || self.is_behind || graph.outbox().has_rows();
        if self.state == State::Done || !has_work {
            return Poll::Ready(Ok(()));
        }
        let sent = self.poll_send(graph, cx, occasion);
        self.is_behind = sent.is_pending();
        if let Poll::Ready(Err(_)) = sent {
            self.state = State::Done;
        }
        sent
    }
}
