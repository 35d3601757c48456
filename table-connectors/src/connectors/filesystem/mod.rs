//! The `filesystem` connector.

mod bookmark;
pub mod builder;
mod charset;
mod clue;
mod content;
mod describe;
pub mod descriptor;
mod enumerator;
mod format_1;
mod listing;
mod opener;
mod order;
mod originals;
mod overlap;
mod parts;
mod replay;
mod scans;
mod sink;
mod source;
mod split;
mod stamp;
mod stillness;
mod survey;
mod table;
mod unpack;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use self::descriptor as filesystem;
pub use sink::FileSink;
pub use source::FileSource;
use table_core::connector::Options;
use table_runtime::Error;

/// A table's options. Its path is apart from them, since one from Rust need not be text.
#[derive(Debug, Clone)]
pub struct Location {
    pub path: PathBuf,
    pub options: Options,
}

impl From<Options> for Location {
    fn from(options: Options) -> Self {
        let path = options.text(filesystem::PATH).unwrap_or_default();
        let path = path.strip_prefix("file://").or(path.strip_prefix("file:")).unwrap_or(path);
        Self { path: path.into(), options }
    }
}

/// `None` if the file has gone since it was listed.
fn open_if_there(path: &Path) -> Result<Option<File>, Error> {
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some).map_err(failed("open the file", path)),
    }
}

fn failed<'a>(action: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
    move |error| Error::io(action, error).in_file(path)
}
