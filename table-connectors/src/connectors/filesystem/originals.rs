//! Tells whether a new file may be a copy that is about to take the place of another.
//!
//! While a file is compressed, linked or copied away, a listing shows it under both names.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek};

use table_runtime::Result;

use super::bookmark::{Bookmark, Entry};
use super::charset::Charset;
use super::clue::{Clue, MOST_PER_CLUE, unpacked_name};
use super::content::{Content, Head};
use super::listing::{Listed, Name};
use super::opener::stamp_of;
use super::{failed, open_if_there};

const COMPARED_BYTES: u64 = 8 * 1024;

/// The files that are there now, by what their copies would have in common with them.
pub struct Originals<'a> {
    by_clue: HashMap<Clue<'a>, Vec<Original<'a>>>,
    by_head: HashMap<&'a Head, Vec<Original<'a>>>,
    charset: Charset,
}

/// A file that has only just come has no entry.
type Original<'a> = (&'a Listed, Option<&'a Entry>);

impl<'a> Originals<'a> {
    /// Files that come together are separate deliveries, unless one is named as the other compressed.
    pub fn new(files: &'a [Listed], bookmark: &'a Bookmark, charset: Charset) -> Self {
        let mut originals = Self { by_clue: HashMap::new(), by_head: HashMap::new(), charset };
        for file in files.iter().filter(|file| file.facts.is_file()) {
            let entry = bookmark.entry(file);
            let mut add = |clue| originals.by_clue.entry(clue).or_default().push((file, entry));
            match entry {
                Some(known) => {
                    Clue::of_original(&file.name, known).into_iter().for_each(&mut add);
                    if file.stamp.identity.is_known() {
                        add(Clue::Identity(file.stamp.identity));
                    }
                    originals.by_head.entry(&known.head).or_default().push((file, entry));
                }
                None if unpacked_name(&file.name).is_none() => add(Clue::Packed(&file.name)),
                None => {}
            }
        }
        originals
    }

    /// Whether the file has, so far, only text of one that it is tied to. That one must not be among
    /// the `excluded`.
    pub fn may_have_copy(&self, file: &'a Listed, excluded: &HashSet<&Name>) -> Result<bool> {
        let Some(mut copy) = open_if_there(&file.path)? else { return Ok(false) };
        // `cp -p` has set its time back since the listing, and the next scan will go by that time.
        if stamp_of(&copy, &file.path)?.modified < file.stamp.modified {
            return Ok(true);
        }
        let head = Head::of(&copy, &file.path, self.charset)?;
        let tied = Clue::of_file(file, &head).filter_map(|clue| self.by_clue.get(&clue)).flatten();
        // `cp -p` gives a copy its original's time only once the copy is whole.
        let alike = self.by_head.get(&head).into_iter().flatten().rev();
        let longer = alike.filter(|(original, _)| original.stamp.length > file.stamp.length);
        for original in tied.take(MOST_PER_CLUE).chain(longer.take(MOST_PER_CLUE)) {
            if original.0.name != file.name && !excluded.contains(&original.0.name) {
                copy.rewind().map_err(failed("seek in the file", &file.path))?;
                if self.may_be_copy((&copy, file), *original)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// An original that has gone or been emptied since the listing is left to the next scan.
    fn may_be_copy(
        &self,
        (copy, file): (&File, &Listed),
        (listed, entry): Original<'_>,
    ) -> Result<bool> {
        let path = &listed.path;
        let Some(original) = open_if_there(path)? else { return Ok(true) };
        let head = Head::of(&original, path, self.charset)?;
        // This scan reads no more than it has listed. To release the file for later text would let the next one pass that.
        let start = Content::open(copy, &file.path, file.stamp.length, self.charset)?;
        let whole = Content::open(&original, path, u64::MAX, self.charset)?;
        if begins_with(whole, start).map_err(failed("read the file", &file.path))? {
            return Ok(true);
        }
        let now = stamp_of(&original, path)?;
        Ok(now.identity != listed.stamp.identity
            || now.length < listed.stamp.length
            || (now != listed.stamp && entry.is_some_and(|entry| !head.agrees_with(&entry.head))))
    }
}

fn begins_with(mut whole: impl Read, mut start: impl Read) -> io::Result<bool> {
    let (mut expected, mut found) = (Vec::new(), Vec::new());
    loop {
        expected.clear();
        found.clear();
        let count = start.by_ref().take(COMPARED_BYTES).read_to_end(&mut expected)?;
        whole.by_ref().take(count as u64).read_to_end(&mut found)?;
        if count == 0 || expected != found {
            return Ok(count == 0);
        }
    }
}
