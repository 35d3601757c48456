//! What a job asks of a sink.

use std::task::{Context, Poll};

use super::Staging;
use super::source::JobStart;
use crate::Result;

/// Why a sink is asked to flush.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flush {
    /// More input is ready. Start to write, but wait only if too much is held: this is
    /// backpressure.
    Busy,
    /// No input is ready. Write all that is held.
    Idle,
    /// A checkpoint is about to be taken. Write all that is held, so that it is safe.
    Checkpoint,
    /// The input has ended. Write all that is held, and close.
    End,
    /// The job has failed. Write all that is held.
    Failure,
}

/// The part of a sink that waits. Its [`Receiver`](crate::flow::Receiver) only gathers rows, and never blocks.
pub trait Sink {
    /// Adds the directory that it writes to, if it has one.
    fn declare(&self, _start: &mut JobStart) {}

    /// The job takes checkpoints. It is called before any row.
    fn join(&mut self, _staging: &Staging) {}

    /// A call that returns `Pending` is repeated, though perhaps for another occasion.
    fn poll_flush(&mut self, _cx: &mut Context<'_>, _occasion: Flush) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }
}

/// Flushes all the sinks side by side, so that a slow one does not hold back the others' output.
pub fn flush_all(
    sinks: &mut [&mut dyn Sink],
    cx: &mut Context<'_>,
    occasion: Flush,
) -> Poll<Result<()>> {
    let mut outcome = Poll::Ready(Ok(()));
    for sink in sinks {
        if sink.poll_flush(cx, occasion)?.is_pending() {
            outcome = Poll::Pending;
        }
    }
    outcome
}
