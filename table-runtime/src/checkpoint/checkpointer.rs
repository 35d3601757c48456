//! Takes a running job through the commit protocol, which `docs/architecture.md` draws.
//!
//! ```text
//! Opening ─▶ Storing ─▶ Committing ─▶ Aborting
//!                                        ▼
//!    ┌───────────────────────────────▶ Waiting
//!    │                                   ▼ the sinks flush and prepare, and the state is copied
//! Committing ◀─ Storing ◀─ Acknowledging ┘
//! ```

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use futures_timer::Delay;

use super::manifest::{Contents, Format};
use super::store::Store;
use super::transactions::Transactions;
use super::{Checkpoints, JobParts, format_1};
use crate::flow::lock;
use crate::io::background::{Background, Outcome};
use crate::io::control::CheckpointStats;
use crate::io::sink::{Barrier, JobRun, Ledger};
use crate::{Error, Result, warn};

/// A timer is set for at most this long.
const LONGEST_INTERVAL: Duration = Duration::from_secs(365 * 24 * 3600);

pub(crate) struct Checkpointer {
    settings: Checkpoints,
    /// Only the thread uses the store, once it is open.
    store: Option<Arc<Mutex<Store>>>,
    thread: Background,
    stage: Stage,
    transactions: Transactions,
    /// `None` unless the job's result is a stream that is acknowledged.
    ledger: Option<Ledger>,
    /// The order of the inputs in the checkpoint that the job resumes from, if the job has all its state from there.
    schedule: Option<Vec<u8>>,
    /// The figures of the checkpoint under way. `None` while that of an earlier run is completed.
    under_way: Option<CheckpointStats>,
    /// The size of each part's state in the last checkpoint.
    sizes: Vec<usize>,
    pub last: Option<CheckpointStats>,
}

enum Stage {
    Opening(Outcome<Result<(Store, Option<Contents>)>>),
    /// The store writes a checkpoint and gives its size, or finishes what the last run has left half done.
    Storing(Outcome<Result<u64>>),
    Committing,
    /// The store notes that all is committed.
    Marking(Outcome<Result<()>>),
    Aborting,
    /// Without a timer, a checkpoint is due.
    Waiting(Option<Delay>),
    Acknowledging(Barrier, Box<Contents>),
    Failed,
}

/// What the checkpoints need of the job next.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Due {
    /// [`Checkpointer::poll_take`], at the next moment at which the job is settled.
    Checkpoint,
    /// [`Checkpointer::poll_complete`], at once.
    Commit,
}

fn poll_call<T>(call: &mut Outcome<Result<T>>, cx: &mut Context<'_>) -> Poll<Result<T>> {
    Pin::new(call)
        .poll(cx)
        .map(|outcome| outcome.map_err(|error| Error::io("take a checkpoint", error))?)
}

impl Checkpointer {
    pub fn new(settings: Checkpoints, ledger: Option<Ledger>) -> Self {
        let (mut thread, directory, disk) =
            (Background::default(), settings.directory.clone(), settings.disk.clone());
        // The first cut opens the ledger.
        ledger.iter().for_each(|ledger| _ = ledger.cut());
        Self {
            stage: Stage::Opening(thread.run(move || Ok(Store::open(directory, disk)))),
            settings,
            store: None,
            thread,
            transactions: Transactions::default(),
            ledger,
            schedule: None,
            under_way: None,
            sizes: Vec::new(),
            last: None,
        }
    }

    /// Locks the directory, and resumes from its newest checkpoint. Returns that one's schedule.
    pub fn poll_start(
        &mut self,
        job: &mut dyn JobParts,
        cx: &mut Context<'_>,
    ) -> Poll<Result<Option<Vec<u8>>>> {
        if let Stage::Opening(outcome) = &mut self.stage {
            let opened = ready!(poll_call(outcome, cx));
            self.stage = Stage::Failed;
            let (store, newest) = opened?;
            self.resume(job, store, newest)?;
        }
        self.poll_complete(job, cx).map_ok(|()| self.schedule.take())
    }

    fn resume(
        &mut self,
        job: &mut dyn JobParts,
        store: Store,
        newest: Option<Contents>,
    ) -> Result<()> {
        let restored =
            newest.map(|saved| self.restore(job, saved, store.is_committed())).transpose();
        let format =
            restored.map_err(|error| error.in_file(&store.newest_path()))?.unwrap_or_default();
        if job.have_ended() {
            warn(format_args!(
                "the job of {} has already finished; remove that directory to run it again",
                self.settings.directory.display()
            ));
        }

        let disk = self.settings.disk.clone();
        let run = JobRun::new(&store.job, disk.clone());
        job.sinks(&mut |_, sink| sink.join(Some(&run)));
        self.store = Some(Arc::new(Mutex::new(store)));
        self.stage = Stage::Storing(self.on_thread(move |store| {
            store.settle()?;
            format_1::commit_part_files(&format, &disk).map(|()| 0)
        }));
        Ok(())
    }

    fn restore(
        &mut self,
        job: &mut dyn JobParts,
        saved: Contents,
        is_committed: bool,
    ) -> Result<Format> {
        let recovery = &self.settings.recovery;
        self.schedule = job.restore(&saved, recovery)?.then_some(saved.schedule);
        self.transactions = Transactions::restore(saved.transactions, is_committed, job, recovery)?;
        Ok(saved.format)
    }

    fn on_thread<T: Send + 'static>(
        &mut self,
        call: impl FnOnce(&mut Store) -> Result<T> + Send + 'static,
    ) -> Outcome<Result<T>> {
        let store = self.store.clone().expect("the store is open");
        self.thread.run(move || Ok(call(&mut lock(&store))))
    }

    /// Waits until the job has something to do for its checkpoints.
    pub fn poll_due(&mut self, cx: &mut Context<'_>) -> Poll<Result<Due>> {
        ready!(self.poll_stored(cx))?;
        let Stage::Waiting(timer) = &mut self.stage else { return Poll::Ready(Ok(Due::Commit)) };
        ready!(timer.as_mut().map_or(Poll::Ready(()), |timer| Pin::new(timer).poll(cx)));
        *timer = None;
        Poll::Ready(Ok(Due::Checkpoint))
    }

    /// Has the sinks prepare, copies the state, and starts to store it. The last checkpoint is complete,
    /// and the sinks have flushed.
    pub fn poll_take(
        &mut self,
        job: &mut dyn JobParts,
        schedule: Vec<u8>,
        cx: &mut Context<'_>,
    ) -> Poll<Result<()>> {
        let transactions = ready!(self.transactions.poll_prepare(job, cx))?;
        let (started, watermark_reset) = (Instant::now(), self.settings.recovery.watermark_reset);
        let contents =
            Contents { transactions, schedule, watermark_reset, ..job.snapshot(&mut self.sizes)? };
        self.under_way = Some(CheckpointStats::copied_since(started));
        self.stage = match self.ledger.as_ref().and_then(Ledger::cut) {
            Some(barrier) => Stage::Acknowledging(barrier, contents.into()),
            None => Stage::Storing(self.on_thread(move |store| store.write(contents))),
        };
        Poll::Ready(Ok(()))
    }

    /// Waits for the steps during which the job goes on reading.
    fn poll_stored(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if let Stage::Acknowledging(barrier, contents) = &mut self.stage {
            let (acknowledged, contents) = (ready!(barrier.poll(cx)), std::mem::take(contents));
            self.stage = Stage::Failed;
            acknowledged?;
            self.stage = Stage::Storing(self.on_thread(move |store| store.write(*contents)));
        }
        if let Stage::Storing(outcome) = &mut self.stage {
            let size = ready!(poll_call(outcome, cx));
            self.stage = Stage::Failed;
            let size = size?;
            self.under_way.iter_mut().for_each(|stats| stats.bytes = size);
            self.stage = Stage::Committing;
        }
        Poll::Ready(Ok(()))
    }

    /// Waits until the checkpoint under way, if there is one, is stored and committed.
    pub fn poll_complete(
        &mut self,
        job: &mut dyn JobParts,
        cx: &mut Context<'_>,
    ) -> Poll<Result<()>> {
        ready!(self.poll_stored(cx))?;
        self.poll_commit(job, cx).map_err(|error| {
            self.stage = Stage::Failed;
            error
        })
    }

    fn poll_commit(&mut self, job: &mut dyn JobParts, cx: &mut Context<'_>) -> Poll<Result<()>> {
        loop {
            self.stage = match &mut self.stage {
                Stage::Committing => match ready!(self.transactions.poll_commit(job, cx))? {
                    true => Stage::Marking(self.on_thread(|store| store.mark_committed())),
                    false => self.after_commit(job),
                },
                Stage::Marking(outcome) => {
                    ready!(poll_call(outcome, cx))?;
                    self.after_commit(job)
                }
                Stage::Aborting => {
                    // The sinks of a statement that has finished may be at work for a later one.
                    if !job.have_ended() {
                        ready!(self.transactions.poll_abort(job, cx))?;
                    }
                    let wait = self.settings.interval.min(LONGEST_INTERVAL);
                    Stage::Waiting((!job.want_early_checkpoint()).then(|| Delay::new(wait)))
                }
                _ => return Poll::Ready(Ok(())),
            };
        }
    }

    fn after_commit(&mut self, job: &mut dyn JobParts) -> Stage {
        let Some(stats) = self.under_way.take() else { return Stage::Aborting };
        job.commit();
        self.last = Some(stats.completed());
        // However large the state, the job gets as much time as its checkpoints take from it.
        let period = self.settings.interval.max(stats.pause * 2).min(LONGEST_INTERVAL);
        Stage::Waiting(Some(Delay::new(period.saturating_sub(stats.age()))))
    }

    /// For a job that has failed. A checkpoint that is being written still counts, and its sinks try to
    /// commit it. The next run commits it again, since a sink that has failed cannot say whether it has.
    pub fn poll_abandon(&mut self, job: &mut dyn JobParts, cx: &mut Context<'_>) -> Poll<()> {
        if self.under_way.is_some() && matches!(self.stage, Stage::Storing(_) | Stage::Committing) {
            let _ = ready!(self.poll_stored(cx));
            if matches!(self.stage, Stage::Committing)
                && ready!(self.transactions.poll_commit(job, cx)).is_ok()
            {
                self.after_commit(job);
            }
        }
        self.stage = Stage::Failed;
        Poll::Ready(())
    }
}
