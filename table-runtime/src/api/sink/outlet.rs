//! Joins an `INSERT` to its sink from Rust. The sink may borrow, so it stays outside the graph, which
//! leaves the rows in an [`Outbox`](crate::io::sink::Outbox).

use std::marker::PhantomData;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};

use table_core::SinkType;

use super::Target;
use crate::Result;
use crate::execution::Endpoints;
use crate::execution::graph::OutletPort;
use crate::flow::lock;
use crate::io::sink::SinkVisitor;

/// The sink of the table `T`, which all the `INSERT`s into that table share.
pub struct SharedSink<T, S>(Arc<Mutex<Shared<S>>>, PhantomData<fn(T)>);

struct Shared<S> {
    sink: S,
    /// The last outlet to end closes the sink.
    open_outlets: usize,
    /// After an error in delivering the rows of one outbox, it gets those of no other.
    has_failed: bool,
}

impl<T, S> SharedSink<T, S> {
    pub(super) fn new(sink: S) -> Self {
        Self(Arc::new(Shared { sink, open_outlets: 0, has_failed: false }.into()), PhantomData)
    }

    pub fn outlet<const N: usize>(&self) -> Outlet<N, T, S> {
        lock(&self.0).open_outlets += 1;
        Outlet { shared: self.0.clone(), is_open: true, table: PhantomData }
    }
}

/// Empties the outbox `N` into a sink.
pub struct Outlet<const N: usize, T, S> {
    shared: Arc<Mutex<Shared<S>>>,
    is_open: bool,
    table: PhantomData<fn(T)>,
}

impl<const N: usize, G: OutletPort<N>, T: SinkType, S> Endpoints<G> for Outlet<N, T, S>
where
    S: Target<T, G::Row>,
{
    const COUNT: usize = 0;

    fn sinks(&mut self, visit: &mut SinkVisitor<'_>) {
        visit(G::TABLE, &mut lock(&self.shared).sink);
    }

    #[inline]
    fn poll_deliver(&mut self, graph: &mut G, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if !graph.outbox().is_due() {
            return Poll::Ready(Ok(()));
        }
        let Shared { sink, has_failed, .. } = &mut *lock(&self.shared);
        if *has_failed {
            return Poll::Ready(Ok(()));
        }
        let sent = graph.outbox().poll_deliver(sink, cx, S::send);
        *has_failed = matches!(sent, Poll::Ready(Err(_)));
        sent
    }

    fn poll_close(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let Shared { sink, open_outlets, .. } = &mut *lock(&self.shared);
        if self.is_open && *open_outlets == 1 {
            ready!(sink.poll_close(cx))?;
        }
        *open_outlets -= usize::from(std::mem::take(&mut self.is_open));
        Poll::Ready(Ok(()))
    }
}
