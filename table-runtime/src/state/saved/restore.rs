//! Gives the records of a snapshot back to a copy of its operator.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use table_core::persist::load_bytes;

use super::layout::Layout;
use super::snapshot::{SavedCopy, SavedState};
use super::{Cursor, RecordId, Snapshot, unreadable};
use crate::Result;
use crate::state::{
    ChainIds, KeyGroup, KeyMask, KeyedState, OperatorState, Resume, StateKind, StateMut, Tracking,
};

/// A trial holds this many records at a time.
const TRIAL_RECORDS: usize = 1024;

/// Which part of a snapshot a copy of its operator takes.
#[derive(Clone, Copy)]
pub struct Share {
    /// The copy's number, and how many copies there are.
    pub copy: usize,
    pub copies: usize,
    /// The columns by which keys are spread over them.
    pub key_mask: KeyMask,
    pub has_counters: bool,
    /// Whether the job's own checkpoints have the snapshot's chains, so that it can go on with them.
    pub has_chains: bool,
}

table_core::persist! { [] Share { copy, copies, key_mask, has_counters, has_chains } }

impl Share {
    pub const WHOLE: Self =
        Self { copy: 0, copies: 1, key_mask: 0, has_counters: true, has_chains: false };

    /// Whether the saved copy of the same number has just the keys of this one.
    fn is_as_saved(self, saved_mask: KeyMask, saved_copies: usize) -> bool {
        saved_copies == self.copies && (self.copies == 1 || saved_mask == self.key_mask)
    }

    /// The saved copies that may have keys of this one.
    fn sources(self, saved_mask: KeyMask, saved_copies: usize) -> Range<usize> {
        if saved_mask != self.key_mask || saved_copies == 0 {
            return 0..saved_copies;
        }
        let groups = KeyGroup::range_of(self.copy, self.copies);
        let owner = |group| KeyGroup::numbered(group).worker(saved_copies);
        owner(groups.start)..owner(groups.end - 1) + 1
    }
}

impl Snapshot {
    /// The same, with the records that a share needs in memory, for a process that cannot read the blobs.
    pub fn for_another_process(&self, share: Share) -> Result<Self> {
        let mut own = self.clone();
        for state in &mut own.states {
            let sources = share.sources(self.key_mask, state.copies.len());
            for (number, copy) in state.copies.iter_mut().enumerate() {
                for chain in copy.chains_mut() {
                    chain.runs.retain(|_| sources.contains(&number));
                    chain.merge_from(0, &self.directory)?;
                }
            }
        }
        Ok(own)
    }
}

impl dyn OperatorState + '_ {
    /// For an operator that has had no row. If it fails, the operator stays as it was.
    pub fn restore(&mut self, saved: &Snapshot, share: Share) -> Result<()> {
        self.check(saved)?;
        let blank = self.snapshot(0);
        self.load(saved, share).or_else(|error| self.load(&blank, Share::WHOLE).and(Err(error)))
    }

    /// As `restore`, for a snapshot that is known to fit.
    pub fn load(&mut self, snapshot: &Snapshot, share: Share) -> Result<()> {
        let mut states = snapshot.states.iter();
        self.try_each(&mut |state| {
            let saved = states.next().ok_or_else(unreadable)?;
            match state {
                StateMut::Keyed(state) => {
                    let is_tracked = state.chains().is_some();
                    let loaded = load_keyed(state, snapshot, saved, share);
                    // The job may go on without this state, and must then save what follows.
                    if loaded.is_err() && is_tracked {
                        state.clear();
                        state.track(Tracking::Anew)?;
                    }
                    loaded
                }
                StateMut::Unkeyed(state) => {
                    let is_own = share.has_counters || saved.kind != StateKind::Counter as usize;
                    state.restore(if is_own { &saved.unkeyed } else { &[] })
                }
            }
        })?;
        self.resume(Resume::Restored)
    }

    /// Fails if a keyed record cannot be read, as when a user's aggregate refuses it. It keeps none.
    pub fn try_records(&mut self, snapshot: &Snapshot) -> Result<()> {
        let mut states = snapshot.states.iter();
        self.try_each(&mut |state| {
            let (Some(saved), StateMut::Keyed(state)) = (states.next(), state) else {
                return Ok(());
            };
            let mut count = 0;
            let read =
                for_each_whole(&snapshot.directory, saved, &saved.copies, &mut |id, record| {
                    count += 1;
                    if count % TRIAL_RECORDS == 0 {
                        state.clear();
                    }
                    state.load(id, record).map(drop)
                });
            state.clear();
            read
        })
    }
}

fn load_keyed(
    state: &mut dyn KeyedState,
    snapshot: &Snapshot,
    saved: &SavedState,
    share: Share,
) -> Result<()> {
    let (directory, is_tracked) = (&*snapshot.directory, state.chains().is_some());
    let is_as_saved = share.is_as_saved(snapshot.key_mask, saved.copies.len());
    let copies = &saved.copies[share.sources(snapshot.key_mask, saved.copies.len())];
    let is_own = |state: &dyn KeyedState, key: &[u8]| -> Result<bool> {
        if is_as_saved || share.copies == 1 {
            return Ok(true);
        }
        Ok(state.key_group(key, share.key_mask).ok_or_else(unreadable)?.worker(share.copies)
            == share.copy)
    };
    state.track(Tracking::Off)?;
    state.clear();
    let pager = saved
        .layout
        .is_none()
        .then(|| state.pager(is_tracked && copies.iter().any(|copy| copy.pages.is_some())))
        .flatten();
    if let Some(pager) = &pager {
        pages(directory, copies).for_each(&mut |id, page| {
            let owner = load_bytes(&mut &*page).ok_or_else(unreadable)?;
            if is_own(state, owner)? { pager.write(id, Some(page.into())) } else { Ok(()) }
        })?;
    }
    let has_same_records = saved.layout.is_none()
        && (pager.is_some() || copies.iter().all(|copy| copy.pages.is_none()));
    let continued = match copies {
        [own] if share.has_chains && is_as_saved && has_same_records => {
            state.expect_records(own.records.id);
            Some(ChainIds {
                records: own.records.id,
                pages: own.pages.as_ref().map(|pages| pages.id),
            })
        }
        _ => None,
    };
    if is_as_saved || share.copies == 1 {
        let records: u64 = copies.iter().filter_map(|copy| copy.records.records).sum();
        state.begin_load(records as usize);
    }
    let (mut has_same_ids, wants_records) = (true, state.wants_records());
    let load = &mut |id, record: &[u8]| {
        if is_own(state, record)? {
            has_same_ids &= state.load(id, record)?;
        }
        Ok(())
    };
    let loaded = match &pager {
        _ if !wants_records => Ok(()),
        Some(pager) => pager.loading(|| records(directory, copies).for_each(load)),
        None => for_each_whole(directory, saved, copies, load),
    };
    state.end_load();
    loaded?;
    // A value that was paged to make room has pages that the saved chains lack.
    let has_new_pages = pager.is_some_and(|pager| pager.has_paged());
    state.track(match continued.filter(|_| has_same_ids && !has_new_pages) {
        _ if !is_tracked => Tracking::Off,
        Some(chains) => Tracking::After(chains),
        None => Tracking::Anew,
    })
}

fn records<'a>(directory: &'a Path, copies: &'a [SavedCopy]) -> Cursor<'a> {
    Cursor::new(directory, &copies.iter().map(|copy| &copy.records.runs[..]).collect::<Vec<_>>())
}

fn pages<'a>(directory: &'a Path, copies: &'a [SavedCopy]) -> Cursor<'a> {
    let chains = copies.iter().flat_map(|copy| &copy.pages);
    Cursor::new(directory, &chains.map(|chain| &chain.runs[..]).collect::<Vec<_>>())
}

/// Visits the records with their pages in them, and without the columns that are gone.
fn for_each_whole(
    directory: &Path,
    saved: &SavedState,
    copies: &[SavedCopy],
    visit: &mut dyn FnMut(RecordId, &[u8]) -> Result<()>,
) -> Result<()> {
    // A small collection can be paged and have only its root, which stands in the record.
    if saved.layout.is_none() && copies.iter().all(|copy| copy.pages.is_none()) {
        return records(directory, copies).for_each(visit);
    }
    let layout = saved
        .layout
        .clone()
        .or_else(|| Layout::parse(&mut &*saved.shape))
        .ok_or_else(unreadable)?;
    let (mut all_pages, mut whole) = (BTreeMap::new(), Vec::new());
    pages(directory, copies).for_each(&mut |id, page| {
        all_pages.insert(id, page.to_vec());
        Ok(())
    })?;
    records(directory, copies).for_each(&mut |id, mut record| {
        whole.clear();
        layout
            .copy(&mut record, &all_pages, &mut whole)
            .filter(|()| record.is_empty())
            .ok_or_else(unreadable)?;
        visit(id, &whole)
    })
}
