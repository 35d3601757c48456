//! The sources in checkpoints of format 1, where each wrote its position in a layout of its own.

pub use super::state::Snapshot;
use super::{AnySource, SplitEnumerator, SplitSource};
use crate::Result;

pub(super) type Upgrade = Box<dyn Fn(&[u8]) -> Result<Snapshot> + Send + Sync>;

/// Most sources were one split, and wrote just its position.
pub(super) fn as_position(bytes: &[u8]) -> Result<Snapshot> {
    let mut snapshot = Snapshot::default();
    snapshot.positions.0.insert(String::new(), bytes.to_vec());
    Ok(snapshot)
}

impl<E: SplitEnumerator, R> SplitSource<E, R> {
    /// Says how the old bytes become a [`Snapshot`], if they were not the position of one split.
    #[must_use]
    pub fn with_format_1(
        mut self,
        upgrade: impl Fn(&[u8]) -> Result<Snapshot> + Send + Sync + 'static,
    ) -> Self {
        self.assigner.state.upgrade = Box::new(upgrade);
        self
    }
}

impl dyn AnySource + '_ {
    pub(crate) fn upgrade_format_1(&mut self, bytes: &[u8]) -> Result<Snapshot> {
        (self.parts().0.upgrade)(bytes)
    }
}
