//! The functions of dates and times.

mod align;
mod epoch;
mod extract;
mod period;
mod text;

use std::time::{SystemTime, UNIX_EPOCH};

pub use align::*;
pub use epoch::*;
pub use extract::*;
pub use period::*;
use table_core::TimestampLtz;
pub use table_core::temporal::Unit;
pub use text::*;

/// The current time, in whole milliseconds. No other kernel reads a clock.
pub fn now() -> TimestampLtz {
    TimestampLtz::from_epoch_millis(match SystemTime::now().duration_since(UNIX_EPOCH) {
        Ok(since) => since.as_millis() as i64,
        Err(before) => -(before.duration().as_millis() as i64),
    })
}
