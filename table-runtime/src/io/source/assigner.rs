//! Takes splits from an enumerator to its reader, and back when they are finished.

use std::task::{Context, Poll};

use super::state::SourceState;
use super::{Properties, Split, SplitEnumerator};
use crate::Result;

/// The part of a source that does not depend on the type of its rows.
pub(crate) struct Assigner<E: SplitEnumerator> {
    pub enumerator: E,
    /// The splits that the reader is reading.
    pub splits: Vec<E::Split>,
    /// Whether the enumerator has given its last split.
    has_all: bool,
    pub state: SourceState,
}

impl<E: SplitEnumerator> Assigner<E> {
    pub fn new(enumerator: E, properties: Properties) -> Self {
        Self { enumerator, splits: Vec::new(), has_all: false, state: SourceState::new(properties) }
    }

    #[inline]
    pub fn wants_splits(&self) -> bool {
        self.splits.is_empty() || self.are_independent()
    }

    pub fn has_ended(&self) -> bool {
        self.has_all && self.splits.is_empty()
    }

    #[inline]
    pub fn are_independent(&self) -> bool {
        self.state.watermarks.is_some()
    }

    /// Returns the splits that it has added, each at its saved position.
    pub fn assign(&mut self, cx: &mut Context<'_>) -> Result<&mut [E::Split]> {
        self.state.warn_if_unrewindable();
        let known = self.splits.len();
        while !self.has_all
            && self.wants_splits()
            && let Poll::Ready(found) = self.enumerator.poll_split(cx)?
        {
            let Some(mut split) = found else {
                self.has_all = true;
                break;
            };
            let id = split.id();
            if let Some(position) = self.state.positions.get(&id)? {
                split.seek(position);
            }
            if let Some(watermarks) = &mut self.state.watermarks {
                watermarks.add_split(id, split.describe());
            }
            self.splits.push(split);
        }
        if let Some(watermarks) = &mut self.state.watermarks {
            watermarks.start_splits(known);
        }
        Ok(&mut self.splits[known..])
    }

    pub fn record_positions(&mut self) {
        for split in &self.splits {
            self.state.positions.insert(split.id(), &split.position());
        }
    }

    /// The reader has finished all its splits.
    pub fn finish(&mut self) {
        if let Some(watermarks) = &mut self.state.watermarks {
            watermarks.finish_all();
            self.state.silence.iter_mut().for_each(|watch| watch.forget_splits());
        }
        for split in self.splits.drain(..) {
            self.state.positions.remove(&split.id());
            if let Some(split) = self.enumerator.finish_split(split) {
                self.state.positions.insert(split.id(), &split.position());
            }
        }
    }
}
