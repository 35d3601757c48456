//! Lengths of windows, frames and intervals that are parameters.

mod refusals;
mod restarts;
mod twins;

use std::time::Duration;

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}
