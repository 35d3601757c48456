//! How long state is kept. It is a type, so that state which is kept for ever pays nothing.

use crate::flow::Signal;
use crate::flow::time::Now;
use table_core::persist::{Persist, Shape};

pub trait Expiry: Clone + Send + 'static {
    /// When an entry was last written.
    type Stamp: Persist + Copy + Send + 'static;

    /// If so, an operator repeats a result that has not changed, as Flink's do, so that the state
    /// of those after it does not expire first.
    const IS_LIMITED: bool;

    fn stamp(&self) -> Self::Stamp;

    /// An entry that has expired is never read again, whether or not it has been swept.
    fn has_expired(&self, stamp: Self::Stamp) -> bool;

    /// Whether it is time to look for expired entries. It must be given every signal.
    fn is_time_to_sweep(&mut self, signal: Signal) -> bool;
}

#[derive(Default, Clone)]
pub struct Forever;

impl Expiry for Forever {
    type Stamp = ();
    const IS_LIMITED: bool = false;

    #[inline(always)]
    fn stamp(&self) {}

    #[inline(always)]
    fn has_expired(&self, (): ()) -> bool {
        false
    }

    #[inline(always)]
    fn is_time_to_sweep(&mut self, _: Signal) -> bool {
        false
    }
}

/// The processing time at which an entry was last written.
#[derive(Clone, Copy)]
pub struct Stamp(i64);

impl Persist for Stamp {
    const SHAPE: Shape = Shape::Integer("stamp");

    fn store(&self, out: &mut Vec<u8>) {
        self.0.store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        i64::load(saved).map(Self)
    }
}

/// An entry expires this long, in processing time, after it was last written.
#[derive(Clone)]
pub struct TimeToLive {
    millis: i64,
    now: Now,
    next_sweep: i64,
}

/// However short the time to live, an idle job is not woken more often.
const SHORTEST_SWEEP_INTERVAL: i64 = 100;

impl TimeToLive {
    pub fn new(millis: i64, now: Now) -> Self {
        now.wake_at(i64::MIN);
        Self { millis, now, next_sweep: i64::MIN }
    }
}

impl Expiry for TimeToLive {
    type Stamp = Stamp;
    const IS_LIMITED: bool = true;

    #[inline]
    fn stamp(&self) -> Stamp {
        Stamp(self.now.millis())
    }

    #[inline]
    fn has_expired(&self, stamp: Stamp) -> bool {
        stamp.0.saturating_add(self.millis) <= self.now.millis()
    }

    /// Two sweeps in each time to live visit an entry at most three times after its last write.
    #[inline]
    fn is_time_to_sweep(&mut self, signal: Signal) -> bool {
        if !matches!(signal, Signal::Tick(_)) {
            return false;
        }
        let is_time = self.now.millis() >= self.next_sweep;
        if is_time {
            self.next_sweep =
                self.now.millis().saturating_add(SHORTEST_SWEEP_INTERVAL.max(self.millis / 2));
        }
        self.now.wake_at(self.next_sweep);
        is_time
    }
}

/// For state that is seldom needed, and so is not worth an operator type for each expiry.
impl Expiry for Option<TimeToLive> {
    type Stamp = Stamp;
    const IS_LIMITED: bool = true;

    fn stamp(&self) -> Stamp {
        self.as_ref().map_or(Stamp(i64::MAX), TimeToLive::stamp)
    }

    fn has_expired(&self, stamp: Stamp) -> bool {
        self.as_ref().is_some_and(|limit| limit.has_expired(stamp))
    }

    fn is_time_to_sweep(&mut self, signal: Signal) -> bool {
        self.as_mut().is_some_and(|limit| limit.is_time_to_sweep(signal))
    }
}
