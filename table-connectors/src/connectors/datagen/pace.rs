//! Keeps a source to its number of rows a second.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use futures_timer::Delay;

const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// At a high rate, rows come in bursts this far apart.
const SHORTEST_WAIT: Duration = Duration::from_millis(1);

pub struct Pace {
    rate: u128,
    /// When the first row was asked for.
    start: Option<Instant>,
    /// How many turns have been taken or passed up, and how many are known to be due.
    taken: u128,
    due: u128,
    timer: Option<Delay>,
}

impl Pace {
    pub fn new(rows_per_second: u64) -> Self {
        Self { rate: rows_per_second.max(1).into(), start: None, taken: 0, due: 0, timer: None }
    }

    pub fn poll_turn(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        while self.taken == self.due {
            if let Some(timer) = &mut self.timer {
                ready!(Pin::new(timer).poll(cx));
            }
            let elapsed = self.start.get_or_insert_with(Instant::now).elapsed().as_nanos();
            self.due = elapsed.saturating_mul(self.rate) / NANOS_PER_SECOND + 1;
            // A job that was held up catches up on one second's rows at most.
            self.taken = self.taken.max(self.due.saturating_sub(self.rate));
            let wait = Duration::from_nanos(
                (self.due * NANOS_PER_SECOND).div_ceil(self.rate).saturating_sub(elapsed) as u64,
            );
            self.timer = (self.taken == self.due).then(|| Delay::new(wait.max(SHORTEST_WAIT)));
        }
        self.taken += 1;
        Poll::Ready(())
    }
}
