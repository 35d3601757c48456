//! Takes a running job through the commit protocol, which `docs/architecture.md` draws.
//!
//! ```text
//! Opening ─▶ Settling ─▶ Committing ─▶ Aborting
//!                                         ▼
//!    ┌────────────────────────────────▶ Waiting
//!    │                                    ▼ the sinks flush and prepare, and the state is copied
//! Committing ◀─ Writing ◀─ Acknowledging ◀┘
//! ```

use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use futures_timer::Delay;

use super::manifest::{Contents, Stored};
use super::store::Store;
use super::transactions::Transactions;
use super::{Checkpoints, JobParts, format_1};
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
    /// That of the checkpoint that the job resumes from, if the job has all its state from there.
    schedule: Option<Vec<u8>>,
    /// When the checkpoint under way was begun, and for how long the job stood still.
    timing: (Instant, Duration),
    /// Those of the parts in the last checkpoint.
    sizes: Vec<usize>,
    pub last: Option<CheckpointStats>,
}

enum Stage {
    Opening(Outcome<Result<(Store, Option<Stored>)>>),
    /// The store finishes what the last run may have left half done.
    Settling(Outcome<Result<()>>),
    /// With the size of the checkpoint, unless an earlier run has written it.
    Committing(Option<u64>),
    /// The store notes that all is committed.
    Marking(Outcome<Result<()>>, Option<u64>),
    Aborting,
    /// Without a timer, a checkpoint is due.
    Waiting(Option<Delay>),
    Acknowledging(Barrier, Box<Contents<Vec<u8>>>),
    Writing(Outcome<Result<u64>>),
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
            timing: (Instant::now(), Duration::ZERO),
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
        newest: Option<Stored>,
    ) -> Result<()> {
        let recovery = &self.settings.recovery;
        let mut restore = |stored: &Stored| {
            let saved = stored.contents()?;
            self.schedule = job.restore(&saved, recovery)?.then_some(saved.schedule);
            self.transactions =
                Transactions::restore(saved.transactions, store.is_committed(), job, recovery)?;
            Ok(())
        };
        let restored: Result<()> = newest.as_ref().map_or(Ok(()), &mut restore);
        restored.map_err(|error| error.in_file(&store.newest_path()))?;
        self.warn_at_start(job);

        let (run, disk) =
            (JobRun::new(&store.job, self.settings.disk.clone()), self.settings.disk.clone());
        job.sinks(&mut |_, sink| sink.join(Some(&run)));
        self.store = Some(Arc::new(Mutex::new(store)));
        self.stage = Stage::Settling(self.on_thread(move |store| {
            store.settle()?;
            newest.map_or(Ok(()), |stored| format_1::commit_part_files(&stored.manifest, &disk))
        }));
        Ok(())
    }

    fn warn_at_start(&self, job: &mut dyn JobParts) {
        if job.have_ended() {
            warn(format_args!(
                "the job of {} has already finished; remove that directory to run it again",
                self.settings.directory.display()
            ));
        }
    }

    fn on_thread<T: Send + 'static>(
        &mut self,
        call: impl FnOnce(&mut Store) -> Result<T> + Send + 'static,
    ) -> Outcome<Result<T>> {
        let store = self.store.clone().expect("the store is open");
        self.thread.run(move || Ok(call(&mut store.lock().unwrap_or_else(PoisonError::into_inner))))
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
        self.timing = (started, started.elapsed());
        self.stage = match self.ledger.as_ref().and_then(Ledger::cut) {
            Some(barrier) => Stage::Acknowledging(barrier, contents.into()),
            None => Stage::Writing(self.on_thread(move |store| store.write(&contents))),
        };
        Poll::Ready(Ok(()))
    }

    /// Waits for the steps during which the job goes on reading.
    fn poll_stored(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if let Stage::Acknowledging(barrier, contents) = &mut self.stage {
            let (acknowledged, contents) = (ready!(barrier.poll(cx)), std::mem::take(contents));
            self.stage = Stage::Failed;
            acknowledged?;
            self.stage = Stage::Writing(self.on_thread(move |store| store.write(&contents)));
        }
        if let Stage::Writing(outcome) = &mut self.stage {
            let size = ready!(poll_call(outcome, cx));
            self.stage = Stage::Failed;
            self.stage = Stage::Committing(Some(size?));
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
                Stage::Settling(outcome) => {
                    ready!(poll_call(outcome, cx))?;
                    Stage::Committing(None)
                }
                &mut Stage::Committing(size) => {
                    match ready!(self.transactions.poll_commit(job, cx))? {
                        true => {
                            Stage::Marking(self.on_thread(|store| store.mark_committed()), size)
                        }
                        false => self.after_commit(job, size),
                    }
                }
                Stage::Marking(outcome, size) => {
                    let size = *size;
                    ready!(poll_call(outcome, cx))?;
                    self.after_commit(job, size)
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

    fn after_commit(&mut self, job: &mut dyn JobParts, size: Option<u64>) -> Stage {
        let (Some(size), (started, pause)) = (size, self.timing) else { return Stage::Aborting };
        job.commit();
        self.last = Some(CheckpointStats::new(started, size, pause));
        // However large the state, the job gets as much time as its checkpoints take from it.
        let period = self.settings.interval.max(pause * 2).min(LONGEST_INTERVAL);
        Stage::Waiting(Some(Delay::new(period.saturating_sub(started.elapsed()))))
    }

    /// For a job that has failed. A checkpoint that is being written still counts, and its sinks try to
    /// commit it. The next run commits it again, since a sink that has failed cannot say whether it has.
    pub fn poll_abandon(&mut self, job: &mut dyn JobParts, cx: &mut Context<'_>) -> Poll<()> {
        if matches!(self.stage, Stage::Writing(_)) {
            let _ = ready!(self.poll_stored(cx));
        }
        if let Stage::Committing(size @ Some(_)) = self.stage
            && ready!(self.transactions.poll_commit(job, cx)).is_ok()
        {
            self.after_commit(job, size);
        }
        self.stage = Stage::Failed;
        Poll::Ready(())
    }
}
