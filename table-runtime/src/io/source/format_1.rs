//! The sources in checkpoints of format 1, where each wrote its position in a layout of its own.
//!
//! A source that release 0.1 had, and that can rewind, says how its old bytes become a [`Snapshot`].

use table_core::persist::Persist;

pub use super::state::Snapshot;
use super::{AnySource, Saved, SplitEnumerator, SplitSource};
use crate::Result;

pub(super) type Upgrade = Box<dyn Fn(&[u8]) -> Result<Snapshot> + Send + Sync>;

/// For a source of one split, whose bytes were that split's position.
pub fn as_position(bytes: &[u8]) -> Result<Snapshot> {
    let mut snapshot = Snapshot::default();
    snapshot.positions.0.insert(String::new(), bytes.to_vec());
    Ok(snapshot)
}

/// For a source of one split that has no position, whose bytes were the state of its reader.
pub fn as_reader_state(bytes: &[u8]) -> Result<Snapshot> {
    Ok(Snapshot { reader: bytes.to_vec(), ..as_position(&[])? })
}

impl<E: SplitEnumerator, R> SplitSource<E, R> {
    #[must_use]
    pub fn with_format_1(
        mut self,
        upgrade: impl Fn(&[u8]) -> Result<Snapshot> + Send + Sync + 'static,
    ) -> Self {
        self.assigner.state.upgrade = Some(Box::new(upgrade));
        self
    }
}

impl dyn AnySource + '_ {
    /// Adds the bytes of format 2 for those of a source that could rewind.
    pub(crate) fn upgrade_format_1(&mut self, bytes: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let upgrade = self.parts().0.upgrade.as_ref().ok_or_else(Saved::mismatch)?;
        upgrade(bytes).map(|snapshot| snapshot.store(out))
    }
}
