//! Finds and reads the checkpoint that a job resumes from. It blocks, and writes nothing.

use std::fs;
use std::path::{Path, PathBuf};

use super::history::{self, NUMBERED, number_after};
use super::manifest::{Contents, SavedPart};
use super::{blobs, refusal};
use crate::{Error, ErrorKind, Result};

/// With the number of the last checkpoint that an earlier statement has undone by going back.
pub const UNDONE: &str = "undone-";

#[derive(Default)]
pub struct Start {
    /// With the path of its manifest.
    pub saved: Option<(Contents, PathBuf)>,
    /// Whether that is one which the user has named.
    pub goes_back: bool,
    /// If the job goes back, the checkpoint that it leaves, whose sinks may still have to commit.
    pub newest: Option<Contents>,
}

impl Start {
    /// `names` are those of the files in the job's directory. A job goes back only once, or each restart would undo
    /// all since.
    pub fn find(
        directory: &Path,
        names: &[String],
        resume_from: Option<&str>,
        job: u64,
    ) -> Result<Self> {
        let number = history::numbers(NUMBERED, names).pop().unwrap_or(0);
        let newest_path = directory.join(format!("{NUMBERED}{number}"));
        let is_undone = history::numbers(UNDONE, names).pop().is_some_and(|last| last >= number);
        let newest = match resume_from {
            _ if number == 0 => None,
            Some(wanted) => {
                Some(read_manifest(&newest_path).map_err(|error| unknown_return(error, wanted))?)
            }
            None => is_undone.then(|| read_manifest(&newest_path)).transpose()?,
        };
        let wanted = resume_from
            .filter(|_| newest.as_ref().and_then(|own| own.went_back_to.as_deref()) != resume_from);
        let named = wanted.map(|wanted| history::locate(directory, job, wanted)).transpose()?;
        let whole = |path: PathBuf| read_whole(&path).map(|contents| Some((contents, path)));
        Ok(match named.flatten() {
            Some(path) => Self { saved: whole(path)?, goes_back: true, newest },
            None if is_undone || number == 0 => Self { newest, ..Self::default() },
            None => Self { saved: whole(newest_path)?, ..Self::default() },
        })
    }
}

/// Reads a manifest, but not its blobs.
pub fn read_manifest(path: &Path) -> Result<Contents> {
    let number = path.file_name().and_then(|name| number_after(NUMBERED, name.to_str()?));
    let bytes = fs::read(path).map_err(|error| Error::io("read the file", error));
    let mut contents = bytes
        .and_then(|bytes| Contents::read(&bytes, number))
        .map_err(|error| error.in_file(path))?;
    contents.chains.directory = path.parent().unwrap_or(path).to_owned();
    Ok(contents)
}

/// Reads a manifest, and checks all its blobs, so that no damage shows only in the middle of a restore.
pub fn read_whole(path: &Path) -> Result<Contents> {
    let mut contents = read_manifest(path)?;
    let directory = &contents.chains.directory;
    for SavedPart { state, blob, .. } in &mut contents.parts {
        blob.map_or(Ok(()), |blob| {
            blobs::read(&blob, directory, &mut |bytes| state.extend_from_slice(bytes))
        })?;
    }
    contents
        .chains
        .blobs()
        .iter()
        .try_for_each(|blob| blobs::read(blob, directory, &mut |_| {}))?;
    Ok(contents)
}

/// The newest manifest says whether the job has gone back to `wanted` already.
fn unknown_return(error: Error, wanted: &str) -> Error {
    match error.file().filter(|_| error.kind() == ErrorKind::Checkpoint) {
        Some(path) => refusal(format!(
            "{}; or remove just this file to go back to `{wanted}`",
            error.reason()
        ))
        .in_file(path),
        None => error,
    }
}
