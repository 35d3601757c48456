//! Where a record came from.

use std::fmt;
use std::path::{Path, PathBuf};

/// Lines and rows are counted from 1. Without its number, a place is the whole file or connection.
#[derive(Debug, Clone)]
pub enum RecordPlace {
    File {
        path: PathBuf,
        line: Option<u64>,
    },
    Socket {
        address: String,
        line: Option<u64>,
    },
    Message {
        topic: String,
        partition: i32,
        offset: i64,
    },
    /// The only split of a table has an empty name.
    Split {
        table: &'static str,
        split: String,
        record: Option<u64>,
    },
    Input {
        table: &'static str,
        row: u64,
    },
    Lookup {
        table: &'static str,
        key: String,
    },
}

impl RecordPlace {
    /// A binary file has no lines, and gives 0.
    #[must_use]
    pub fn at_line(mut self, number: u64) -> Self {
        if let Self::File { line, .. } | Self::Socket { line, .. } = &mut self {
            *line = (number > 0).then_some(number);
        }
        self
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        if let Self::File { path, .. } = self { Some(path) } else { None }
    }

    pub(crate) fn line(&self) -> Option<u64> {
        if let Self::File { line, .. } | Self::Socket { line, .. } = self { *line } else { None }
    }

    /// The topic, the partition and the offset.
    pub(crate) fn message(&self) -> Option<(&str, i32, i64)> {
        if let Self::Message { topic, partition, offset } = self {
            Some((topic, *partition, *offset))
        } else {
            None
        }
    }
}

impl fmt::Display for RecordPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File { path, line: Some(line) } => write!(f, "{}:{line}", path.display()),
            Self::File { path, line: None } => write!(f, "{}", path.display()),
            Self::Socket { address, line: Some(line) } => write!(f, "line {line} from {address}"),
            Self::Socket { address, line: None } => f.write_str(address),
            Self::Message { topic, partition, offset } => {
                write!(f, "topic `{topic}`, partition {partition}, offset {offset}")
            }
            Self::Split { table, split, record } => {
                record.iter().try_for_each(|record| write!(f, "record {record} of "))?;
                if !split.is_empty() {
                    write!(f, "the split `{split}` of ")?;
                }
                write!(f, "`{table}`")
            }
            Self::Input { table, row } => write!(f, "row {row} of `{table}`"),
            Self::Lookup { table, key } => write!(f, "key {key} of `{table}`"),
        }
    }
}
