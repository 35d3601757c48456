//! The time that counts towards the timeout of a call.

/// Calls advance only when they are polled. So this runs while the job waits and would poll them at
/// once, and all but stands still while it is kept from that, as by a slow consumer.
#[derive(Default)]
pub(super) struct Stopwatch {
    millis: i64,
    /// The job's time, and how long it had waited, at the last reading.
    last: Option<(i64, i64)>,
}

/// What a busy stretch counts for at most. Without it, a job that never waits would never time out.
const BUSY_MILLIS: i64 = 1;

impl Stopwatch {
    pub fn read(&mut self, now: i64, waited: i64) -> i64 {
        if let Some((then, waited_then)) = self.last.replace((now, waited)) {
            let counted = (now - then).min((waited - waited_then).saturating_add(BUSY_MILLIS));
            self.millis = self.millis.saturating_add(counted);
        }
        self.millis
    }
}
