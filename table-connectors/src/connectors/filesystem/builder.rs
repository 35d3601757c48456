//! Files and directories.

use std::marker::PhantomData;
use std::path::PathBuf;
use std::time::Duration;

use super::{FileSink, FileSource, Location, descriptor as filesystem};
use table_core::InputType;
use table_core::connector::Options;
use table_runtime::Result;
use table_runtime::api::sink::IntoSink;
use table_runtime::api::source::{IntoSource, Pick};
use table_runtime::io::sink::Connected;
use table_runtime::io::source::Scan;

use crate::builder::{Bounded, Format, Reads, Unbounded, ViaConnector, Writes, setters};
use crate::codec::FromRecord;
use crate::formats::csv::builder::Csv;

/// The `filesystem` connector: a file or a directory to read, or a directory to write part files to.
///
/// Its format is [`Csv`] with a header, unless it is given another. Nothing is opened until the
/// query runs, and only the columns that the query uses are decoded.
#[derive(Debug, Clone)]
#[must_use]
pub struct FileSystem<F = Csv, End = Bounded> {
    path: PathBuf,
    options: Options,
    format: F,
    end: PhantomData<End>,
}

impl FileSystem {
    /// The file or directory at `path`. A file whose name ends in `.gz` is read as gzip.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            options: Options::default(),
            format: Csv::new(),
            end: PhantomData,
        }
    }
}

impl<F: Format, End> FileSystem<F, End> {
    /// The format of the files.
    pub fn format<G: Format>(self, format: G) -> FileSystem<G, End> {
        FileSystem { path: self.path, options: self.options, format, end: PhantomData }
    }

    /// Looks this often, for ever, for new files and for lines that have been added to others.
    pub fn watch(self, interval: Duration) -> FileSystem<F, Unbounded> {
        let options = self.options.with_duration(filesystem::MONITOR_INTERVAL, interval);
        FileSystem { path: self.path, options, format: self.format, end: PhantomData }
    }

    setters! {
        /// Reads only the files whose whole absolute path this regular expression matches.
        path_pattern(pattern: impl Into<String>) => with(filesystem::PATH_PATTERN, pattern.into());
        /// Reads files in this character set, such as `"windows-1252"`, unless they have a byte order mark.
        charset(name: impl Into<String>) => with(filesystem::CHARSET, name.into());
        /// Completes a part file when it has this many bytes, in place of 128 MiB.
        roll_at_size(bytes: u64) => with(filesystem::FILE_SIZE, bytes);
        /// Completes a part file this long after its first row, in place of 30 minutes.
        roll_after(age: Duration) => with_duration(filesystem::ROLLOVER, age);
        /// Completes a part file this long after its last row, in place of 30 minutes.
        roll_when_quiet_for(length: Duration) => with_duration(filesystem::INACTIVITY, length);
    }

    fn location(self) -> Location {
        Location { path: self.path, options: self.options.with_all("", &self.format.options(true)) }
    }
}

#[diagnostic::do_not_recommend]
impl<T: InputType, C: Pick<T::Table, Row: FromRecord>, F: Reads<T::Form>, End>
    IntoSource<T, C, ViaConnector<End>> for FileSystem<F, End>
{
    type Source = Result<FileSource<C::Row, F::Decoder>>;

    fn into_source(self, scan: Scan) -> Self::Source {
        super::source::source_at(&self.location(), &scan)
    }
}

#[diagnostic::do_not_recommend]
impl<Item, Form, F: Writes<Form>> IntoSink<Item, Form, ViaConnector<()>> for FileSystem<F> {
    type Target = Connected<FileSink>;

    fn into_target(self, scan: Scan) -> Self::Target {
        Connected::new(self.location(), scan)
    }
}
