//! Takes a running job's checkpoints: when each is due, and what the thread is doing for it.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use futures_timer::Delay;

use super::format::{self, Contents};
use super::store::Store;
use super::{Checkpoints, Parts, Staging};
use crate::io::background::{Background, Outcome};
use crate::io::control::CheckpointStats;
use crate::{Error, Result, warn};

/// A timer is set for at most this long.
const LONGEST_INTERVAL: Duration = Duration::from_secs(365 * 24 * 3600);

pub(crate) struct Keeper {
    settings: Checkpoints,
    thread: Background,
    stage: Stage,
    staging: Option<Staging>,
    /// Those of the parts in the last checkpoint.
    pub sizes: Vec<usize>,
    pub last: Option<CheckpointStats>,
}

enum Stage {
    Opening(Outcome<Result<(Store, Option<Vec<u8>>)>>),
    Recovering(Outcome<Result<Store>>, Option<Vec<u8>>),
    /// Without a timer, a checkpoint is due.
    Waiting(Store, Option<Delay>),
    Writing {
        outcome: Outcome<Result<(Store, u64)>>,
        started: Instant,
        pause: Duration,
    },
    Failed,
}

/// What a job that has started is to know.
pub(crate) struct Started {
    pub staging: Staging,
    /// That of the checkpoint, if the job has all its state from one.
    pub schedule: Option<Vec<u8>>,
}

fn poll_call<T>(call: &mut Outcome<Result<T>>, cx: &mut Context<'_>) -> Poll<Result<T>> {
    Pin::new(call)
        .poll(cx)
        .map(|outcome| outcome.map_err(|error| Error::io("take a checkpoint", error))?)
}

impl Keeper {
    pub fn new(settings: Checkpoints, parts: &dyn Parts) -> Result<Self> {
        parts.check()?;
        let (mut thread, directory, disk) =
            (Background::default(), settings.directory.clone(), settings.disk.clone());
        let stage = Stage::Opening(thread.run(move || Ok(Store::open(directory, disk))));
        Ok(Self { settings, thread, stage, staging: None, sizes: Vec::new(), last: None })
    }

    /// Locks the directory, and resumes from its newest checkpoint.
    pub fn poll_start(
        &mut self,
        parts: &mut dyn Parts,
        cx: &mut Context<'_>,
    ) -> Poll<Result<Started>> {
        if let Stage::Opening(outcome) = &mut self.stage {
            let (store, newest) = ready!(poll_call(outcome, cx))?;
            let (mut renames, mut schedule) = (Vec::new(), None);
            if let Some(file) = newest {
                let restored = format::read(&file)
                    .and_then(|saved| Ok((parts.restore(&saved, &self.settings.recovery)?, saved)));
                let (is_whole, saved) =
                    restored.map_err(|error| error.in_file(&store.newest_path()))?;
                (renames, schedule) = (saved.renames, is_whole.then_some(saved.schedule));
            }
            self.stage = Stage::Recovering(
                self.thread.run(move || Ok(store.recover(renames).map(|()| store))),
                schedule,
            );
        }
        let Stage::Recovering(outcome, schedule) = &mut self.stage else {
            unreachable!("a job starts once")
        };
        let (store, schedule) = (ready!(poll_call(outcome, cx))?, schedule.take());
        if parts.have_ended() {
            warn(format_args!(
                "the job of {} has already finished; remove that directory to run it again",
                self.settings.directory.display()
            ));
        } else {
            for table in parts.unrewindable() {
                warn(format_args!(
                    "`{table}` cannot rewind, so after a restart it must itself go on from the last checkpoint, \
                     or be a collection with the same rows; a stream can be made `Resumable`"
                ));
            }
        }
        let staging = self
            .staging
            .insert(Staging::new(store.job.clone(), self.settings.disk.clone()))
            .clone();
        let timer = (!parts.want_early_checkpoint())
            .then(|| Delay::new(self.settings.interval.min(LONGEST_INTERVAL)));
        self.stage = Stage::Waiting(store, timer);
        Poll::Ready(Ok(Started { staging, schedule }))
    }

    /// Waits until no checkpoint is being written.
    pub fn poll_written(
        &mut self,
        parts: &mut dyn Parts,
        cx: &mut Context<'_>,
    ) -> Poll<Result<()>> {
        if let Stage::Writing { outcome, started, pause } = &mut self.stage {
            let (written, started, pause) = (ready!(poll_call(outcome, cx)), *started, *pause);
            self.stage = Stage::Failed;
            let (store, bytes) = written?;
            parts.commit();
            self.last = Some(CheckpointStats::new(started, bytes, pause));
            // However large the state, the job gets as much time as its checkpoints take from it.
            let wait = self
                .settings
                .interval
                .max(pause * 2)
                .min(LONGEST_INTERVAL)
                .saturating_sub(started.elapsed());
            self.stage = Stage::Waiting(store, Some(Delay::new(wait)));
        }
        Poll::Ready(Ok(()))
    }

    /// Waits until the next checkpoint is due.
    pub fn poll_due(&mut self, parts: &mut dyn Parts, cx: &mut Context<'_>) -> Poll<Result<()>> {
        ready!(self.poll_written(parts, cx))?;
        let Stage::Waiting(_, timer) = &mut self.stage else { return Poll::Pending };
        ready!(timer.as_mut().map_or(Poll::Ready(()), |timer| Pin::new(timer).poll(cx)));
        *timer = None;
        Poll::Ready(Ok(()))
    }

    /// Copies the state, and starts to write it. The last checkpoint is written, and the sinks have flushed.
    pub fn take(&mut self, parts: &mut dyn Parts, schedule: Vec<u8>) {
        let Stage::Waiting(mut store, _) = std::mem::replace(&mut self.stage, Stage::Failed) else {
            return;
        };
        let (started, renames) =
            (Instant::now(), self.staging.iter().flat_map(Staging::take).collect());
        let watermark_reset = self.settings.recovery.watermark_reset;
        let contents =
            Contents { renames, schedule, watermark_reset, ..parts.snapshot(&mut self.sizes) };
        let pause = started.elapsed();
        let outcome =
            self.thread.run(move || Ok(store.commit(contents).map(|bytes| (store, bytes))));
        self.stage = Stage::Writing { outcome, started, pause };
    }
}
