//! A clock for tests.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::task::{Context, Poll};
use std::time::{Duration, SystemTime};

use crate::flow::waiters::Waiters;

/// A clock that moves only when it is told to, so that a test of processing time never sleeps.
///
/// Give it to a query with [`Query::with_clock`](crate::api::Query::with_clock). Clones are one clock.
/// The default one starts at the beginning of 1970.
#[derive(Clone, Default)]
pub struct ManualClock(Arc<Shared>);

#[derive(Default)]
struct Shared {
    millis: AtomicI64,
    jobs: Waiters,
}

impl ManualClock {
    /// A clock that stands at this time, cut to whole milliseconds.
    #[must_use]
    pub fn starting_at(time: impl Into<SystemTime>) -> Self {
        Self(Arc::new(Shared {
            millis: super::epoch_millis(time.into()).into(),
            jobs: Waiters::default(),
        }))
    }

    /// Moves the clock on by whole milliseconds, and wakes the queries that follow it.
    pub fn advance(&self, by: Duration) {
        let by = super::whole_millis(by);
        self.0.millis.update(SeqCst, SeqCst, |millis| millis.saturating_add(by));
        self.0.jobs.wake_all();
    }

    #[inline]
    pub(super) fn millis(&self) -> i64 {
        self.0.millis.load(SeqCst)
    }

    pub(super) fn poll_until(&self, millis: i64, cx: &mut Context<'_>) -> Poll<()> {
        self.0.jobs.add(cx.waker());
        if self.millis() >= millis { Poll::Ready(()) } else { Poll::Pending }
    }
}

impl std::fmt::Debug for ManualClock {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ManualClock")
            .field(&table_core::TimestampLtz::from_epoch_millis(self.millis()))
            .finish()
    }
}
