//! What a job asks of a sink, and how a sink takes part in a checkpoint.
//!
//! A sink that only flushes is at least once. One that also prepares and commits is exactly once:
//!
//! ```text
//! each checkpoint   flush ─▶ prepare ─▶ the checkpoint is stored ─▶ commit
//! each start        commit what the checkpoint has ─▶ abort the rest
//! ```

mod acknowledgement;
mod backpressure;
mod connector;
mod outbox;
mod run;

use std::task::{Context, Poll};

pub use acknowledgement::Ack;
pub(crate) use acknowledgement::{Barrier, Handover, Ledger};
pub use backpressure::{BACKLOG_LIMIT, Backpressure};
pub use connector::{Connected, RowSink};
pub use outbox::Outbox;
pub use run::JobRun;

use super::Consistency;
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
    /// The input has ended, or the job was stopped. As for a checkpoint, and no row follows.
    End,
    /// The job has failed. Write all that is held.
    Failure,
}

impl Flush {
    /// Whether a sink of upserts gives up waiting for the `+U` of the last `-U`, and deletes its key.
    pub fn ends_update(self) -> bool {
        !matches!(self, Self::Busy | Self::Failure)
    }
}

/// What becomes of a sink's rows in a crash.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Guarantee {
    /// Even a flushed row may still wait in a channel, and be lost.
    Unknown,
    /// A flushed row is stored.
    AtLeastOnce,
    /// It prepares and commits. Only a sink with the same `protocol` can commit what it has prepared.
    ExactlyOnce { protocol: &'static str },
}

/// The part of a sink that waits. Its [`Receiver`](crate::flow::Receiver) only gathers rows.
///
/// A call that returns `Pending` is repeated, unless the job fails. A flush may be repeated for
/// another occasion.
pub trait Sink {
    fn guarantee(&self) -> Guarantee {
        Guarantee::AtLeastOnce
    }

    /// Adds where its rows go, so that no source reads them and no later run sends them elsewhere.
    fn declare(&self, _start: &mut JobStart) {}

    /// A job starts, with a `run` if it takes checkpoints. The statements of a script can share a sink.
    fn join(&mut self, _run: Option<&JobRun>) {}

    /// Says what the rows up to the next call are. A sink that can hold rows back shows none of an open transaction.
    fn note_consistency(&mut self, _consistency: Consistency) {}

    /// The bytes that it has gathered for a thread of its own. From [`BACKLOG_LIMIT`] on, a busy flush
    /// must wait for that thread, and may be blocked on: see [`Backpressure`].
    #[inline(always)]
    fn backlog(&self) -> usize {
        0
    }

    /// Waits until it has room for a row.
    #[inline]
    fn poll_room(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if self.is_full() { self.poll_flush(cx, Flush::Busy) } else { Poll::Ready(Ok(())) }
    }

    fn poll_flush(&mut self, _cx: &mut Context<'_>, _occasion: Flush) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// The job waits for something else. A sink whose work runs on the job's task goes on with that,
    /// since it may hold what the other waits for, such as a pool's last connection.
    fn drive(&mut self, _cx: &mut Context<'_>) {}

    /// Makes the rows since the last checkpoint durable, but not yet visible. It follows a flush.
    /// The checkpoint stores the bytes, which `None` spares it if there are no such rows.
    fn poll_prepare(&mut self, _cx: &mut Context<'_>) -> Poll<Result<Option<Vec<u8>>>> {
        Poll::Ready(Ok(None))
    }

    /// Makes prepared rows visible, once their checkpoint is stored. The next run calls it again
    /// with the same bytes, which must do no harm.
    fn poll_commit(&mut self, _cx: &mut Context<'_>, _prepared: &[u8]) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// Whether it is spared that second call if the commit is known to have succeeded.
    fn skips_known_commits(&self) -> bool {
        false
    }

    /// Discards what earlier runs of the job have left uncommitted. It is called at the start, after
    /// all sinks have committed what the checkpoint has.
    fn poll_abort(&mut self, _cx: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }
}

/// Is shown each sink of a job with its table, whose name is empty for a query's result.
pub type SinkVisitor<'a> = dyn FnMut(&'static str, &mut dyn Sink) + 'a;
