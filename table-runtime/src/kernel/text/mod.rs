//! Functions of text. Positions and lengths count characters from 1, unless a kernel says otherwise.

mod build;
mod pad;
pub mod printf;
mod search;
mod slice;

pub use build::*;
pub use pad::*;
pub use search::*;
pub use slice::*;

use super::Fault;

/// The most bytes that a function which multiplies its input may give.
const MAX_RESULT: usize = 256 << 20;

/// Refuses a result of this many bytes before any memory is asked for.
#[inline]
pub(super) fn check_size(bytes: usize) -> Result<(), Fault> {
    if bytes <= MAX_RESULT {
        Ok(())
    } else {
        Err(Fault::new(format!("the result would be longer than {} MiB", MAX_RESULT >> 20)))
    }
}

#[inline]
fn magnitude(number: i64) -> usize {
    number.unsigned_abs().try_into().unwrap_or(usize::MAX)
}
