//! Merges the old runs of chains on a thread, so that a restore reads a bounded number of them, and they take
//! a bounded multiple of their state's size.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;

use super::blobs::{BlobWriter, new_name};
use crate::io::Disk;
use crate::state::saved::{Chain, ChainId, Chains, Cursor, Location, RecordId, Run, RunWriter};
use crate::{Error, Result};

/// A chain that is smaller is not worth a merge for its size.
const SMALL_CHAIN: u64 = 256 << 10;
const WRITE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub enum Urgency {
    /// The job goes on while it is merged.
    Due,
    /// A checkpoint waits for it.
    Overdue,
}

/// The first of the runs in blobs that should be merged with all later ones, if any should.
pub fn start_of(chain: &Chain, urgency: Urgency) -> Option<usize> {
    let (most_runs, growth) = match urgency {
        Urgency::Due => (12, 2),
        Urgency::Overdue => (256, 5),
    };
    let runs = &chain.runs[..chain.runs.iter().take_while(|run| run.blob().is_some()).count()];
    let (oldest, bytes) = (runs.first()?.blob()?, runs.iter().map(Run::bytes).sum::<u64>());
    let records: u64 = runs.iter().map(|run| run.records).sum();
    // Counts show the records that are gone, and sizes a large one that is written again and again.
    let is_stale = chain.records.is_some_and(|live| records > growth * live)
        || chain.records.is_none_or(|live| records > live) && bytes > (growth + 1) * oldest.length
        || bytes * growth < oldest.length;
    // The manifest may have the deletions, and a merge of one whole run would then change nothing.
    let is_merged = runs.len() == 1 && !runs[0].is_cut && bytes == oldest.length;
    if is_stale && !is_merged && bytes.max(oldest.length) > SMALL_CHAIN {
        return Some(0);
    } else if runs.len() <= most_runs {
        return None;
    }
    // A run is merged only with newer ones of about its size in all, so each record is rewritten a few times.
    let (mut start, mut newer) = (runs.len(), 0);
    while start > 0
        && (start > most_runs - 4
            || runs[start - 1].bytes() <= newer
            || runs[start - 1].blob() == runs[start].blob())
    {
        (start, newer) = (start - 1, newer + runs[start - 1].bytes());
    }
    Some(start)
}

/// Dropping it cancels the merges.
pub struct Merging {
    merges: Vec<Merge>,
    is_cancelled: Arc<AtomicBool>,
    /// It gives a run for each merge, unless no record is left.
    thread: Option<JoinHandle<Result<Vec<Option<Run>>>>>,
}

#[derive(Clone)]
struct Merge {
    chain: ChainId,
    inputs: Vec<Run>,
    /// Whether the chain has runs before them, for which deletions must be kept.
    has_older: bool,
    output: u64,
    /// The records before this id have been removed since it started.
    floor: RecordId,
}

impl Merging {
    /// `None` if no merge is due.
    pub fn start(chains: &Chains, disk: &Disk) -> Result<Option<Self>> {
        let merge = |chain: &Chain| {
            let start = start_of(chain, Urgency::Due)?;
            let inputs =
                chain.runs[start..].iter().filter(|run| run.blob().is_some()).cloned().collect();
            Some(Merge {
                chain: chain.id,
                inputs,
                has_older: start > 0,
                output: new_name(),
                floor: RecordId::FIRST,
            })
        };
        let merges: Vec<_> = chains.chains.iter().filter_map(merge).collect();
        if merges.is_empty() {
            return Ok(None);
        }
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let (own, directory, disk, flag) =
            (merges.clone(), chains.directory.clone(), disk.clone(), is_cancelled.clone());
        let work = move || own.iter().map(|merge| merge.run(&directory, &disk, &flag)).collect();
        let thread = std::thread::Builder::new().name("typed-table-merge".to_owned()).spawn(work);
        let thread = Some(thread.map_err(|error| Error::io("start a thread", error))?);
        Ok(Some(Self { merges, is_cancelled, thread }))
    }

    pub fn is_done(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    pub fn remove_before(&mut self, chain: ChainId, floor: RecordId) {
        for merge in self.merges.iter_mut().filter(|merge| merge.chain == chain) {
            merge.floor = merge.floor.max(floor);
        }
    }

    /// The names of its inputs and outputs.
    pub fn blobs(&self) -> Vec<u64> {
        let inputs = self.merges.iter().flat_map(|merge| &merge.inputs).filter_map(Run::blob);
        inputs.map(|blob| blob.name).chain(self.merges.iter().map(|merge| merge.output)).collect()
    }

    /// Waits for the merged runs, and puts them in the place of their inputs.
    pub fn install(mut self, chains: &mut Chains) -> Result<()> {
        let Some(thread) = self.thread.take() else { return Ok(()) };
        let outputs = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        for (Merge { chain, inputs, floor, .. }, output) in self.merges.iter().zip(outputs) {
            let Some(Chain { runs, .. }) = chains.chains.iter_mut().find(|own| own.id == *chain)
            else {
                continue;
            };
            let mut names: Vec<_> = inputs.iter().filter_map(Run::blob).collect();
            names.dedup();
            let is_input = |run: &Run| run.blob().is_some_and(|blob| names.contains(&blob));
            let Some(start) = runs.iter().position(is_input) else { continue };
            let end = start + runs[start..].iter().take_while(|run| is_input(run)).count();
            runs.splice(start..end, output.and_then(|run| run.cut_at(*floor)));
        }
        Ok(())
    }
}

impl Drop for Merging {
    fn drop(&mut self) {
        // The next job in the directory must find no writer there.
        self.is_cancelled.store(true, Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}

impl Merge {
    /// After a cancellation, its outcome means nothing.
    fn run(&self, directory: &Path, disk: &Disk, is_cancelled: &AtomicBool) -> Result<Option<Run>> {
        let (mut cursor, mut writer) =
            (Cursor::new(directory, &[&self.inputs]), RunWriter::default());
        let mut blob = BlobWriter::create(self.output, directory, disk)?;
        while let Some((id, record)) = cursor.read()? {
            if is_cancelled.load(Relaxed) {
                return Ok(None);
            } else if record.is_some() || self.has_older {
                writer.copy(id, record);
            }
            if writer.held() >= WRITE_BYTES {
                blob.append(&writer.take_bytes())?;
            }
        }
        blob.append(&writer.take_bytes())?;
        let blob = blob.finish()?;
        Ok(writer
            .finish()
            .map(|run| Run { location: Location::InBlob(blob, 0..blob.length), ..run }))
    }
}
