//! Finds out whether a job would resume from its checkpoint, without a lock and without writing.

use super::history::{self, NUMBERED};
use super::store::read_whole;
use super::{Checkpoints, JobParts, refusal};
use crate::Result;

impl Checkpoints {
    /// The job has the checkpoint's state afterwards, and must not run.
    pub(crate) fn check(&self, job: &mut dyn JobParts) -> Result<()> {
        let wanted =
            self.resume_from.as_ref().map(|name| history::locate(&self.directory, self.job, name));
        let names = if self.directory.is_dir() {
            history::file_names(&self.directory)?
        } else {
            Vec::new()
        };
        let newest = history::numbers(NUMBERED, &names).pop();
        let newest = newest.map(|number| self.directory.join(format!("{NUMBERED}{number}")));
        match wanted.transpose()?.flatten().or(newest) {
            Some(path) => {
                let restored = job.restore_or_replay(&read_whole(&path)?, &self.recovery);
                restored.map(drop).map_err(|error| error.in_file(&path))
            }
            // A later statement may not have begun yet.
            None if self.job > 1 => Ok(()),
            None => {
                Err(refusal("there is no checkpoint here to resume from").in_file(&self.directory))
            }
        }
    }
}
