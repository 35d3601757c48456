//! How a sink that gathers rows for a thread of its own keeps its backlog small.
//!
//! A full sink ends the input's turn, and the job then waits for it without blocking. A graph cannot
//! pause in the middle of a row, so a row that overfills a sink blocks until the sink's thread catches up.

use std::future::poll_fn;
use std::task::{Context, Poll};

use super::Sink;
use crate::Result;

/// A sink with this many unwritten bytes is full.
pub const BACKLOG_LIMIT: usize = 1 << 20;

/// Only an input row that emits megabytes takes a backlog this far.
const BLOCKING_LIMIT: usize = 8 * BACKLOG_LIMIT;

/// What follows from [`Sink::backlog`].
pub trait Backpressure: Sink {
    #[inline(always)]
    fn is_full(&self) -> bool {
        self.backlog() >= BACKLOG_LIMIT
    }

    /// A sink calls it after each row that it has gathered.
    #[inline(always)]
    fn block_if_overfull(&mut self) -> Result<()> {
        if self.backlog() < BLOCKING_LIMIT {
            Ok(())
        } else {
            block_on(&mut |cx| self.poll_room(cx))
        }
    }
}

impl<S: Sink + ?Sized> Backpressure for S {}

#[cold]
fn block_on(poll: &mut dyn FnMut(&mut Context<'_>) -> Poll<Result<()>>) -> Result<()> {
    pollster::block_on(poll_fn(poll))
}
