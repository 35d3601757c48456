//! Finds out whether a replay reads just the text that was read before.

use std::collections::BTreeMap;

use table_runtime::{Error, ErrorKind, Result};

use super::bookmark::{Bookmark, Entry};
use super::listing::{Name, path_of};
use super::stillness::Stillness;
use super::survey::survey;
use super::table::FileTable;

/// How many bytes of each file had been read, by the name that it has now.
pub struct ReplayEnd(BTreeMap<Name, u64>);

impl ReplayEnd {
    /// Fails if some of that text is gone.
    pub fn of(table: &FileTable, mut saved: Bookmark) -> Result<Self> {
        let files = table.files_if_any()?;
        let missed = survey(&mut saved, &files, table.charset, &Stillness::default())?.missed;
        match missed.iter().chain(&saved.gone).find(|gone| gone.entry.place.offset > 0) {
            Some(gone) => Err(refusal(table, &gone.name, "has changed or is gone")),
            None => Ok(Self(offsets(&saved.files))),
        }
    }

    /// `files` have given as many rows as before.
    pub fn check(&self, table: &FileTable, files: &BTreeMap<Name, Entry>) -> Result<()> {
        let (before, now) = (&self.0, offsets(files));
        let moved =
            before.keys().chain(now.keys()).find(|name| before.get(*name) != now.get(*name));
        moved.map_or(Ok(()), |name| {
            Err(refusal(table, name, "comes in another order, or has other rows that can be read"))
        })
    }
}

fn offsets(files: &BTreeMap<Name, Entry>) -> BTreeMap<Name, u64> {
    let offsets = files.iter().map(|(name, entry)| (name.clone(), entry.place.offset));
    offsets.filter(|(_, offset)| *offset > 0).collect()
}

fn refusal(table: &FileTable, name: &Name, why: &str) -> Error {
    let cause = format!("the file {} {why}", path_of(&table.root, name).display());
    Error::new(ErrorKind::Checkpoint, cause)
}
