//! The part of a source that finds its splits.

use std::task::{Context, Poll};

use super::{Checkpointed, Split};
use crate::Result;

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

    /// Whether it has looked for sequential splits since the last call, and found nothing unread.
    /// Event time follows the clock only while it goes on saying so.
    fn has_found_nothing(&mut self) -> bool {
        false
    }
}

/// The enumerator of a source that is one split.
pub struct Single<S>(pub(super) Option<S>);

impl<S: Split> SplitEnumerator for Single<S> {
    type Split = S;

    fn poll_split(&mut self, _: &mut Context<'_>) -> Poll<Result<Option<S>>> {
        Poll::Ready(Ok(self.0.take()))
    }
}

impl<S> Checkpointed for Single<S> {}
