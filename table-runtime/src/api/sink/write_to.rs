//! The output that gives a query's result to an async sink.

use std::marker::PhantomData;
use std::task::{Context, Poll, ready};

use table_core::persist::Persist;
use table_core::{AsChanges, AsRows, Change, ChangeKind, Lend, Ref, Value};

use super::asynchronous::BatchSink;
use super::batch::Key;
use super::writer::Writer;
use crate::Result;
use crate::api::plan::{AppendOnly, Plan};
use crate::execution::graph::Graph;
use crate::execution::{Output, OutputOf};
use crate::flow::Receiver;
use crate::io::sink::{Flush, Outbox, Sink};

/// What a sink can take of the result of the plan `P`. `Form` is inferred.
#[diagnostic::on_unimplemented(
    message = "a sink of `{Self}` cannot take the result of this query",
    note = "its `Item` must be a `Change` of the query's row, or the row itself if the query only adds rows",
    note = "name the rows after the SQL, as in `sql!(\"…\" => Total, …)`"
)]
#[doc(hidden)]
pub trait ResultItem<P: Plan, Form> {
    const IS_CHANGE: bool;

    fn new(kind: ChangeKind, row: P::Row) -> Self;
}

#[diagnostic::do_not_recommend]
impl<R, P: Plan<Row = R>> ResultItem<P, AsChanges> for Change<R> {
    const IS_CHANGE: bool = true;

    fn new(kind: ChangeKind, row: R) -> Self {
        Change::new(kind, row)
    }
}

#[diagnostic::do_not_recommend]
impl<R, P: Plan<Row = R> + AppendOnly> ResultItem<P, AsRows> for R {
    const IS_CHANGE: bool = false;

    fn new(_: ChangeKind, row: R) -> Self {
        row
    }
}

pub(crate) struct SinkOutput<P: Plan, S: BatchSink, Form> {
    outbox: Outbox<OutputOf<P>>,
    writer: Writer<S>,
    /// Whether the sink has asked the job to wait.
    is_behind: bool,
    form: PhantomData<fn(Form)>,
}

impl<P: Plan, S: BatchSink, Form> SinkOutput<P, S, Form> {
    pub fn new(sink: S) -> Self {
        let writer = Writer::new(sink, "", &[]);
        Self { outbox: Outbox::default(), writer, is_behind: false, form: PhantomData }
    }
}

impl<P: Plan, S: BatchSink, Form> Receiver<OutputOf<P>> for SinkOutput<P, S, Form> {
    #[inline]
    fn row(&mut self, kind: ChangeKind, row: Ref<'_, OutputOf<P>>) -> Result<()> {
        self.outbox.row(kind, row)
    }
}

impl<P: Plan, S: BatchSink<Item: ResultItem<P, Form>>, Form> Output<OutputOf<P>>
    for SinkOutput<P, S, Form>
{
    fn sink(&mut self) -> Option<&mut dyn Sink> {
        Some(&mut self.writer)
    }

    #[inline]
    fn has_outgoing(&self) -> bool {
        self.is_behind || self.outbox.has_rows()
    }

    fn poll_deliver(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if !self.has_outgoing() {
            return Poll::Ready(Ok(()));
        }
        let sent = self.poll_send(cx);
        self.is_behind = sent.is_pending();
        if let Poll::Ready(Err(_)) = sent {
            self.outbox = Outbox::default();
        }
        sent
    }
}

impl<P: Plan, S: BatchSink<Item: ResultItem<P, Form>>, Form> SinkOutput<P, S, Form> {
    fn poll_send(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        while self.outbox.has_rows() {
            ready!(self.writer.poll_ready(cx))?;
            let Some(Change { kind, row }) = self.outbox.pop()? else { break };
            let key = (P::Graph::SPEC.has_key && S::Item::IS_CHANGE).then(|| {
                let mut key = Key::new();
                P::Key::own(P::key(row.lend())).store(&mut key);
                key
            });
            let item = |kind| Ok(S::Item::new(kind, P::own_row(row.lend())?));
            self.writer.batch.push(*kind, key, item)?;
        }
        self.writer.poll_flush(cx, Flush::Busy)
    }
}
