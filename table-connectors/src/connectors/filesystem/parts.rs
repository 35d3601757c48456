//! The part files of a sink. Its methods block.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use table_runtime::io::{Disk, Staging};
use table_runtime::{Error, ErrorKind, Result, warn};

use super::failed;

pub struct Parts {
    directory: PathBuf,
    /// What each name starts with. Parts are read in the order of their names, so it holds the time.
    stem: String,
    count: u64,
    open: Option<Part>,
    /// With checkpoints, they give the parts their names.
    staging: Option<Staging>,
    disk: Disk,
}

struct Part {
    file: File,
    hidden: PathBuf,
    complete: PathBuf,
}

impl Parts {
    pub fn new(directory: PathBuf, staging: Option<&Staging>) -> Self {
        let micros = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
        let stem = staging
            .map_or_else(|| format!("{micros}-{:08x}", fastrand::u32(..)), Staging::new_stem);
        let disk = staging.map(|staging| staging.disk().clone()).unwrap_or_default();
        Self { directory, stem, count: 0, open: None, staging: staging.cloned(), disk }
    }

    /// Also removes what earlier runs have written after their last checkpoint.
    pub fn make_directory(&mut self) -> Result<()> {
        if self.directory.is_file() {
            let cause = "this is a file, and a sink's path is a directory for its part files";
            return Err(Error::new(ErrorKind::Io, cause).in_file(&self.directory));
        }
        self.disk.create_directory(&self.directory)?;
        let Some(staging) = &self.staging else { return Ok(()) };
        for entry in
            fs::read_dir(&self.directory).map_err(failed("list the directory", &self.directory))?
        {
            let entry = entry.map_err(failed("list the directory", &self.directory))?;
            if entry
                .file_name()
                .to_str()
                .and_then(|name| name.strip_prefix(".part-"))
                .is_some_and(|stem| staging.is_of_earlier_run(stem))
            {
                // Another sink of the job may be doing the same.
                self.disk
                    .remove(&entry.path())
                    .or_else(|error| if entry.path().exists() { Err(error) } else { Ok(()) })?;
            }
        }
        Ok(())
    }

    /// Starts a part if none is open.
    pub fn write(&mut self, records: &[u8]) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let part = self.open.take().map_or_else(|| self.start(), Ok)?;
        let Part { file, hidden, .. } = self.open.insert(part);
        self.disk.write(file, hidden, records)
    }

    /// Puts the open part on the disk, and gives it its final name, or has the next checkpoint do that.
    pub fn complete(&mut self) -> Result<()> {
        let Some(Part { file, hidden, complete }) = &self.open else { return Ok(()) };
        self.disk.sync(file, hidden)?;
        match &self.staging {
            Some(staging) => self
                .disk
                .sync_directory(&self.directory)
                .and_then(|()| staging.add(hidden, complete)),
            None => self.disk.rename(hidden, complete),
        }?;
        self.open = None;
        // A checkpoint syncs the directory after its own renames.
        if self.staging.is_none() {
            self.disk.sync_directory(&self.directory)?;
        }
        Ok(())
    }

    fn start(&mut self) -> Result<Part> {
        let name = format!("part-{}-{:08}", self.stem, self.count);
        self.count += 1;
        let hidden = self.directory.join(format!(".{name}.inprogress"));
        let file = self.disk.create(&hidden)?;
        Ok(Part { file, hidden, complete: self.directory.join(name) })
    }
}

/// With checkpoints, the next run writes those rows again.
impl Drop for Parts {
    fn drop(&mut self) {
        if let (Some(part), None) = (&self.open, &self.staging) {
            warn(format_args!(
                "{} stays hidden, since its job has not ended well",
                part.hidden.display()
            ));
        }
    }
}
