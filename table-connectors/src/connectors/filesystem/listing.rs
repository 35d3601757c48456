//! The files that a path stands for.

use std::error::Error as _;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

use table_core::pattern::Regex;
use table_core::sort::sort_by;
use table_runtime::{Error, Result};

use super::failed;
use super::stamp::Stamp;

/// A file's path below that of its table.
pub type Name = Vec<u8>;

pub struct Listed {
    pub name: Name,
    pub path: PathBuf,
    pub facts: Metadata,
    pub stamp: Stamp,
}

/// The file at `root`, or those below it in the order of their names. With a `pattern`, only those
/// whose absolute path it matches, or that of a directory above them.
pub fn files(root: &Path, pattern: Option<&Regex>) -> Result<Vec<Listed>> {
    let (mut waiting, mut found) = (vec![(root.to_owned(), pattern)], Vec::new());
    while let Some((path, pattern)) = waiting.pop() {
        let metadata = match fs::metadata(&path) {
            // It has gone since its directory was listed, and is no broken link.
            Err(error)
                if error.kind() == ErrorKind::NotFound && path != root && !path.is_symlink() =>
            {
                continue;
            }
            metadata => metadata.map_err(failed("open the file", &path))?,
        };
        let unmet = pattern.filter(|pattern| !matches(pattern, &path));
        if metadata.is_dir() {
            let entries = match visible_entries(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound && path != root => continue,
                entries => entries.map_err(failed("list the directory", &path))?,
            };
            waiting.extend(entries.into_iter().rev().map(|entry| (entry, unmet)));
        } else if unmet.is_none() {
            let name =
                path.strip_prefix(root).unwrap_or(&path).as_os_str().as_encoded_bytes().to_vec();
            found.push(Listed { name, path, stamp: Stamp::of(&metadata), facts: metadata });
        }
    }
    Ok(found)
}

/// Whether [`files`] has failed because `root` is not there.
pub fn is_not_found(error: &Error, root: &Path) -> bool {
    let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
    error.file() == Some(root) && cause.is_some_and(|cause| cause.kind() == ErrorKind::NotFound)
}

/// For a message.
pub fn path_of(root: &Path, name: &Name) -> PathBuf {
    if name.is_empty() { root.to_owned() } else { root.join(&*String::from_utf8_lossy(name)) }
}

pub fn absolute(path: &Path) -> String {
    path::absolute(path).as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

pub fn matches(pattern: &Regex, path: &Path) -> bool {
    pattern.is_match(&absolute(path)).unwrap_or(false)
}

/// As in Flink, a name that starts with `.` or `_` is a file that is not ready or holds no data.
pub fn is_visible(name: &OsStr) -> bool {
    !matches!(name.as_encoded_bytes(), [b'.' | b'_', ..])
}

pub fn visible_entries(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        if is_visible(&entry.file_name()) {
            paths.push(entry.path());
        }
    }
    sort_by(&mut paths, Ord::cmp);
    Ok(paths)
}
