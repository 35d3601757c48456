//! Wakes a job whose inputs are quiet when its next tick is due, on any executor.

use std::future::Future;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_timer::Delay;

use super::{NEVER, Now};

/// A timer does not follow the system's clock when that is set, so the clock is read this often.
const LONGEST_WAIT: u64 = 60_000;

/// The time that is waited for, and the timer that ends the wait.
#[derive(Default)]
pub(crate) struct Alarm(Option<(i64, Delay)>);

impl Alarm {
    pub fn poll(&mut self, now: &Now, cx: &mut Context<'_>) -> Poll<()> {
        self.poll_until(now.due(), now, cx)
    }

    /// Waits for a time of its own, and not for a tick.
    pub fn poll_until(&mut self, due: i64, now: &Now, cx: &mut Context<'_>) -> Poll<()> {
        if due == NEVER {
            return Poll::Pending;
        }
        if let Some(clock) = now.0.manual.get() {
            return clock.poll_until(due, cx);
        }
        self.0.take_if(|(awaited, _)| *awaited != due);
        loop {
            // The timer comes first, so that a job which is polled often does not read the clock.
            if let Some((_, timer)) = &mut self.0 {
                ready!(Pin::new(timer).poll(cx));
                self.0 = None;
            }
            let time = now.read_clock();
            if time >= due {
                return Poll::Ready(());
            }
            let wait = Duration::from_millis(due.abs_diff(time).min(LONGEST_WAIT));
            self.0 = Some((due, Delay::new(wait)));
        }
    }
}
