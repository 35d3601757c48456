//! The output that gives a query's result to an async sink.

use std::marker::PhantomData;
use std::task::{Context, Poll};

use table_core::persist::Persist;
use table_core::{AsChanges, AsRows, Change, ChangeKind, Ref, Value};

use super::asynchronous::BatchSink;
use super::batch::Key;
use super::writer::Writer;
use crate::Result;
use crate::api::plan::{AppendOnly, Plan};
use crate::execution::graph::Graph;
use crate::execution::{Output, OutputOf};
use crate::flow::Receiver;
use crate::io::sink::{Outbox, Sink};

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

pub(crate) struct SinkOutput<P: Plan, S: BatchSink<Via>, Via, Form> {
    outbox: Outbox<OutputOf<P>>,
    writer: Writer<S, Via>,
    form: PhantomData<fn(Form)>,
}

impl<P: Plan, S: BatchSink<Via>, Via: 'static, Form> SinkOutput<P, S, Via, Form> {
    pub fn new(sink: S) -> Self {
        Self { outbox: Outbox::default(), writer: Writer::new(sink, "", &[]), form: PhantomData }
    }
}

impl<P: Plan, S: BatchSink<Via>, Via, Form> Receiver<OutputOf<P>> for SinkOutput<P, S, Via, Form> {
    #[inline]
    fn row(&mut self, kind: ChangeKind, row: Ref<'_, OutputOf<P>>) -> Result<()> {
        self.outbox.row(kind, row)
    }
}

impl<P: Plan, S, Via: 'static, Form> Output<OutputOf<P>> for SinkOutput<P, S, Via, Form>
where
    S: BatchSink<Via, Item: ResultItem<P, Form>>,
{
    fn sink(&mut self) -> Option<&mut dyn Sink> {
        Some(&mut self.writer)
    }

    #[inline]
    fn has_outgoing(&self) -> bool {
        self.outbox.is_due()
    }

    fn poll_deliver(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if !self.outbox.is_due() {
            return Poll::Ready(Ok(()));
        }
        self.outbox.poll_deliver(&mut self.writer, cx, |writer, kind, row| {
            let key = (P::Graph::SPEC.has_key && S::Item::IS_CHANGE).then(|| {
                let mut key = Key::new();
                P::Key::own(P::key(row)).store(&mut key);
                key
            });
            writer.batch.push(kind, key, |kind| Ok(S::Item::new(kind, P::own_row(row)?)))
        })
    }
}
