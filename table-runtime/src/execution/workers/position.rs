//! The timestamp of the dataflow: how far a job has come, also within an epoch.

use serde_core::{Deserialize, Deserializer, Serialize, Serializer};
use timely::order::{PartialOrder, TotalOrder};
use timely::progress::timestamp::{PathSummary, Refines, Timestamp};

use super::stamp;

/// A place between two messages. No message has a position's stamp, so each is before or after it.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub epoch: u64,
    /// It is empty at the start of the epoch.
    stamp: Vec<u64>,
}

impl Position {
    pub fn end_of(epoch: u64) -> Self {
        Self { epoch: epoch + 1, stamp: Vec::new() }
    }

    /// The stamp that bounds the messages before it, or `None` if it is at the end of an epoch.
    pub fn bound(&self) -> Option<&[u64]> {
        Some(&*self.stamp).filter(|stamp| !stamp.is_empty())
    }

    /// Where a sender that was here stands once it has sent all messages up to the stamp `last`.
    ///
    /// That is the start of the message's record if the sender has reached a new one. So the caller
    /// sees a part of a record's results only if they are large, and none of a small record that fails.
    pub fn after(&self, last: &[u64]) -> Self {
        let just_after =
            |stamp: &[u64]| Self { epoch: self.epoch, stamp: [stamp, &[u64::MAX]].concat() };
        let before_record = stamp::of_record(stamp::record(last[0]), false).checked_sub(1);
        let record_start = before_record.map(|word| just_after(&[word]));
        record_start.filter(|start| start > self).unwrap_or_else(|| just_after(last))
    }
}

impl PartialOrder for Position {
    fn less_equal(&self, other: &Self) -> bool {
        self <= other
    }
}

impl TotalOrder for Position {}

impl Timestamp for Position {
    type Summary = ();

    fn minimum() -> Self {
        Self::default()
    }
}

/// The dataflow has no loop, so no path changes a timestamp.
impl PathSummary<Position> for () {
    fn results_in(&self, position: &Position) -> Option<Position> {
        Some(position.clone())
    }

    fn followed_by(&self, (): &()) -> Option<()> {
        Some(())
    }
}

impl Refines<()> for Position {
    fn to_inner((): ()) -> Self {
        Self::default()
    }

    fn to_outer(self) {}

    fn summarize((): ()) {}
}

impl Serialize for Position {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        (self.epoch, &self.stamp).serialize(out)
    }
}

impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(input).map(|(epoch, stamp)| Self { epoch, stamp })
    }
}
