//! What the checkpoints in a directory hold, for a user who runs no job.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use table_core::persist::Persist;

use super::manifest::{Contents, Format, SavedPart, is_manifest};
use super::snapshot::RECORD;
use super::{Checkpoints, history, start};
use crate::io::source::format_1::Snapshot as SourceSnapshot;
use crate::state::saved::{Chains, Snapshot};
use crate::{Error, Result};

/// One checkpoint of [`Checkpoints::list`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CheckpointEntry {
    /// What [`Checkpoints::resume_from`] takes: the name that it was given, or one like `job-1/checkpoint-7`.
    pub name: String,
    /// The place of its statement in the script, from 1.
    pub job: u64,
    /// Its manifest. Removing that of a named checkpoint lets it go.
    pub path: PathBuf,
    /// When it was written.
    pub time: SystemTime,
}

/// What [`CheckpointEntry::inspect`] gives.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct CheckpointInfo {
    /// The size of its files, some of which other checkpoints may share.
    pub bytes: u64,
    /// Whether all inputs had ended.
    pub has_finished: bool,
    /// The operators that have state, with those of the queries that the job reads, and its view.
    pub operators: Vec<SavedOperator>,
    /// The inputs.
    pub sources: Vec<SavedSource>,
}

/// An operator in a checkpoint. One of release 0.1 tells only its description and its bytes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SavedOperator {
    /// Its line in `.explain()`, and those that lead to it.
    pub description: String,
    /// The size of its records, with older ones that are still to be merged away.
    pub bytes: u64,
    /// How many keys, rows and timers it holds.
    pub records: u64,
    /// How far its event time has got, in milliseconds since 1970. It is `i64::MAX` after the end.
    pub watermark: Option<i64>,
}

/// An input in a checkpoint.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SavedSource {
    /// Its line in `.explain()`, such as `Scan(orders)`.
    pub description: String,
    /// Whether it had given its last row.
    pub has_ended: bool,
    /// Each split, such as a file or a partition, with its position in words. An only split has an empty name.
    pub positions: Vec<(String, String)>,
}

impl Checkpoints {
    /// The checkpoints in the directory. For each job, the named ones come first and the newest last.
    ///
    /// It blocks, and changes nothing. A job that runs meanwhile may remove a checkpoint before it is inspected.
    ///
    /// ```
    /// use typed_table::Checkpoints;
    /// use typed_table::prelude::*;
    ///
    /// # let scratch = tempfile::tempdir().unwrap();
    /// # let directory = scratch.path();
    /// let checkpoints = Checkpoints::new(directory);
    /// let query = sql!("SELECT DISTINCT n FROM t", t(n): (i32,) = vec![(1,), (2,), (1,)]);
    /// query.with_checkpoints(checkpoints.clone()).for_each(|_| {}).run_blocking()?;
    ///
    /// let newest = checkpoints.list()?.pop().unwrap().inspect()?;
    /// assert_eq!(newest.operators[0].records, 2);
    /// assert_eq!(newest.sources[0].positions[0].1, "3 rows");
    /// # Ok::<(), typed_table::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the directory cannot be read.
    pub fn list(&self) -> Result<Vec<CheckpointEntry>> {
        let entry = |(job, name, path): (u64, String, PathBuf)| {
            let time = metadata(&path)?.modified().unwrap_or(SystemTime::UNIX_EPOCH);
            Ok(CheckpointEntry { name, job, path, time })
        };
        history::all(&self.directory)?.into_iter().map(entry).collect()
    }
}

fn metadata(path: &Path) -> Result<fs::Metadata> {
    fs::metadata(path).map_err(|error| Error::io("read the file", error).in_file(path))
}

impl CheckpointEntry {
    /// Reads all of the checkpoint, and blocks meanwhile.
    ///
    /// # Errors
    ///
    /// If a job could not resume from it, since one of its files is damaged or missing. The error names that.
    pub fn inspect(&self) -> Result<CheckpointInfo> {
        let contents = start::read_whole(&self.path)?;
        let bytes = metadata(&self.path)?.len()
            + contents.blobs().iter().map(|blob| blob.length).sum::<u64>();
        let mut info =
            CheckpointInfo { bytes, has_finished: contents.has_finished, ..Default::default() };
        info.add(&contents, &contents.chains).map_err(|error| error.in_file(&self.path))?;
        Ok(info)
    }
}

impl CheckpointInfo {
    fn add(&mut self, contents: &Contents, chains: &Chains) -> Result<()> {
        for SavedPart { heading, state, positions, .. } in &contents.parts {
            let description = heading.description.clone();
            if let Some(positions) = positions.clone() {
                let mut state = &state[..];
                let (has_ended, _can_rewind) = <(bool, bool)>::load(&mut state).unwrap_or_default();
                self.sources.push(SavedSource { description, has_ended, positions });
                // A query that is an input saves a manifest of its own.
                if let Some(source) =
                    SourceSnapshot::load(&mut state).filter(|source| is_manifest(&source.reader))
                {
                    self.add(&Contents::read_snapshot(&source.reader)?, chains)?;
                }
            } else if heading.tag == RECORD {
                // It is the table of an output, and no operator.
            } else if contents.format == Format::Two {
                let snapshot = Snapshot::read(state, chains)?;
                let (bytes, records, watermark) =
                    (snapshot.bytes(), snapshot.records(), snapshot.watermark);
                self.operators.push(SavedOperator { description, bytes, records, watermark });
            } else {
                self.operators.push(SavedOperator {
                    description,
                    bytes: state.len() as u64,
                    records: 0,
                    watermark: None,
                });
            }
        }
        Ok(())
    }
}
