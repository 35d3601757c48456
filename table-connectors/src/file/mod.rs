//! The `filesystem` connector.

mod bookmark;
pub mod charset;
pub mod chunks;
mod content;
pub mod format_1;
mod listing;
mod overlap;
mod parts;
mod reader;
mod scans;
mod shelf;
mod sink;
mod source;
mod stamp;
mod stillness;
mod survey;
mod unpack;

use std::io;
use std::path::{Path, PathBuf};

pub use bookmark::{Bookmark, Entry, Status};
pub use listing::Name;
pub use shelf::Shelf;
pub use sink::FileSink;
pub use source::FileSource;
use table_core::connector::{Options, filesystem};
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

fn failed<'a>(action: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
    move |error| Error::io(action, error).in_file(path)
}
