//! The records of one state, in a section of bytes for each key group.
//!
//! A record is its ordinal, its length and its bytes. The ordinals put the records of all sections back
//! into one order, so a job that resumes emits its rows as one that never stopped.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use foldhash::fast::RandomState;
use table_core::Value;
use table_core::persist::{Persist, load_bytes, store_bytes};

use super::{KeyGroup, KeyGroupSet, KeyMask};
use crate::{Error, ErrorKind, Result};

/// By the number of the key group.
pub(super) type Sections<'a> = BTreeMap<usize, Cow<'a, [u8]>>;

/// The section of the records that have no key.
pub(super) const UNKEYED: usize = KeyGroup::COUNT;

/// Sorts the records that a state saves into their sections.
pub struct RecordWriter {
    mask: KeyMask,
    /// `None` for all key groups.
    wanted: Option<KeyGroupSet>,
    sections: HashMap<usize, Vec<u8>, RandomState>,
    record: Vec<u8>,
}

impl RecordWriter {
    pub(super) fn new(mask: KeyMask, wanted: Option<KeyGroupSet>) -> Self {
        Self { mask, wanted, sections: HashMap::default(), record: Vec::new() }
    }

    /// `row` starts with the record's key. `store` is called only if that key's group is wanted.
    pub fn write<R: Value>(&mut self, row: R::Ref<'_>, ordinal: u64, store: &dyn Fn(&mut Vec<u8>)) {
        self.write_to(KeyGroup::of::<R>(row, self.mask).number(), ordinal, store);
    }

    pub fn write_unkeyed(&mut self, value: &impl Persist) {
        self.write_to(UNKEYED, 0, &|bytes| value.store(bytes));
    }

    fn write_to(&mut self, group: usize, ordinal: u64, store: &dyn Fn(&mut Vec<u8>)) {
        if group == UNKEYED || self.wanted.as_ref().is_none_or(|wanted| wanted.contains(group)) {
            self.record.clear();
            store(&mut self.record);
            append(ordinal, &self.record, self.sections.entry(group).or_default());
        }
    }

    /// A wanted group that has lost its last record gets an empty section.
    pub(super) fn finish(self) -> Sections<'static> {
        let wanted = self.wanted.iter().flat_map(KeyGroupSet::numbers);
        let mut sections = Sections::new();
        sections.extend(wanted.map(|group| (group, Cow::default())));
        sections.extend(self.sections.into_iter().map(|(group, bytes)| (group, bytes.into())));
        sections
    }
}

pub(super) fn append(ordinal: u64, record: &[u8], section: &mut Vec<u8>) {
    ordinal.store(section);
    store_bytes(record, section);
}

/// Takes a record with its ordinal from the start of a section.
pub(super) fn take<'a>(section: &mut &'a [u8]) -> Result<(u64, &'a [u8])> {
    u64::load(section).zip(load_bytes(section)).ok_or_else(unreadable)
}

/// The records of all sections, by their ordinals.
pub(super) fn in_order<'a>(sections: &'a Sections<'_>) -> Result<Vec<&'a [u8]>> {
    let mut records = Vec::new();
    for mut section in sections.values().map(|section| &**section) {
        while !section.is_empty() {
            records.push(take(&mut section)?);
        }
    }
    records.sort_by_key(|(ordinal, _)| *ordinal);
    Ok(records.into_iter().map(|(_, record)| record).collect())
}

/// Has `load` read each record to its end. It is not generic, since every state of every query calls it.
pub(crate) fn load_each(
    records: &[&[u8]],
    load: &mut dyn FnMut(&mut &[u8]) -> Option<()>,
) -> Result<()> {
    for mut record in records.iter().copied() {
        load(&mut record).filter(|()| record.is_empty()).ok_or_else(unreadable)?;
    }
    Ok(())
}

pub(crate) fn decode<T: Persist>(mut record: &[u8]) -> Result<T> {
    match T::load(&mut record) {
        Some(value) if record.is_empty() => Ok(value),
        _ => Err(unreadable()),
    }
}

#[cold]
pub(crate) fn unreadable() -> Error {
    Error::new(ErrorKind::Checkpoint, "it is stored in another way")
}
