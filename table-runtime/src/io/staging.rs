//! Where sinks leave the files that a checkpoint is to commit.

use std::path::{self, Path};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use super::Disk;
use crate::{Error, ErrorKind, Result};

/// One for each run of a job with checkpoints.
#[derive(Clone)]
pub struct Staging(Arc<Shared>);

struct Shared {
    /// It stays the same through all the job's runs.
    job: String,
    /// When this run started, in microseconds.
    run: u128,
    sinks: AtomicUsize,
    renames: Mutex<Vec<(String, String)>>,
    disk: Disk,
}

impl Staging {
    pub(crate) fn new(job: String, disk: Disk) -> Self {
        let run = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
        Self(Arc::new(Shared { job, run, sinks: 0.into(), renames: Mutex::default(), disk }))
    }

    pub fn disk(&self) -> &Disk {
        &self.0.disk
    }

    /// A word for the names of one sink's files. It sorts after those of earlier runs.
    pub fn new_stem(&self) -> String {
        format!("{}-{}-{}", self.0.run, self.0.job, self.0.sinks.fetch_add(1, Relaxed))
    }

    /// Whether this starts with the stem of an earlier run. If its file is still hidden, no checkpoint
    /// has it. A later run counts as none, since the threads of a dropped job can outlast its lock.
    pub fn is_of_earlier_run(&self, stem: &str) -> bool {
        let mut words = stem.split('-');
        words.next().and_then(|run| run.parse().ok()).is_some_and(|run: u128| run < self.0.run)
            && words.next() == Some(&self.0.job)
    }

    /// The file is durable under its hidden name, and gets the other with the next checkpoint.
    pub fn add(&self, hidden: &Path, complete: &Path) -> Result<()> {
        let text = |path: &Path| {
            let absolute = path::absolute(path)
                .map_err(|error| Error::io("find the file", error).in_file(path))?;
            let not_text = |_| {
                Error::new(ErrorKind::Io, "with checkpoints, a sink's path must be UTF-8")
                    .in_file(path)
            };
            absolute.into_os_string().into_string().map_err(not_text)
        };
        let rename = (text(hidden)?, text(complete)?);
        self.0.renames.lock().unwrap_or_else(PoisonError::into_inner).push(rename);
        Ok(())
    }

    pub(crate) fn take(&self) -> Vec<(String, String)> {
        std::mem::take(&mut self.0.renames.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_removes_only_what_earlier_runs_of_its_job_have_left() {
        let staging = Staging::new("job".into(), Disk::default());
        let is_earlier = |run: u128, job| staging.is_of_earlier_run(&format!("{run}-{job}-0-1"));
        let run = staging.0.run;
        assert!(is_earlier(run - 1, "job"));
        assert!(
            !is_earlier(run, "job") && !is_earlier(run + 1, "job") && !is_earlier(run - 1, "other")
        );
    }
}
