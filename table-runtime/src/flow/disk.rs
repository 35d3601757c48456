//! The steps that make a file durable. Tests can make each of them fail.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::sync::Arc;

use crate::{Error, Result};

#[cfg(unix)]
const PRIVATE_FILE: u32 = 0o600;
#[cfg(unix)]
const PRIVATE_DIRECTORY: u32 = 0o700;

type Fault = Arc<dyn Fn(&str) -> io::Result<()> + Send + Sync>;

#[derive(Clone, Default)]
pub struct Disk(Option<Fault>);

impl Disk {
    pub(crate) fn faulty(fault: Fault) -> Self {
        Self(Some(fault))
    }

    /// `action` continues "cannot".
    pub(crate) fn step<T>(
        &self,
        action: &str,
        path: &Path,
        step: impl FnOnce() -> io::Result<T>,
    ) -> Result<T> {
        let allowed = self.0.as_ref().map_or(Ok(()), |fault| fault(action));
        allowed.and_then(|()| step()).map_err(|error| Error::io(action, error).in_file(path))
    }

    pub fn create(&self, path: &Path) -> Result<File> {
        self.step("create the file", path, || File::create(path))
    }

    /// Creates a file that only its owner can read, in the place of any other of that name.
    pub(crate) fn create_private(&self, path: &Path) -> Result<File> {
        self.step("create the file", path, || {
            // A file that is there would keep its mode, and whoever has it open.
            let _ = fs::remove_file(path);
            private_file().write(true).create_new(true).open(path)
        })
    }

    pub fn write(&self, mut file: &File, path: &Path, bytes: &[u8]) -> Result<()> {
        self.step("write the file", path, || file.write_all(bytes))
    }

    pub fn sync(&self, file: &File, path: &Path) -> Result<()> {
        self.step("sync the file", path, || file.sync_all())
    }

    pub fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        self.step("rename the file", from, || fs::rename(from, to))
    }

    pub fn remove(&self, path: &Path) -> Result<()> {
        self.step("remove the file", path, || fs::remove_file(path))
    }

    /// Makes the names in it durable. Only Unix lets a directory be opened for that.
    pub fn sync_directory(&self, path: &Path) -> Result<()> {
        self.step("sync the directory", path, || {
            if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) }
        })
    }

    /// Makes it, with those above it, so that it lasts.
    pub fn create_directory(&self, path: &Path) -> Result<()> {
        self.create_with(&mut DirBuilder::new(), path)
    }

    /// As [`Disk::create_directory`], for its owner alone. Those above it may come to hold a sink's
    /// files too, and so get the usual mode.
    pub(crate) fn create_private_directory(&self, path: &Path) -> Result<()> {
        if let Some(parent) = path.parent().filter(|parent| !parent.as_os_str().is_empty()) {
            self.create_directory(parent)?;
        }
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        builder.mode(PRIVATE_DIRECTORY);
        self.create_with(&mut builder, path)
    }

    fn create_with(&self, builder: &mut DirBuilder, path: &Path) -> Result<()> {
        let missing = path
            .ancestors()
            .take_while(|above| !above.as_os_str().is_empty() && !above.is_dir())
            .count();
        self.step("create the directory", path, || builder.recursive(true).create(path))?;
        let mut parents = path.ancestors().skip(1).take(missing);
        parents.try_for_each(|parent| {
            self.sync_directory(if parent.as_os_str().is_empty() { ".".as_ref() } else { parent })
        })
    }
}

/// Options that create a file for its owner alone. Systems other than Unix go by its directory.
pub(crate) fn private_file() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = File::options();
    #[cfg(unix)]
    options.mode(PRIVATE_FILE);
    options
}

/// Takes from others what an earlier release has let them read. Some file systems have no modes, and
/// a job must run on those too, so a failure is passed over.
#[cfg(unix)]
pub(crate) fn make_private(path: &Path) {
    let mode = if path.is_dir() { PRIVATE_DIRECTORY } else { PRIVATE_FILE };
    let _ = fs::set_permissions(path, fs::Permissions::from_mode(mode));
}

#[cfg(not(unix))]
pub(crate) fn make_private(_: &Path) {}
