//! Joins an `INSERT` to its sink from Rust. The sink may borrow, so it stays outside the graph, which
//! leaves the rows in an [`Outbox`](crate::io::sink::Outbox).

use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};

use table_core::{Change, SinkType, Value};

use super::{IntoSink, Target};
use crate::Result;
use crate::execution::Endpoints;
use crate::execution::graph::OutletPort;
use crate::io::sink::{Flush, Outbox, SinkVisitor};
use crate::io::source::Scan;

/// The sink of the table `T`, which all the `INSERT`s into that table share.
pub struct SharedSink<T, S> {
    shared: Arc<Mutex<Shared<S>>>,
    table: PhantomData<fn(T)>,
}

struct Shared<S> {
    sink: S,
    /// The last of them to end closes the sink.
    open_outlets: usize,
    has_failed: bool,
}

/// Turns the value of a binding into a sink.
pub fn bind_sink<T: SinkType, Via, I: IntoSink<T::Item, T::Form, Via>>(
    value: I,
    scan: Scan,
) -> SharedSink<T, I::Target> {
    let shared = Shared { sink: value.into_target(scan), open_outlets: 0, has_failed: false };
    SharedSink { shared: Arc::new(shared.into()), table: PhantomData }
}

impl<T, S> SharedSink<T, S> {
    pub fn outlet<const N: usize>(&self) -> Outlet<N, T, S> {
        self.lock().open_outlets += 1;
        let sink = Self { shared: self.shared.clone(), table: PhantomData };
        Outlet { sink, is_open: true, is_behind: false }
    }

    fn lock(&self) -> MutexGuard<'_, Shared<S>> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Empties the outbox `N` into a sink.
pub struct Outlet<const N: usize, T, S> {
    sink: SharedSink<T, S>,
    is_open: bool,
    /// Whether the sink has asked the job to wait.
    is_behind: bool,
}

fn poll_send<T: SinkType, R: Value>(
    outbox: &mut Outbox<R>,
    sink: &mut impl Target<T, R>,
    cx: &mut Context<'_>,
) -> Poll<Result<()>> {
    while outbox.has_rows() {
        ready!(sink.poll_ready(cx))?;
        let Some(Change { kind, row }) = outbox.pop()? else { break };
        sink.send(*kind, row.lend())?;
    }
    sink.poll_flush(cx, Flush::Busy)
}

impl<const N: usize, G: OutletPort<N>, T: SinkType, S> Endpoints<G> for Outlet<N, T, S>
where
    S: Target<T, G::Row>,
{
    const COUNT: usize = 0;

    fn sinks(&mut self, visit: &mut SinkVisitor<'_>) {
        visit(G::TABLE, &mut self.sink.lock().sink);
    }

    #[inline]
    fn poll_deliver(&mut self, graph: &mut G, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if !self.is_behind && !graph.outbox().has_rows() {
            return Poll::Ready(Ok(()));
        }
        let Shared { sink, has_failed, .. } = &mut *self.sink.lock();
        if *has_failed {
            return Poll::Ready(Ok(()));
        }
        let sent = poll_send(graph.outbox(), sink, cx);
        (self.is_behind, *has_failed) = (sent.is_pending(), matches!(sent, Poll::Ready(Err(_))));
        sent
    }

    fn poll_close(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let Shared { sink, open_outlets, .. } = &mut *self.sink.lock();
        if self.is_open && *open_outlets == 1 {
            ready!(sink.poll_close(cx))?;
        }
        *open_outlets -= usize::from(std::mem::take(&mut self.is_open));
        Poll::Ready(Ok(()))
    }
}
