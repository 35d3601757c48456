//! The position in a checkpoint of format 1, which knows a file by little more than its name.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;

use table_runtime::Result;

use crate::connectors::filesystem::bookmark::{Bookmark, Entry, Status};
use crate::connectors::filesystem::content::{Content, Head};
use crate::connectors::filesystem::failed;
use crate::connectors::filesystem::listing::{Listed, Name};
use crate::connectors::filesystem::stamp::Stamp;
use crate::connectors::filesystem::table::FileTable;
use crate::framing::{Ending, Place};

pub struct Names {
    done: BTreeSet<Name>,
    open: Option<OpenFile>,
}

struct OpenFile {
    name: Name,
    /// Where its next record starts.
    offset: u64,
    line: u64,
    /// Up to 64 bytes right before that.
    before: Vec<u8>,
    /// Whether they were its last.
    is_at_end: bool,
}

table_core::persist! {
    [] Names { done, open }
    [] OpenFile { name, offset, line, before, is_at_end }
}

impl Names {
    /// Hashes the files that have been read. A finished one counts as read up to the end that it has
    /// now, since nothing says where it ended then. `decoder` is the state in the open file.
    pub fn upgrade(
        self,
        table: &FileTable,
        decoder: &[u8],
        line_ends: [u8; 2],
    ) -> Result<Bookmark> {
        let files = table.files_if_any()?;
        let mut bookmark = Bookmark::default();
        for file in files.iter().filter(|file| self.done.contains(&file.name)) {
            bookmark.files.insert(file.name.clone(), finished(file, table, line_ends)?);
        }
        if let Some(open) = self.open {
            // With no checksum and no stamp, it is an entry that no file can continue.
            let mut entry = Entry {
                place: Place { offset: open.offset, line: open.line, ..Place::UNHASHED_START },
                status: if open.is_at_end { Status::Done } else { Status::Begun },
                decoder: Some(decoder.into()),
                ..Entry::unread(Stamp::default())
            };
            if let Some(file) = files.iter().find(|file| file.name == open.name) {
                open.recognize(file, table, line_ends, &mut entry)?;
            }
            bookmark.files.insert(open.name, entry);
        }
        Ok(bookmark)
    }
}

fn finished(listed: &Listed, table: &FileTable, line_ends: [u8; 2]) -> Result<Entry> {
    let mut entry = Entry { status: Status::Done, ..Entry::unread(listed.stamp) };
    if listed.facts.is_file() {
        let file = File::open(&listed.path).map_err(failed("open the file", &listed.path))?;
        entry.head = Head::of(&file, &listed.path, table.charset)?;
        let mut content = Content::open(&file, &listed.path, listed.stamp.length, table.charset)?;
        let last = content.pass(&mut entry.place, u64::MAX)?;
        entry.place.ending = last.map_or(Ending::Whole, |last| Ending::of(last, line_ends));
        entry.is_transcoded = content.encoding.is_some();
    }
    Ok(entry)
}

impl OpenFile {
    /// Completes the entry, if the file has the bytes that it had before the offset.
    fn recognize(
        &self,
        listed: &Listed,
        table: &FileTable,
        line_ends: [u8; 2],
        entry: &mut Entry,
    ) -> Result<()> {
        let path = &listed.path;
        let file = File::open(path).map_err(failed("open the file", path))?;
        entry.head = Head::of(&file, path, table.charset)?;
        let mut content = Content::open(&file, path, u64::MAX, table.charset)?;
        let (mut place, mut before) = (Place { line: self.line, ..Place::START }, Vec::new());
        content.pass(&mut place, self.offset.saturating_sub(self.before.len() as u64))?;
        let read = content.by_ref().take(self.before.len() as u64).read_to_end(&mut before);
        read.map_err(failed("read the file", path))?;
        place.pass(&before);
        if place.offset != self.offset || before != self.before {
            return Ok(());
        }
        if let Some(last) = before.last().filter(|_| self.is_at_end) {
            place.ending = Ending::of(*last, line_ends);
        }
        (entry.stamp, entry.place, entry.status) = (listed.stamp, place, Status::Begun);
        entry.is_transcoded = content.encoding.is_some();
        Ok(())
    }
}
