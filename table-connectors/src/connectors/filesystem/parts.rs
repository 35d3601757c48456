//! The part files of a sink. Its methods block.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};

use table_core::persist::Persist;
use table_runtime::io::sink::JobRun;
use table_runtime::{Error, ErrorKind, Result, warn};

use super::failed;

pub struct Parts {
    directory: PathBuf,
    /// What each name starts with. Parts are read in the order of their names, so it holds the time.
    stem: String,
    count: u64,
    open: Option<PartFile>,
    run: JobRun,
    /// With checkpoints, the parts that are complete, and that the next checkpoint gives their names.
    uncommitted: Option<Vec<Rename>>,
}

/// A part's hidden and final path. They are absolute, since the next run may start elsewhere.
type Rename = (String, String);

struct PartFile {
    file: File,
    hidden: PathBuf,
    complete: PathBuf,
}

impl Parts {
    pub fn new(directory: PathBuf, run: Option<&JobRun>) -> Self {
        let (uncommitted, run) =
            (run.map(|_| Vec::new()), run.cloned().unwrap_or_else(JobRun::only));
        let stem = format!("{}-{}-{}", run.started(), run.job(), run.next_number());
        Self { directory, stem, count: 0, open: None, run, uncommitted }
    }

    pub fn make_directory(&mut self) -> Result<()> {
        if self.directory.is_file() {
            let cause = "this is a file, and a sink's path is a directory for its part files";
            return Err(Error::new(ErrorKind::Io, cause).in_file(&self.directory));
        }
        self.run.disk().create_directory(&self.directory)
    }

    /// Starts a part if none is open.
    pub fn write(&mut self, records: &[u8]) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let part = self.open.take().map_or_else(|| self.start(), Ok)?;
        let PartFile { file, hidden, .. } = self.open.insert(part);
        self.run.disk().write(file, hidden, records)
    }

    /// Puts the open part on the disk, and gives it its final name, or has the next checkpoint do that.
    pub fn complete(&mut self) -> Result<()> {
        let Some(PartFile { file, hidden, complete }) = &self.open else { return Ok(()) };
        let disk = self.run.disk();
        disk.sync(file, hidden)?;
        match &mut self.uncommitted {
            Some(uncommitted) => uncommitted.push((absolute(hidden)?, absolute(complete)?)),
            None => disk.rename(hidden, complete)?,
        }
        self.open = None;
        disk.sync_directory(&self.directory)
    }

    pub fn prepare(&mut self) -> Option<Vec<u8>> {
        let (uncommitted, mut prepared) = (std::mem::take(self.uncommitted.as_mut()?), Vec::new());
        uncommitted.store(&mut prepared);
        (!uncommitted.is_empty()).then_some(prepared)
    }

    pub fn commit(&mut self, mut prepared: &[u8]) -> Result<()> {
        let damaged = || Error::new(ErrorKind::Checkpoint, "its list of part files is damaged");
        let renames = Vec::<Rename>::load(&mut prepared).ok_or_else(damaged)?;
        let (disk, mut directories) = (self.run.disk(), BTreeSet::new());
        for (hidden, complete) in &renames {
            // An earlier run may have renamed its part, and a reader may have taken that away.
            let is_done =
                || !hidden.contains(&self.stem) && matches!(fs::exists(hidden), Ok(false));
            if !is_done() {
                let renamed = disk.rename(hidden.as_ref(), complete.as_ref());
                renamed.or_else(|error| if is_done() { Ok(()) } else { Err(error) })?;
            }
            directories.extend(Path::new(complete).parent().filter(|own| own.is_dir()));
        }
        directories.into_iter().try_for_each(|directory| disk.sync_directory(directory))
    }

    /// Removes what earlier runs have written after their last checkpoint.
    pub fn abort(&mut self) -> Result<()> {
        let unlisted = || failed("list the directory", &self.directory);
        for entry in fs::read_dir(&self.directory).map_err(unlisted())? {
            let entry = entry.map_err(unlisted())?;
            if is_of_earlier_run(&entry.file_name().to_string_lossy(), &self.run) {
                self.run.disk().remove(&entry.path())?;
            }
        }
        Ok(())
    }

    fn start(&mut self) -> Result<PartFile> {
        let name = format!("part-{}-{:08}", self.stem, self.count);
        self.count += 1;
        let hidden = self.directory.join(format!(".{name}.inprogress"));
        let file = self.run.disk().create(&hidden)?;
        Ok(PartFile { file, hidden, complete: self.directory.join(name) })
    }
}

/// Whether this is a hidden part of an earlier run of the same job. A later run counts as none, since
/// the threads of a dropped job can outlast its lock.
fn is_of_earlier_run(name: &str, run: &JobRun) -> bool {
    let mut words = name.strip_prefix(".part-").unwrap_or_default().split('-');
    let started = words.next().and_then(|started| started.parse::<u128>().ok());
    started.is_some_and(|started| started < run.started()) && words.next() == Some(run.job())
}

fn absolute(path: &Path) -> Result<String> {
    let not_text = |_| {
        Error::new(ErrorKind::Io, "with checkpoints, a sink's path must be UTF-8").in_file(path)
    };
    let absolute = path::absolute(path).map_err(failed("find the file", path))?;
    absolute.into_os_string().into_string().map_err(not_text)
}

/// With checkpoints, the next run writes those rows again.
impl Drop for Parts {
    fn drop(&mut self) {
        if let (Some(part), None) = (&self.open, &self.uncommitted) {
            warn(format_args!(
                "{} stays hidden, since its job has not ended well",
                part.hidden.display()
            ));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_removes_only_what_earlier_runs_of_its_job_have_left() {
        let run = JobRun::only();
        let (now, job) = (run.started(), run.job());
        let is_earlier =
            |started, job| is_of_earlier_run(&format!(".part-{started}-{job}-0-1"), &run);
        assert!(is_earlier(now - 1, job));
        assert!(
            !is_earlier(now, job) && !is_earlier(now + 1, job) && !is_earlier(now - 1, "other")
        );
    }
}
