//! What the thread tells the job of one table.

use table_core::Datum;

use super::progress::Progress;

/// A value as the log has it.
#[derive(Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    Null,
    /// PostgreSQL leaves out a large value that an update has not touched.
    Unchanged,
    Text(&'a str),
}

impl<'a> Cell<'a> {
    pub fn text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

pub enum Change {
    Upsert(Upsert),
    /// Of the row with this key.
    Delete(String),
    /// Of all rows of these parts.
    Clear(Vec<u32>),
    Progress(Box<Progress>),
}

pub struct Upsert {
    pub key: String,
    /// If the key has changed.
    pub old_key: Option<String>,
    pub part: u32,
    /// One for each column of the scan. `None` for one that is unchanged.
    pub values: Vec<Option<Datum>>,
}

impl Change {
    /// About how much memory it takes, in units of a small change.
    pub fn weight(&self) -> usize {
        let Self::Upsert(Upsert { values, .. }) = self else { return 1 };
        1 + values.iter().flatten().map(heap_size).sum::<usize>() / 1024
    }
}

fn heap_size(value: &Datum) -> usize {
    match value {
        Datum::Text(text) => text.len(),
        Datum::Bytes(bytes) => bytes.len(),
        Datum::Array(elements) => {
            elements.iter().map(|own| size_of::<Datum>() + heap_size(own)).sum()
        }
        _ => 0,
    }
}
