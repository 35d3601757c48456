//! The saved state of one operator: the records that have no key, and the chains of those that have one.

use std::path::PathBuf;

use table_core::persist::Persist;

use super::layout::Layout;
use super::{Batch, Chain, ChainId, Chains, RunWriter, damaged, decode, unreadable};
use crate::flow::Watermark;
use crate::state::{KeyMask, OperatorState, StateMut, StateSchema};
use crate::{Error, ErrorKind, Result};

#[derive(Default, Clone)]
pub struct Snapshot {
    /// The columns by which the keys were spread over the copies.
    pub key_mask: KeyMask,
    /// The lowest among its inputs, or `None` if it keeps none.
    pub watermark: Option<i64>,
    pub(super) states: Vec<SavedState>,
    /// Where the blobs of its chains are.
    pub(super) directory: PathBuf,
}

#[derive(Clone)]
pub(super) struct SavedState {
    /// The number of its [`StateKind`](crate::state::StateKind).
    pub kind: usize,
    /// The text of its records' shape.
    pub shape: String,
    pub unkeyed: Vec<Vec<u8>>,
    /// By the worker.
    pub copies: Vec<SavedCopy>,
    /// Set if the records are not yet of `shape`.
    pub layout: Option<Layout>,
}

#[derive(Clone)]
pub(super) struct SavedCopy {
    pub records: Chain,
    /// The parts of its large values.
    pub pages: Option<Chain>,
}

table_core::persist! {
    [] SavedState { kind, shape, unkeyed, copies, layout }
    [] SavedCopy { records, pages }
}

impl Persist for Snapshot {
    fn store(&self, out: &mut Vec<u8>) {
        (self.key_mask, self.watermark).store(out);
        self.states.store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let (key_mask, watermark, states) = Persist::load(saved)?;
        Some(Self { key_mask, watermark, states, directory: PathBuf::new() })
    }
}

impl SavedState {
    fn new(StateSchema { kind, record }: StateSchema) -> Self {
        debug_assert!(record.is_known(), "a type in {record} has no `Persist::SHAPE`");
        let (unkeyed, copies, layout) = Default::default();
        Self { kind: kind as usize, shape: record.to_string(), unkeyed, copies, layout }
    }

    /// Its runs may still have records that have been deleted.
    pub fn is_empty(&self) -> bool {
        let is_empty = |chain: &Chain| chain.runs.is_empty() || chain.records == Some(0);
        self.unkeyed.is_empty() && self.copies.iter().all(|copy| is_empty(&copy.records))
    }

    pub fn has_records(&self) -> bool {
        !self.unkeyed.is_empty() || self.copies.iter().any(|copy| !copy.records.runs.is_empty())
    }
}

impl SavedCopy {
    pub fn chains_mut(&mut self) -> impl Iterator<Item = &mut Chain> {
        std::iter::once(&mut self.records).chain(&mut self.pages)
    }
}

impl Snapshot {
    /// A snapshot without records. Its mask is empty, so it fits no spread of keys.
    pub fn empty(schemas: &[StateSchema]) -> Self {
        Self { states: schemas.iter().copied().map(SavedState::new).collect(), ..Self::default() }
    }

    pub fn add_unkeyed(&mut self, state: usize, record: Vec<u8>) {
        self.states[state].unkeyed.push(record);
    }

    /// Gives a keyed state a copy with these records, which no checkpoint has.
    pub fn add_records(&mut self, state: usize, writer: RunWriter) -> Result<()> {
        let mut records = Chain::new(ChainId::random());
        records.add(Batch {
            chain: records.id,
            floor: None,
            is_sorted: writer.is_sorted(),
            run: writer.finish(),
        })?;
        self.states[state].copies.push(SavedCopy { records, pages: None });
        Ok(())
    }

    /// A manifest has only the ids of a snapshot's chains here, and their runs in `chains`.
    pub fn read(bytes: &[u8], chains: &Chains) -> Result<Self> {
        let mut snapshot = Self { directory: chains.directory.clone(), ..decode(bytes)? };
        let copies = snapshot.states.iter_mut().flat_map(|state| &mut state.copies);
        for chain in copies.flat_map(SavedCopy::chains_mut) {
            *chain =
                chains.get(chain.id).ok_or_else(|| damaged("it lacks some of its state"))?.clone();
        }
        Ok(snapshot)
    }

    /// The size of its records.
    pub fn bytes(&self) -> u64 {
        let of_copy =
            |copy: &SavedCopy| copy.records.bytes() + copy.pages.as_ref().map_or(0, Chain::bytes);
        let of_state = |state: &SavedState| {
            let unkeyed = state.unkeyed.iter().map(|record| record.len() as u64);
            unkeyed.chain(state.copies.iter().map(of_copy)).sum::<u64>()
        };
        self.states.iter().map(of_state).sum()
    }

    /// How many keyed records it has.
    pub fn records(&self) -> u64 {
        self.states
            .iter()
            .flat_map(|state| &state.copies)
            .filter_map(|copy| copy.records.records)
            .sum()
    }

    /// Adds the snapshot of the same operator's next copy.
    pub fn append(&mut self, other: &Self) {
        if self.states.is_empty() {
            return self.clone_from(other);
        }
        self.watermark = self.watermark.max(other.watermark);
        for (own, other) in self.states.iter_mut().zip(&other.states) {
            own.unkeyed.extend_from_slice(&other.unkeyed);
            own.copies.extend_from_slice(&other.copies);
        }
    }
}

impl dyn OperatorState + '_ {
    /// It names the chains of its keyed states, which have the records once no change is left to write.
    pub fn snapshot(&mut self, key_mask: KeyMask) -> Snapshot {
        let (mut states, mut watermark) = (Vec::new(), None);
        self.visit(&mut |state| {
            let saved = states.push_mut(SavedState::new(state.schema()));
            match state {
                StateMut::Unkeyed(state) => {
                    state.save(&mut saved.unkeyed);
                    watermark = watermark.into_iter().chain(state.watermark()).min();
                }
                StateMut::Keyed(state) => saved.copies.extend(state.chains().map(|ids| {
                    SavedCopy { records: Chain::new(ids.records), pages: ids.pages.map(Chain::new) }
                })),
            }
        });
        Snapshot {
            key_mask,
            watermark: watermark.filter(|millis| *millis > Watermark::START.millis()),
            states,
            ..Snapshot::default()
        }
    }

    /// Fails if a state has records of another schema than its own.
    pub fn check(&mut self, saved: &Snapshot) -> Result<()> {
        let schemas = self.schemas();
        if schemas.len() != saved.states.len() {
            return Err(unreadable());
        }
        for (StateSchema { kind, record }, saved) in schemas.into_iter().zip(&saved.states) {
            if kind as usize != saved.kind {
                return Err(unreadable());
            } else if saved.has_records() && record.to_string() != saved.shape {
                let cause = format!("it is stored as `{}`, and is now `{record}`", saved.shape);
                return Err(Error::new(ErrorKind::Checkpoint, cause));
            }
        }
        Ok(())
    }
}
