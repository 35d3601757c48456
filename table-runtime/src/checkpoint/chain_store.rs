//! The chains of a running job: it adds their changes, in blobs or for the manifest, and has them merged.

use std::collections::HashMap;

use super::blobs::{BlobWriter, new_name};
use super::merging::{self, Merging, Urgency};
use crate::Result;
use crate::io::Disk;
use crate::state::saved::{Batch, Blob, ChainId, Chains, Location, Run};

/// A chain's newest changes stand in the manifest up to this size, which spares a small checkpoint two syncs.
const INLINE_BYTES: u64 = 32 << 10;

pub struct ChainStore {
    pub chains: Chains,
    disk: Disk,
    /// The blobs that take the changes for the next checkpoint. Until then their runs have `UNFINISHED`.
    writers: HashMap<ChainId, BlobWriter>,
    merging: Option<Merging>,
    /// Whether a blob has been made since the directory was last synced.
    has_new_blobs: bool,
}

const UNFINISHED: Blob = Blob { name: 0, length: u64::MAX, checksum: 0 };

fn inline_runs(runs: &[Run]) -> usize {
    runs.iter().rev().take_while(|run| run.blob().is_none()).count()
}

impl ChainStore {
    pub fn new(chains: Chains, disk: Disk) -> Self {
        Self { chains, disk, writers: HashMap::new(), merging: None, has_new_blobs: false }
    }

    /// Takes changes for the next checkpoint.
    pub fn add(&mut self, batches: Vec<Batch>) -> Result<()> {
        for batch in batches {
            let id = batch.chain;
            if let Some((merging, floor)) = self.merging.as_mut().zip(batch.floor) {
                merging.remove_before(id, floor);
            }
            let chain = self.chains.get_or_add(id);
            chain.add(batch)?;
            let inline = chain.runs.iter().rev().take(inline_runs(&chain.runs)).map(Run::bytes);
            if inline.sum::<u64>() > 2 * INLINE_BYTES || self.writers.contains_key(&id) {
                self.move_to_blob(id)?;
            }
        }
        Ok(())
    }

    fn move_to_blob(&mut self, id: ChainId) -> Result<()> {
        let writer = match self.writers.remove(&id) {
            Some(writer) => writer,
            None => BlobWriter::create(new_name(), &self.chains.directory, &self.disk)?,
        };
        let (writer, runs) =
            (self.writers.entry(id).or_insert(writer), &mut self.chains.get_or_add(id).runs);
        for mut run in runs.split_off(runs.len() - inline_runs(runs)) {
            let Location::Inline(bytes) = &run.location else { continue };
            let range = writer.append(bytes)?;
            // The slices of one pass through a state make one run. One that has lost records cannot join, since
            // those would come back.
            if let Some(Run {
                last, records, location: Location::InBlob(UNFINISHED, earlier), ..
            }) = runs.last_mut()
                && earlier.end == range.start
                && *last < run.first
                && !run.is_cut
            {
                (*last, *records, earlier.end) = (run.last, *records + run.records, range.end);
                continue;
            }
            run.location = Location::InBlob(UNFINISHED, range);
            runs.push(run);
        }
        Ok(())
    }

    /// Makes the changes so far durable, but for those that the manifest takes. `live` has the chains in use.
    /// Returns whether the directory must be synced for that.
    pub fn finish(&mut self, live: &[(ChainId, Option<u64>)]) -> Result<bool> {
        let (mut earlier, directory) =
            (std::mem::take(&mut self.chains.chains), self.chains.directory.clone());
        for &(id, records) in live {
            let kept =
                earlier.iter().position(|chain| chain.id == id).map(|at| earlier.swap_remove(at));
            self.chains.chains.extend(kept);
            let chain = self.chains.get_or_add(id);
            chain.records = records;
            let start = chain.runs.len() - inline_runs(&chain.runs);
            if chain.runs.len() - start > 1 {
                chain.merge_from(start, &directory)?;
            }
            if chain.runs.get(start).is_some_and(|run| run.bytes() > INLINE_BYTES) {
                self.move_to_blob(id)?;
            }
            if let Some(writer) = self.writers.remove(&id) {
                let finished = writer.finish()?;
                self.has_new_blobs = true;
                for run in &mut self.chains.get_or_add(id).runs {
                    if let Location::InBlob(blob @ UNFINISHED, _) = &mut run.location {
                        *blob = finished;
                    }
                }
            }
        }
        self.writers.clear();
        // A job that changes its state faster than that is merged, or that never runs for long, waits here.
        self.install_merges(false)?;
        while self
            .chains
            .chains
            .iter()
            .any(|chain| merging::start_of(chain, Urgency::Overdue).is_some())
        {
            self.start_merges()?;
            self.install_merges(true)?;
        }
        Ok(std::mem::take(&mut self.has_new_blobs))
    }

    fn install_merges(&mut self, waits: bool) -> Result<()> {
        if let Some(merging) = self.merging.take_if(|merging| waits || merging.is_done()) {
            merging.install(&mut self.chains)?;
            self.has_new_blobs = true;
        }
        Ok(())
    }

    /// Starts the merges that are due, unless some are under way.
    pub fn start_merges(&mut self) -> Result<()> {
        if self.merging.is_none() {
            self.merging = Merging::start(&self.chains, &self.disk)?;
        }
        Ok(())
    }

    pub fn cancel_merges(&mut self) {
        self.merging = None;
    }

    /// The names of the blobs that a merge reads or writes.
    pub fn busy_blobs(&self) -> Vec<u64> {
        self.merging.as_ref().map(Merging::blobs).unwrap_or_default()
    }
}
