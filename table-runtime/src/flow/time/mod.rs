//! Processing time, which operators read from [`Now`], and what operators share of event time.

mod alarm;
mod log;
mod manual_clock;

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub(crate) use alarm::Alarm;
pub(crate) use log::{EVENT_TIMES, Mover, shown};
pub use log::{Logbook, News, WatermarkLog};
pub use manual_clock::ManualClock;
use table_core::TimestampLtz;

/// The processing time of one job. It stands still while a row or a signal is on its way.
#[derive(Clone)]
pub struct Now(Arc<Shared>);

/// One thread at a time runs a job, so the atomics are only there to make it `Send`.
struct Shared {
    millis: AtomicI64,
    /// The earliest time at which an operator wants a tick.
    due: AtomicI64,
    /// When the job ran out of things to do, or `NEVER` while it has any.
    waiting_since: AtomicI64,
    waited: AtomicI64,
    manual: OnceLock<ManualClock>,
    first_asked: OnceLock<i64>,
}

const NEVER: i64 = i64::MAX;

impl Default for Now {
    fn default() -> Self {
        Self(Arc::new(Shared {
            millis: epoch_millis(SystemTime::now()).into(),
            due: NEVER.into(),
            waiting_since: NEVER.into(),
            waited: 0.into(),
            manual: OnceLock::new(),
            first_asked: OnceLock::new(),
        }))
    }
}

/// A worker has no clock of its own, and is told the caller's time.
impl Now {
    pub(crate) fn started_at(millis: i64) -> Self {
        let now = Self::default();
        now.set(millis);
        now.fixed_instant();
        now
    }

    pub(crate) fn set(&self, millis: i64) {
        self.0.millis.store(millis, Relaxed);
    }

    /// When an operator wants a tick, if one has asked since the last call.
    pub fn take_due(&self) -> Option<i64> {
        Some(self.0.due.swap(NEVER, Relaxed)).filter(|due| *due != NEVER)
    }
}

impl Now {
    /// Since 1970.
    #[inline]
    pub fn millis(&self) -> i64 {
        self.0.millis.load(Relaxed)
    }

    #[inline]
    pub fn instant(&self) -> TimestampLtz {
        TimestampLtz::from_epoch_millis(self.millis())
    }

    /// The time of the first call, which is what `NOW()` is throughout a batch job.
    #[inline]
    pub fn fixed_instant(&self) -> TimestampLtz {
        TimestampLtz::from_epoch_millis(*self.0.first_asked.get_or_init(|| self.millis()))
    }

    /// Asks for a [`Tick`](crate::flow::Signal::Tick) at this time or soon after. Each tick clears
    /// all requests, so an operator that still waits asks again.
    #[inline]
    pub fn wake_at(&self, millis: i64) {
        if millis < self.due() {
            self.0.due.store(millis, Relaxed);
        }
    }

    #[inline]
    fn due(&self) -> i64 {
        self.0.due.load(Relaxed)
    }

    /// Whether an operator has asked for a tick at a time that has already come.
    #[inline]
    pub(crate) fn is_tick_due(&self) -> bool {
        self.millis() >= self.due() && self.due() != NEVER
    }

    /// The job has nothing to do until it is woken, which the next [`Now::advance`] shows.
    pub(crate) fn begin_wait(&self) {
        if self.0.waiting_since.load(Relaxed) == NEVER {
            self.0.waiting_since.store(self.read_clock(), Relaxed);
        }
    }

    /// For how many milliseconds in all the job has had nothing to do.
    pub(crate) fn waited(&self) -> i64 {
        self.0.waited.load(Relaxed)
    }

    /// Replaces the system's clock. Only the first call counts.
    pub(crate) fn follow(&self, clock: &ManualClock) {
        self.0.millis.store(self.0.manual.get_or_init(|| clock.clone()).millis(), Relaxed);
    }

    pub(crate) fn is_manual(&self) -> bool {
        self.manual().is_some()
    }

    fn manual(&self) -> Option<&ManualClock> {
        self.0.manual.get()
    }

    /// The system's clock can be set back, and processing time cannot.
    #[inline]
    pub(crate) fn read_clock(&self) -> i64 {
        let read =
            self.manual().map_or_else(|| epoch_millis(SystemTime::now()), ManualClock::millis);
        read.max(self.millis())
    }

    /// Reads the clock, and returns whether a tick is due.
    #[inline]
    pub(crate) fn advance(&self) -> bool {
        let millis = self.read_clock();
        self.0.millis.store(millis, Relaxed);
        let since = self.0.waiting_since.load(Relaxed);
        if since != NEVER {
            self.0.waiting_since.store(NEVER, Relaxed);
            self.0.waited.store(self.waited().saturating_add((millis - since).max(0)), Relaxed);
        }
        let is_due = self.is_tick_due();
        if is_due {
            self.0.due.store(NEVER, Relaxed);
        }
        is_due
    }
}

/// For what no result should take from a job's clock: the century of a two-digit year.
pub(crate) fn system_time() -> TimestampLtz {
    TimestampLtz::from_epoch_millis(epoch_millis(SystemTime::now()))
}

pub(crate) fn whole_millis(length: Duration) -> i64 {
    length.as_millis().try_into().unwrap_or(i64::MAX)
}

pub(crate) fn epoch_millis(time: SystemTime) -> i64 {
    match time.duration_since(UNIX_EPOCH) {
        Ok(after) => whole_millis(after),
        Err(before) => -whole_millis(before.duration()),
    }
}
