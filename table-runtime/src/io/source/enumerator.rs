//! The part of a source that finds its splits.

use std::task::{Context, Poll};

use super::{Checkpointed, Positions, Saved, Split};
use crate::{Error, ErrorKind, Result};

/// Finds the splits of a source. It never blocks, so it lists files or asks brokers on a thread.
///
/// After a restart it finds its splits again, and the runtime moves each to its saved position.
pub trait SplitEnumerator: Checkpointed {
    type Split: Split;

    /// The next split, or `None` if there will be no more.
    ///
    /// [Independent](super::SplitOrder::Independent) splits that are found together come with no
    /// `Pending` between them, or the watermark could pass the rows of the later ones.
    fn poll_split(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<Self::Split>>>;

    /// Takes a split that has been read to its end. If it returns the split, the runtime remembers
    /// its position for good. So an enumerator that finds splits without end remembers them itself.
    fn finish_split(&mut self, split: Self::Split) -> Option<Self::Split> {
        Some(split)
    }
}

/// The enumerator of splits that are known when the source is made.
pub struct FixedSplits<S> {
    splits: std::vec::IntoIter<S>,
    /// Describes a split of which the checkpoint has no position.
    new_split: Option<String>,
}

impl<S> FixedSplits<S> {
    pub fn new(splits: Vec<S>) -> Self {
        Self { splits: splits.into_iter(), new_split: None }
    }
}

impl<S: Split> SplitEnumerator for FixedSplits<S> {
    type Split = S;

    fn poll_split(&mut self, _: &mut Context<'_>) -> Poll<Result<Option<S>>> {
        Poll::Ready(Ok(self.splits.next()))
    }
}

impl<S: Split> Checkpointed for FixedSplits<S> {
    fn restore(&mut self, saved: Saved<'_>, positions: &mut Positions) -> Result<()> {
        saved.load::<()>()?;
        let mut unclaimed = positions.clone().0;
        self.new_split = None;
        for split in self.splits.as_slice() {
            if unclaimed.remove(&split.id()).is_none() {
                self.new_split.get_or_insert_with(|| split.describe());
            }
        }
        let Some((id, _)) = unclaimed.pop_first() else { return Ok(()) };
        Err(Error::new(ErrorKind::Checkpoint, format!("it no longer has the split `{id}`")))
    }

    fn poll_unread(&mut self, _: &mut Context<'_>) -> Poll<Result<Option<String>>> {
        Poll::Ready(Ok(self.new_split.as_ref().map(|split| format!("it now also has {split}"))))
    }
}
