//! A split, and the positions that a checkpoint has of splits.

use std::collections::BTreeMap;

use table_core::persist::Persist;

use super::checkpointed::load_whole;
use crate::Result;

/// A part of a source that is read from its start to its end, such as a file or a partition.
pub trait Split {
    /// Where the next record starts.
    type Position: Persist;

    /// What a checkpoint knows the split by, so it is the same in every run. A source with several
    /// splits gives each its own.
    fn id(&self) -> String {
        String::new()
    }

    /// What a message calls the split.
    fn describe(&self) -> String {
        format!("the split `{}`", self.id())
    }

    fn position(&self) -> Self::Position;

    /// Goes to a position that an earlier split with this id had. It is called before any reading.
    fn seek(&mut self, position: Self::Position);
}

/// The only split of a source that has no position, such as a channel.
impl Split for () {
    type Position = ();

    fn position(&self) {}

    fn seek(&mut self, (): ()) {}
}

/// The only split of a source, if it is no more than its position.
pub struct OnlySplit<P>(pub P);

impl<P: Persist + Clone> Split for OnlySplit<P> {
    type Position = P;

    fn position(&self) -> P {
        self.0.clone()
    }

    fn seek(&mut self, position: P) {
        self.0 = position;
    }
}

/// The position of each split, by its id.
#[derive(Clone, Default)]
pub struct Positions(pub(super) BTreeMap<String, Vec<u8>>);

table_core::persist! { [] Positions { 0 } }

impl Positions {
    pub fn insert(&mut self, id: String, position: &impl Persist) {
        let mut bytes = Vec::new();
        position.store(&mut bytes);
        self.insert_bytes(id, bytes);
    }

    /// This and the next two are not generic, so that no program compiles the map's code.
    fn insert_bytes(&mut self, id: String, bytes: Vec<u8>) {
        self.0.insert(id, bytes);
    }

    fn bytes(&self, id: &str) -> Option<&[u8]> {
        self.0.get(id).map(Vec::as_slice)
    }

    pub(super) fn remove(&mut self, id: &str) {
        self.0.remove(id);
    }

    /// # Errors
    ///
    /// If the position is one of another kind of source.
    pub fn get<P: Persist>(&self, id: &str) -> Result<Option<P>> {
        self.bytes(id).map(load_whole).transpose()
    }

    /// All positions, in the order of their ids.
    ///
    /// # Errors
    ///
    /// Those of [`get`](Self::get).
    pub fn all<P: Persist>(&self) -> Result<Vec<P>> {
        self.0.values().map(|bytes| load_whole(bytes)).collect()
    }

    /// Each id with its position, in the order of the ids. It passes over a position that is no `P`.
    pub fn with_ids<P: Persist>(&self) -> impl Iterator<Item = (&str, P)> {
        self.0.iter().filter_map(|(id, bytes)| Some((id.as_str(), load_whole(bytes).ok()?)))
    }
}
