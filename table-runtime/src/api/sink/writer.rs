//! Runs a user's async sink: one call at a time, while the next batch is gathered.

use std::io::Write;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use table_core::{ChangeKind, SinkType, Value};

use super::asynchronous::{BatchSink, Call, IntoBatchSink};
use super::batch::{Batch, Key};
use super::{IntoSink, Target, failed};
use crate::Result;
use crate::api::shape::{Always, Shape};
use crate::flow::BoxError;
use crate::io::sink::{Flush, Guarantee, JobRun, Sink};
use crate::io::source::Scan;

/// The call owns the sink while it runs, since a future cannot borrow from the struct that holds it.
type Running<S> = Pin<Box<dyn Future<Output = Outcome<S>> + Send>>;

/// The sink, and what it has prepared.
type Outcome<S> = Result<(S, Option<Vec<u8>>), BoxError>;

enum State<S> {
    Idle(S),
    Calling(Running<S>),
    /// The call has ended while the job waited for something else.
    Returned(Outcome<S>),
    Failed,
}

pub struct Writer<S: BatchSink> {
    state: State<S>,
    pub(super) batch: Batch<S::Item>,
    table: &'static str,
    /// The columns of the key of an `INSERT`'s table.
    key: &'static [usize],
    run: JobRun,
    has_checkpoints: bool,
    /// Whether the sink has had a batch since it last flushed or prepared.
    is_dirty: bool,
    prepared: Option<Vec<u8>>,
    /// Whether a checkpoint has taken what was prepared, and has still to commit it.
    awaits_commit: bool,
    /// Whether the call under way is the one that [`Writer::poll_call`] waits for.
    is_awaited: bool,
}

impl<S: BatchSink> Writer<S> {
    pub(super) fn new(sink: S, table: &'static str, key: &'static [usize]) -> Self {
        Self {
            state: State::Idle(sink),
            batch: Batch::new(),
            table,
            key,
            run: JobRun::only(),
            has_checkpoints: false,
            is_dirty: false,
            prepared: None,
            awaits_commit: false,
            is_awaited: false,
        }
    }

    /// Waits for the call under way. After its error, which ends the job, no other is made.
    fn poll_idle(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if let State::Calling(call) = &mut self.state {
            self.state = State::Returned(ready!(call.as_mut().poll(cx)));
        }
        match std::mem::replace(&mut self.state, State::Failed) {
            State::Returned(outcome) => {
                let (sink, prepared) = outcome.map_err(|cause| failed(self.table, cause))?;
                (self.state, self.prepared) = (State::Idle(sink), prepared);
            }
            other => self.state = other,
        }
        Poll::Ready(Ok(()))
    }

    /// Only for after [`Writer::poll_idle`] is ready.
    fn start(&mut self, call: Call<S::Item>) {
        if let State::Idle(mut sink) = std::mem::replace(&mut self.state, State::Failed) {
            let call = async move { sink.call(call).await.map(|prepared| (sink, prepared)) };
            self.state = State::Calling(Box::pin(call));
        }
    }

    /// Makes one call, and waits for it.
    fn poll_call(&mut self, cx: &mut Context<'_>, call: Call<S::Item>) -> Poll<Result<()>> {
        if !self.is_awaited {
            ready!(self.poll_idle(cx))?;
            self.start(call);
        }
        let outcome = self.poll_idle(cx);
        self.is_awaited = outcome.is_pending();
        outcome
    }

    /// Makes the calls that are due, and waits for them. `writes` and `stores` say whether the batch
    /// is due, and the flush or the preparation.
    fn poll_work(&mut self, cx: &mut Context<'_>, writes: bool, stores: bool) -> Poll<Result<()>> {
        let commits_itself = S::IS_TWO_PHASE && !self.has_checkpoints;
        loop {
            ready!(self.poll_idle(cx))?;
            let writes = writes && !self.batch.is_empty() && !self.awaits_commit;
            let call = match self.prepared.take_if(|_| commits_itself) {
                Some(prepared) => Call::Commit(prepared),
                None if self.is_dirty && (commits_itself || (stores && !writes)) => {
                    let run = &self.run;
                    Call::Store(format!("{}{}-{}", self.job(), run.started(), run.next_number()))
                }
                None if writes => Call::Write(self.batch.take()),
                None => return Poll::Ready(Ok(())),
            };
            self.is_dirty = matches!(call, Call::Write(_));
            self.start(call);
        }
    }

    /// No checkpoint would commit the rows that are left, so they are dropped.
    fn poll_give_up(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let outcome = ready!(self.poll_idle(cx));
        self.state = State::Failed;
        if std::mem::take(&mut self.awaits_commit) {
            // Rows may be waiting for room.
            cx.waker().wake_by_ref();
        }
        Poll::Ready(outcome)
    }

    fn job(&self) -> String {
        format!("typed-table-{}-", self.run.job())
    }

    /// Waits while the batch is too long. The end of a checkpoint wakes a job that waits for its commit.
    fn poll_room(
        &mut self,
        cx: &mut Context<'_>,
        is_too_long: fn(&Batch<S::Item>) -> bool,
    ) -> Poll<Result<()>> {
        let _ = self.poll_work(cx, is_too_long(&self.batch) || self.batch.is_old(), false)?;
        if is_too_long(&self.batch) { Poll::Pending } else { Poll::Ready(Ok(())) }
    }

    pub(super) fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if !self.batch.is_overfull() {
            return Poll::Ready(Ok(()));
        }
        self.poll_room(cx, Batch::is_overfull)
    }

    fn key_of<R: Value>(&self, row: R::Ref<'_>) -> Key {
        let (mut values, mut key) = (Vec::new(), Key::new());
        R::own(row).into_data(&mut values);
        // Writing to a `Vec` cannot fail.
        self.key.iter().for_each(|&column| _ = write!(key, "{:?}", values[column]));
        key
    }
}

impl<S: BatchSink> Sink for Writer<S> {
    fn guarantee(&self) -> Guarantee {
        match S::IS_TWO_PHASE {
            true => Guarantee::ExactlyOnce { protocol: "TwoPhaseSink" },
            false => Guarantee::AtLeastOnce,
        }
    }

    fn join(&mut self, run: Option<&JobRun>) {
        (self.run, self.has_checkpoints) =
            (run.cloned().unwrap_or_else(JobRun::only), run.is_some());
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>> {
        let stores = match occasion {
            Flush::Busy => return self.poll_room(cx, Batch::is_full),
            Flush::Failure if S::IS_TWO_PHASE && self.has_checkpoints => {
                return self.poll_give_up(cx);
            }
            Flush::Failure => return self.poll_work(cx, true, true),
            Flush::Idle => !self.has_checkpoints,
            Flush::Checkpoint | Flush::End => true,
        };
        self.batch.end_update();
        self.poll_work(cx, true, stores)
    }

    fn drive(&mut self, cx: &mut Context<'_>) {
        if let State::Calling(call) = &mut self.state
            && let Poll::Ready(outcome) = call.as_mut().poll(cx)
        {
            self.state = State::Returned(outcome);
            cx.waker().wake_by_ref();
        }
    }

    /// The flush has prepared it, side by side with the other sinks.
    fn poll_prepare(&mut self, _: &mut Context<'_>) -> Poll<Result<Option<Vec<u8>>>> {
        self.awaits_commit |= self.prepared.is_some();
        Poll::Ready(Ok(self.prepared.take()))
    }

    fn poll_commit(&mut self, cx: &mut Context<'_>, prepared: &[u8]) -> Poll<Result<()>> {
        ready!(self.poll_call(cx, Call::Commit(prepared.to_vec())))?;
        self.awaits_commit = false;
        Poll::Ready(Ok(()))
    }

    fn poll_abort(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.poll_call(cx, Call::Abort(self.job()))
    }
}

pub struct ViaWriter<Via>(Via);

#[diagnostic::do_not_recommend]
impl<Form, Via, S: IntoBatchSink<Via>> IntoSink<S::Item, Form, ViaWriter<Via>> for S {
    type Target = Writer<S::Sink>;

    fn into_target(self, scan: Scan) -> Self::Target {
        Writer::new(self.into_batch_sink(), scan.table, scan.primary_key)
    }
}

impl<T: SinkType, R: Value, S: BatchSink<Item = T::Item>> Target<T, R> for Writer<S>
where
    Always<T::Table>: Shape<R, Row = T::Row>,
{
    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        Self::poll_ready(self, cx)
    }

    fn send(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        let key = (T::TAKES_CHANGES && !self.key.is_empty()).then(|| self.key_of::<R>(row));
        self.batch.push(kind, key, |kind| Ok(T::item(kind, Always::<T::Table>::own(row)?)))
    }
}
