//! The runs of one copy of one state, and those of a whole job.

use std::path::{Path, PathBuf};

use super::{Batch, Blob, Cursor, Run, RunWriter};
use crate::Result;

/// It is drawn at random, so workers need not agree on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ChainId(u64);

impl ChainId {
    pub fn random() -> Self {
        use std::hash::BuildHasher;
        // A user may have seeded `fastrand`, which would then repeat the ids of an earlier run.
        Self(std::hash::RandomState::new().hash_one(()))
    }

    pub fn bits(self) -> u64 {
        self.0
    }
}

#[derive(Clone)]
pub struct Chain {
    pub id: ChainId,
    /// The oldest comes first.
    pub runs: Vec<Run>,
    /// How many records its state has, if that is known.
    pub records: Option<u64>,
}

impl Chain {
    pub fn new(id: ChainId) -> Self {
        Self { id, runs: Vec::new(), records: None }
    }

    pub fn add(&mut self, batch: Batch) -> Result<()> {
        if let Some(floor) = batch.floor {
            self.runs = self.runs.drain(..).filter_map(|run| run.cut_at(floor)).collect();
        }
        self.runs.extend(match batch.run {
            Some(run) if !batch.is_sorted => run.sorted()?,
            run => run,
        });
        Ok(())
    }

    /// Merges the runs from `start` on into one in memory.
    pub fn merge_from(&mut self, start: usize, directory: &Path) -> Result<()> {
        let (mut cursor, mut writer) =
            (Cursor::new(directory, &[&self.runs[start..]]), RunWriter::default());
        while let Some((id, record)) = cursor.read()? {
            // A deletion is needed only while an older run may have its record.
            if record.is_some() || start > 0 {
                writer.copy(id, record);
            }
        }
        self.runs.splice(start.., writer.finish());
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.runs.iter().map(Run::bytes).sum()
    }
}

#[derive(Clone, Default)]
pub struct Chains {
    pub chains: Vec<Chain>,
    /// Where their blobs are.
    pub directory: PathBuf,
}

impl Chains {
    pub fn get(&self, id: ChainId) -> Option<&Chain> {
        self.chains.iter().find(|chain| chain.id == id)
    }

    pub fn get_or_add(&mut self, id: ChainId) -> &mut Chain {
        match self.chains.iter().position(|chain| chain.id == id) {
            Some(at) => &mut self.chains[at],
            None => self.chains.push_mut(Chain::new(id)),
        }
    }

    /// Each once, since the runs of one blob are neighbours.
    pub fn blobs(&self) -> Vec<Blob> {
        let mut blobs: Vec<_> =
            self.chains.iter().flat_map(|chain| &chain.runs).filter_map(Run::blob).collect();
        blobs.dedup();
        blobs
    }
}

table_core::persist! {
    [] ChainId { 0 }
    [] Chain { id, runs, records }
}
