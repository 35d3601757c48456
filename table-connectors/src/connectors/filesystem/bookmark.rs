//! How far each file of a table has been read.

use std::collections::BTreeMap;
use std::sync::Arc;

use table_core::persist::{Persist, load_bytes, store_bytes};

use super::content::Head;
use super::listing::{Listed, Name};
use super::stamp::Stamp;
use crate::framing::Place;

#[derive(Default, Clone)]
pub struct Bookmark {
    pub files: BTreeMap<Name, Entry>,
    /// Files that have been removed or replaced, the oldest first. One may yet turn up again.
    pub gone: Vec<Gone>,
}

#[derive(Clone)]
pub struct Gone {
    pub name: Name,
    /// When it was missed, in milliseconds since 1970.
    pub since: u64,
    pub entry: Entry,
}

#[derive(Clone)]
pub struct Entry {
    /// While the file has this stamp, it still begins with the text before `place`.
    pub stamp: Stamp,
    pub head: Head,
    /// Where its next record starts.
    pub place: Place,
    pub status: Status,
    /// Whether its text was not UTF-8, so that `place` is no offset in the file.
    pub is_transcoded: bool,
    /// The decoder's state at `place`. If it is `None` past the start, the text is decoded again for it.
    pub decoder: Option<Arc<[u8]>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Unread,
    /// It may have more records.
    Begun,
    /// Its whole records have been read. The rest is taken once the file is still.
    Waiting,
    Done,
}

table_core::persist_variants! { Status { Unread, Begun, Waiting, Done } }

impl Entry {
    pub fn unread(stamp: Stamp) -> Self {
        Self {
            stamp,
            head: Head::default(),
            place: Place::START,
            status: Status::Unread,
            is_transcoded: false,
            decoder: None,
        }
    }

    /// A decoder's state is left out where it is that of the entry before.
    fn store_after(&self, last_state: &mut Option<Arc<[u8]>>, out: &mut Vec<u8>) {
        self.head.store(out);
        (self.stamp, self.place, self.status, self.is_transcoded).store(out);
        let has_own_state = self.decoder != *last_state;
        has_own_state.store(out);
        if has_own_state {
            last_state.clone_from(&self.decoder);
            self.decoder.is_some().store(out);
            self.decoder.iter().for_each(|state| store_bytes(state, out));
        }
    }

    fn load_after(last_state: &mut Option<Arc<[u8]>>, saved: &mut &[u8]) -> Option<Self> {
        let (head, (stamp, place, status, is_transcoded), has_own_state) = Persist::load(saved)?;
        if has_own_state {
            *last_state = if bool::load(saved)? { Some(load_bytes(saved)?.into()) } else { None };
        }
        Some(Self { stamp, head, place, status, is_transcoded, decoder: last_state.clone() })
    }
}

impl Persist for Entry {
    fn store(&self, out: &mut Vec<u8>) {
        self.store_after(&mut None, out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        Self::load_after(&mut None, saved)
    }
}

impl Bookmark {
    /// `None` if the file is new, or has changed since its entry was made.
    pub fn entry(&self, file: &Listed) -> Option<&Entry> {
        self.files.get(&file.name).filter(|entry| entry.stamp == file.stamp)
    }

    pub fn status(&self, file: &Listed) -> Option<Status> {
        self.entry(file).map(|entry| entry.status)
    }

    /// Whether any of the file's text has been read.
    pub fn is_begun(&self, file: &Listed) -> bool {
        self.entry(file).is_some_and(|entry| entry.place.offset > 0)
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.gone.is_empty()
    }

    /// Whether it has just these files, each as it is now.
    pub fn agrees_with(&self, files: &[Listed]) -> bool {
        self.files.len() == files.len() && files.iter().all(|file| self.entry(file).is_some())
    }
}

impl Persist for Bookmark {
    fn store(&self, out: &mut Vec<u8>) {
        let mut last_state = None;
        (self.files.len(), self.gone.len()).store(out);
        for (name, entry) in &self.files {
            name.store(out);
            entry.store_after(&mut last_state, out);
        }
        for Gone { name, since, entry } in &self.gone {
            name.store(out);
            since.store(out);
            entry.store_after(&mut last_state, out);
        }
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let (files, gone) = <(usize, usize)>::load(saved)?;
        let (mut bookmark, mut last_state) = (Self::default(), None);
        for _ in 0..files {
            bookmark.files.insert(Name::load(saved)?, Entry::load_after(&mut last_state, saved)?);
        }
        for _ in 0..gone {
            let (name, since) = Persist::load(saved)?;
            bookmark.gone.push(Gone {
                name,
                since,
                entry: Entry::load_after(&mut last_state, saved)?,
            });
        }
        Some(bookmark)
    }
}
