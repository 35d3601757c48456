//! What a checkpoint asks of a source.

use std::task::{Context, Poll};

use super::Saved;
use crate::Result;
use crate::io::source::JobStart;

/// A source that can go back to where it was.
pub trait Rewind {
    /// It is called first, and can refuse the job before anything is written.
    fn prepare(&mut self, _start: &JobStart) -> Result<()> {
        Ok(())
    }

    /// Whether it saves a position, and not only what tells its rows from others.
    fn is_position(&self) -> bool {
        true
    }

    /// Its position, which is right after the last row that it has given.
    fn save(&mut self, out: &mut Vec<u8>);

    /// It is called before any row is asked for. `Ok(None)` says that the bytes are not this
    /// source's. Unless it succeeds, it changes nothing.
    fn restore(&mut self, saved: Saved<'_>) -> Result<Option<()>>;

    /// Describes input that it has not read, such as a new file. It is asked after `restore`, if it
    /// had ended: a job cannot go on from its end, and must not pass over that input in silence.
    fn news(&mut self) -> Result<Option<String>> {
        Ok(None)
    }

    /// For a source that could not tell at once whether it has news. It fails if it has.
    fn poll_no_news(&mut self, _cx: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// The checkpoint with the last saved position is complete.
    fn commit(&mut self) {}

    /// Whether what it gives depends on when it starts, so that a checkpoint must fix that at once.
    fn depends_on_start(&mut self) -> bool {
        false
    }

    /// The tables behind it that cannot rewind.
    fn unrewindable(&mut self) -> Vec<&'static str> {
        Vec::new()
    }

    /// A table, this or one behind it, that is of no use without checkpoints.
    fn needing_checkpoints(&mut self) -> Option<&'static str> {
        None
    }

    /// The job has ended, and no more checkpoints will be complete.
    fn abandon(&mut self) {}
}
