//! Checkpoints, graceful stops, and the figures of a running job.

mod blobs;
mod channel;
mod damage;
mod faults;
mod files;
mod history;
mod increments;
mod inputs;
mod killed;
mod kills;
mod operators;
mod outputs;
mod pruning;
mod rescaling;
mod resuming;
mod sink_kills;
mod sources;
mod stats;
mod streams;
mod two_phase;
mod unheld_rows;
mod upgrades;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::executor::block_on_stream;
use futures::{Stream, stream};
use typed_table::prelude::*;
use typed_table::{Checkpoints, Resumable};

pub use self::channel::beside;
use crate::support::Sale;

/// A directory for a test's checkpoints and files.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Only the last is taken.
    pub fn checkpoints(&self) -> Checkpoints {
        Checkpoints::new(self.path("checkpoints")).interval(Duration::MAX)
    }

    /// Puts a checkpoint of `format_1_jobs` in its place, and returns the path that its job reads.
    /// The job had another, which is replaced by one of the same length.
    fn with_released_checkpoint(&self, name: &str) -> PathBuf {
        let old = format!("/tmp/{}", "x".repeat(195));
        let new = format!("{:x<200}", self.path("x").display().to_string());
        let fixture =
            format!("{}/tests/api/checkpoints/format_1_jobs/{name}", env!("CARGO_MANIFEST_DIR"));
        let mut bytes = fs::read(fixture).unwrap();
        let at = bytes.windows(old.len()).position(|part| part == old.as_bytes()).unwrap();
        bytes[at..at + old.len()].copy_from_slice(new.as_bytes());
        let ((body, stored), mut checksum) =
            (bytes.split_last_chunk_mut().unwrap(), flate2::Crc::new());
        checksum.update(body);
        *stored = checksum.sum().to_le_bytes();
        fs::create_dir_all(self.path("checkpoints/job-1")).unwrap();
        fs::write(self.path("checkpoints/job-1/checkpoint-1"), bytes).unwrap();
        new.into()
    }

    /// The files of the first job, but for its lock.
    fn saved(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path("checkpoints/job-1")).unwrap();
        entries.map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with("lock")).collect()
    }

    /// Runs the query, and stops it gracefully once it has given `count` changes.
    fn run<P: Plan>(&self, query: Query<P>, count: usize) -> Result<Vec<String>, typed_table::Error>
    where
        Change<P::Row>: std::fmt::Display,
    {
        run_with(self.checkpoints(), query, count)
    }
}

fn run_with<P: Plan>(
    settings: Checkpoints,
    query: Query<P>,
    count: usize,
) -> Result<Vec<String>, typed_table::Error>
where
    Change<P::Row>: std::fmt::Display,
{
    let handle = query.handle();
    let changes =
        block_on_stream(query.with_checkpoints(settings).assume_stored().changelog()).zip(1..);
    let counted = changes.inspect(|(_, given)| {
        if *given == count {
            handle.stop()
        }
    });
    counted.map(|(change, _)| Ok(change?.to_string())).collect()
}

/// The ids with which a refusal can be overruled.
fn refused_ids(error: &typed_table::Error) -> &str {
    error.reason().rsplit('\'').nth(1).unwrap()
}

const TO_THE_END: usize = usize::MAX;

pub type Numbered<T> = std::pin::Pin<Box<dyn Stream<Item = (u64, T)> + Send>>;

/// The items, each with its number for its position.
pub fn numbered<T: Send + 'static>(
    items: Vec<T>,
) -> Resumable<u64, impl FnOnce(Option<u64>) -> Numbered<T>> {
    Resumable::new(move |last: Option<u64>| -> Numbered<T> {
        Box::pin(stream::iter((1..).zip(items).skip(last.unwrap_or(0) as usize)))
    })
}

/// Ann's, of 1 to 4.
fn four_sales() -> Resumable<u64, impl FnOnce(Option<u64>) -> Numbered<Sale>> {
    numbered((1..=4).map(|amount| Sale { name: "Ann".into(), amount }).collect())
}

/// The lines of the part files that have their final names, sorted.
pub fn committed(directory: &Path) -> Vec<String> {
    let parts = fs::read_dir(directory)
        .into_iter()
        .flatten()
        .map(Result::unwrap)
        .filter(|entry| entry.file_name().as_encoded_bytes()[0] != b'.');
    let text: String = parts.map(|entry| fs::read_to_string(entry.path()).unwrap()).collect();
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    lines.sort();
    lines
}
