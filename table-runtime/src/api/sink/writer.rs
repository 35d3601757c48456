//! Runs a user's async sink: one call at a time, while the next batch is gathered.

use std::io::Write;
use std::marker::PhantomData;
use std::task::{Context, Poll, ready};

use table_core::{ChangeKind, SinkType, Value};

use super::asynchronous::{BatchSink, Call};
use super::batch::{Batch, GREATEST_LENGTH, Key, USUAL_LENGTH};
use super::{IntoSink, Target, failed};
use crate::Result;
use crate::api::shape::{Always, Shape};
use crate::io::background::Remote;
use crate::io::sink::{Flush, Guarantee, JobRun, Sink};
use crate::io::source::Scan;

pub struct Writer<S: BatchSink<Via>, Via> {
    remote: Remote<Lent<S>>,
    pub(super) batch: Batch<S::Item>,
    /// The columns of the key of an `INSERT`'s table.
    key: &'static [usize],
    run: JobRun,
    has_checkpoints: bool,
    /// Whether the sink has had a batch since it last flushed or prepared.
    is_dirty: bool,
    /// Whether a checkpoint has taken what was prepared, and has still to commit it.
    awaits_commit: bool,
    via: PhantomData<fn(Via)>,
}

/// What each call owns while it runs.
struct Lent<S> {
    sink: S,
    table: &'static str,
    /// What the last call has prepared, until it is taken.
    prepared: Option<Vec<u8>>,
}

/// Which calls a sink has to get now.
#[derive(Clone, Copy, PartialEq)]
enum Due {
    Nothing,
    Write,
    /// The write, and then the flush or the preparation.
    Store,
}

impl<S: BatchSink<Via>, Via: 'static> Writer<S, Via> {
    pub(super) fn new(sink: S, table: &'static str, key: &'static [usize]) -> Self {
        Self {
            remote: Remote::new(Lent { sink, table, prepared: None }),
            batch: Batch::new(),
            key,
            run: JobRun::only(),
            has_checkpoints: false,
            is_dirty: false,
            awaits_commit: false,
            via: PhantomData,
        }
    }

    fn start(remote: &mut Remote<Lent<S>>, call: Call<S::Item>) {
        remote.start_async(async |mut lent| {
            lent.prepared =
                lent.sink.call(call).await.map_err(|cause| failed(lent.table, cause))?;
            Ok(lent)
        });
    }

    fn take_prepared(&mut self) -> Option<Vec<u8>> {
        self.remote.get_mut()?.prepared.take()
    }

    /// Makes the calls that are due, and waits for them.
    fn poll_work(&mut self, cx: &mut Context<'_>, due: Due) -> Poll<Result<()>> {
        let commits_itself = S::IS_TWO_PHASE && !self.has_checkpoints;
        loop {
            ready!(self.remote.poll_idle(cx))?;
            let writes = due != Due::Nothing && self.batch.len() > 0 && !self.awaits_commit;
            let call = if commits_itself && let Some(prepared) = self.take_prepared() {
                Call::Commit(prepared)
            } else if self.is_dirty && (commits_itself || (due == Due::Store && !writes)) {
                Call::Store(transaction_name(&self.run))
            } else if writes {
                Call::Write(self.batch.take())
            } else {
                return Poll::Ready(Ok(()));
            };
            self.is_dirty = matches!(call, Call::Write(_));
            Self::start(&mut self.remote, call);
        }
    }

    /// No checkpoint would commit the rows that are left, so they are dropped.
    fn poll_give_up(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let outcome = ready!(self.remote.poll_idle(cx));
        self.remote.take();
        if std::mem::take(&mut self.awaits_commit) {
            // Rows may be waiting for room.
            cx.waker().wake_by_ref();
        }
        Poll::Ready(outcome)
    }

    /// Waits until the batch is below this length. The end of a checkpoint wakes a job that waits for
    /// its commit.
    fn poll_below(&mut self, cx: &mut Context<'_>, length: usize) -> Poll<Result<()>> {
        let is_due = self.batch.len() >= length || self.batch.is_old();
        let _ = self.poll_work(cx, if is_due { Due::Write } else { Due::Nothing })?;
        if self.batch.len() >= length { Poll::Pending } else { Poll::Ready(Ok(())) }
    }
}

fn job_name(run: &JobRun) -> String {
    format!("typed-table-{}-", run.job())
}

fn transaction_name(run: &JobRun) -> String {
    format!("{}{}-{}", job_name(run), run.started(), run.next_number())
}

impl<S: BatchSink<Via>, Via: 'static> Sink for Writer<S, Via> {
    fn guarantee(&self) -> Guarantee {
        match S::IS_TWO_PHASE {
            true => Guarantee::ExactlyOnce { protocol: "TwoPhaseSink" },
            false => Guarantee::AtLeastOnce,
        }
    }

    fn join(&mut self, run: Option<&JobRun>) {
        self.run = run.cloned().unwrap_or_else(JobRun::only);
        self.has_checkpoints = run.is_some();
    }

    fn poll_room(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if self.batch.len() < GREATEST_LENGTH {
            return Poll::Ready(Ok(()));
        }
        self.poll_below(cx, GREATEST_LENGTH)
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>> {
        if occasion.ends_update() {
            self.batch.end_update();
        }
        match occasion {
            Flush::Busy => self.poll_below(cx, USUAL_LENGTH),
            Flush::Idle if self.has_checkpoints => self.poll_work(cx, Due::Write),
            Flush::Failure if S::IS_TWO_PHASE && self.has_checkpoints => self.poll_give_up(cx),
            _ => self.poll_work(cx, Due::Store),
        }
    }

    fn drive(&mut self, cx: &mut Context<'_>) {
        self.remote.drive(cx);
    }

    /// The flush has prepared it, side by side with the other sinks.
    fn poll_prepare(&mut self, _: &mut Context<'_>) -> Poll<Result<Option<Vec<u8>>>> {
        let prepared = self.take_prepared();
        self.awaits_commit |= prepared.is_some();
        Poll::Ready(Ok(prepared))
    }

    fn poll_commit(&mut self, cx: &mut Context<'_>, prepared: &[u8]) -> Poll<Result<()>> {
        let commit = |remote: &mut _| Self::start(remote, Call::Commit(prepared.to_vec()));
        self.remote.poll_once(cx, commit).map_ok(|()| self.awaits_commit = false)
    }

    fn poll_abort(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.remote.poll_once(cx, |remote| Self::start(remote, Call::Abort(job_name(&self.run))))
    }
}

pub struct ViaWriter<Via>(Via);

#[diagnostic::do_not_recommend]
impl<Form, Via: 'static, S: BatchSink<Via>> IntoSink<S::Item, Form, ViaWriter<Via>> for S {
    type Target = Writer<S, Via>;

    fn into_target(self, scan: Scan) -> Self::Target {
        Writer::new(self, scan.table, scan.primary_key)
    }
}

impl<T: SinkType, R: Value, S, Via: 'static> Target<T, R> for Writer<S, Via>
where
    S: BatchSink<Via, Item = T::Item>,
    Always<T::Table>: Shape<R, Row = T::Row>,
{
    fn send(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        let key = (T::TAKES_CHANGES && !self.key.is_empty()).then(|| key_of::<R>(row, self.key));
        self.batch.push(kind, key, |kind| Ok(T::item(kind, Always::<T::Table>::own(row)?)))
    }
}

fn key_of<R: Value>(row: R::Ref<'_>, columns: &[usize]) -> Key {
    let (mut values, mut key) = (Vec::new(), Key::new());
    R::own(row).into_data(&mut values);
    // Writing to a `Vec` cannot fail.
    columns.iter().for_each(|&column| _ = write!(key, "{:?}", values[column]));
    key
}
