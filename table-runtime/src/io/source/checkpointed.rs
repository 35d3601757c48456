//! The steps of a job's life, as an enumerator and a reader see them.

use std::task::{Context, Poll};

use table_core::persist::Persist;

use super::{JobStart, Positions};
use crate::io::{Consistency, Recovery};
use crate::state::OperatorState;
use crate::state::saved::Chains;
use crate::{Error, ErrorKind, Result};

/// What an enumerator or a reader can do at the start of a job and around its checkpoints. The
/// runtime saves the positions of the splits, so a simple source needs none of these methods.
pub trait Checkpointed {
    /// It is called first, and can refuse the job before anything is written.
    fn open(&mut self, _job: &JobStart) -> Result<()> {
        Ok(())
    }

    /// Takes back what [`save`](Self::save) wrote, before any split is asked for. An enumerator that
    /// [remembers its splits itself](super::SplitEnumerator::finish_split) takes `positions` away.
    /// A reader that fails here stays as it was, since the user can have the job go on.
    fn restore(&mut self, saved: Saved<'_>, _positions: &mut Positions) -> Result<()> {
        saved.load()
    }

    /// Describes input that has not been read, such as a new file. It is asked after `restore` if
    /// the source had ended, since a job cannot go on from its end and must not skip that input.
    fn poll_unread(&mut self, _cx: &mut Context<'_>) -> Poll<Result<Option<String>>> {
        Poll::Ready(Ok(None))
    }

    /// Whether a checkpoint may be taken now. If it may not at the start of a job, as when Kafka's
    /// latest offsets are not known yet, one is taken as soon as it may.
    fn is_settled(&self) -> bool {
        true
    }

    /// For a reader whose rows come in transactions: what they are whenever it is settled. It is not settled within a
    /// transaction, and returns from `poll_rows` after each. Whether this is `None` never changes.
    fn consistency(&mut self) -> Option<Consistency> {
        None
    }

    /// Writes the state that belongs to no split, such as a count of damaged records.
    fn save(&mut self, _out: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    /// Says how far each split has been read, for a user who lists checkpoints. It is called after
    /// `save`, and gives pairs of a split and its position, which depend on nothing but the state.
    fn describe_positions(&self, _positions: &Positions) -> Vec<(String, String)> {
        Vec::new()
    }

    /// For an enumerator whose source [repeats if it is unchanged](super::Repeats::IfUnchanged). It is called in the
    /// place of `restore`, and fails if what had been read by then is no longer there.
    fn begin_replay(&mut self, _saved: Saved<'_>, _positions: &mut Positions) -> Result<()> {
        Ok(())
    }

    /// The source has given as many rows as then. Fails if it stands elsewhere.
    fn end_replay(&mut self, _positions: &Positions) -> Result<()> {
        Ok(())
    }

    #[doc(hidden)]
    fn as_query(&mut self) -> Option<&mut dyn InnerQuery> {
        None
    }

    /// Shows the state that the job keeps with its own, such as the operators of a query that is an input.
    #[doc(hidden)]
    fn operators(&mut self, _visit: &mut OperatorVisitor<'_>) {}

    /// The checkpoint with these positions is complete, so no earlier row is asked for again.
    fn commit(&mut self, _positions: &Positions) {}

    /// The job has ended, and no more checkpoints will be complete.
    fn close(&mut self) {}
}

/// A query that is the input of another, in a replay. `saved` is what its reader has saved.
#[doc(hidden)]
pub trait InnerQuery {
    fn wants_replay(&mut self, saved: Saved<'_>) -> Result<bool>;

    /// `feeds_log` says that its rows lead to an output that only inserts, and that has had rows.
    fn start_replay(&mut self, saved: Saved<'_>, feeds_log: bool) -> Result<()>;

    fn is_replayed(&mut self) -> Result<bool>;

    fn finish_replay(&mut self) -> Result<()>;
}

/// Takes an operator, with its line in `.explain()`.
pub type OperatorVisitor<'a> = dyn FnMut(&'static str, &mut dyn OperatorState) + 'a;

/// What an enumerator or a reader has saved in the checkpoint from which its job resumes.
#[derive(Clone, Copy)]
pub struct Saved<'a> {
    pub bytes: &'a [u8],
    /// Whether the source had given its last row.
    pub had_ended: bool,
    /// Whether all of the job's sources had.
    pub has_job_finished: bool,
    pub recovery: &'a Recovery,
    /// The records of the job's operators.
    #[doc(hidden)]
    pub chains: &'a Chains,
}

impl Saved<'_> {
    /// # Errors
    ///
    /// [`Saved::mismatch`], unless the bytes are just those of a `T`.
    pub fn load<T: Persist>(&self) -> Result<T> {
        load_whole(self.bytes)
    }

    /// The error for bytes that another kind of source has saved.
    pub fn mismatch() -> Error {
        Error::new(ErrorKind::Checkpoint, "it is stored in another way")
    }
}

pub(super) fn load_whole<T: Persist>(mut bytes: &[u8]) -> Result<T> {
    T::load(&mut bytes).filter(|_| bytes.is_empty()).ok_or_else(Saved::mismatch)
}
