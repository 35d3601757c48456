//! Keeps the pages of the collections that have grown large under one key.
//!
//! A collection is paged when its value is stored within [`Pager::storing`]: its items go to the pages of a
//! B-tree, and the record gets only the root. A value that is loaded from such a record reads pages as it
//! needs them. `Persist` has no argument for the pager, so the thread holds it during those calls.
//!
//! On the disk backend the pages are in the engine. On the memory backend they are only for checkpoints, which
//! then write the pages that have changed and not the whole value.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::disk::Space;
use super::saved::{ChainId, ChangeLog, Changes, RecordId};
use super::{StateStore, unreadable};
use crate::flow::lock;
use crate::{Error, Result};

/// A collection of this size is paged, or a smaller one under a small limit.
const PAGED_BYTES: usize = 32 << 10;

thread_local! {
    static CURRENT: RefCell<Option<Arc<Pager>>> = const { RefCell::new(None) };
}

#[derive(Default)]
pub struct Pager {
    /// `None` on the memory backend.
    store: Option<Arc<StateStore>>,
    on_disk: OnceLock<Result<Space>>,
    in_memory: Mutex<BTreeMap<RecordId, Arc<[u8]>>>,
    /// The size of those.
    bytes: AtomicUsize,
    /// While it is set, a collection that is dropped keeps its pages, since a record still names them.
    is_unloading: AtomicBool,
    /// Whether a collection has been stored in another form than it has.
    has_converted: AtomicBool,
    /// Whether it has ever paged a collection.
    has_paged: AtomicBool,
    /// A paged collection with fewer items is stored whole again.
    whole_below: AtomicUsize,
    /// The key of the value that is being stored. Each page starts with it, which tells its key group.
    owner: Mutex<Vec<u8>>,
    log: Mutex<Option<ChangeLog>>,
    /// The first error in a call that cannot return one, such as `store` or `drop`.
    failure: OnceLock<Error>,
}

impl Pager {
    pub(super) fn on_disk(store: Arc<StateStore>) -> Self {
        Self { store: Some(store), ..Self::default() }
    }

    /// The memory that its pages take.
    pub(super) fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// What the decoded pages of all collections may take.
    pub(super) fn cache_size(&self) -> usize {
        self.store.as_ref().map_or(usize::MAX, |store| store.cache_size())
    }

    fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |error| Err(error.clone()))
    }

    pub(super) fn note(&self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.failure.get_or_init(|| error);
        }
    }

    /// The pager of the value that the thread is loading.
    pub(super) fn current() -> Option<Arc<Self>> {
        CURRENT.with_borrow(Clone::clone)
    }

    /// The pager and the key of the value that the thread is storing, if a collection of this size is to be paged.
    pub(super) fn for_collection(bytes: &dyn Fn() -> usize) -> Option<(Arc<Self>, Vec<u8>)> {
        let pager =
            Self::current().filter(|pager| bytes() > PAGED_BYTES.min(pager.cache_size() / 4))?;
        let owner = lock(&pager.owner).clone();
        pager.note_conversion();
        pager.has_paged.store(true, Relaxed);
        Some((pager, owner))
    }

    pub(super) fn has_paged(&self) -> bool {
        self.has_paged.load(Relaxed)
    }

    pub(super) fn is_on_disk(&self) -> bool {
        self.store.is_some()
    }

    pub(super) fn has_pages_on_disk(&self) -> bool {
        self.on_disk.get().is_some()
    }

    pub(super) fn set_whole_below(&self, items: usize) {
        self.whole_below.store(items, Relaxed);
    }

    pub(super) fn wants_whole(&self, items: usize) -> bool {
        items < self.whole_below.load(Relaxed)
    }

    pub(super) fn note_conversion(&self) {
        self.has_converted.store(true, Relaxed);
    }

    /// Whether the value that has just been stored is out of date. It must then be [unloaded](Self::unloading).
    pub(super) fn take_conversion(&self) -> Result<bool> {
        self.check()
            .map(|()| self.has_converted.load(Relaxed) && self.has_converted.swap(false, Relaxed))
    }

    /// `load` can read the records of paged values.
    pub(super) fn loading<T>(self: &Arc<Self>, load: impl FnOnce() -> T) -> T {
        struct Restore(Option<Arc<Pager>>);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0.take());
            }
        }
        let _restore = Restore(CURRENT.replace(Some(self.clone())));
        load()
    }

    /// `store` may page the value of this key.
    pub(super) fn storing(self: &Arc<Self>, key: &[u8], store: &mut dyn FnMut()) {
        key.clone_into(&mut lock(&self.owner));
        self.loading(store);
    }

    /// The values that `unload` drops live on in their records.
    pub(super) fn unloading<T>(&self, unload: impl FnOnce() -> T) -> T {
        let before = self.is_unloading.swap(true, Relaxed);
        let outcome = unload();
        self.is_unloading.store(before, Relaxed);
        outcome
    }

    pub(super) fn is_unloading(&self) -> bool {
        self.is_unloading.load(Relaxed)
    }

    /// For a state that is dropped with all its pages.
    pub(super) fn close(&self) {
        self.is_unloading.store(true, Relaxed);
    }

    /// `None` on the memory backend.
    fn space(&self) -> Result<Option<&Space>> {
        self.check()?;
        let space =
            self.store.as_ref().map(|store| self.on_disk.get_or_init(|| Space::open(store)));
        space.map(|space| space.as_ref().map_err(Error::clone)).transpose()
    }

    pub(super) fn read(&self, id: RecordId) -> Result<Arc<[u8]>> {
        let page = match self.space()? {
            Some(space) => space.get(&key_of(id))?.map(|page| page[..].into()),
            None => lock(&self.in_memory).get(&id).cloned(),
        };
        page.ok_or_else(unreadable)
    }

    /// `None` removes the page.
    pub(super) fn write(&self, id: RecordId, page: Option<Arc<[u8]>>) -> Result<()> {
        lock(&self.log).as_mut().map_or(Ok(()), |log| log.hold(id, page.as_deref()))?;
        if let Some(space) = self.space()? {
            return space.write(&key_of(id), page.as_deref());
        }
        let old = match page {
            Some(page) => {
                self.bytes.fetch_add(page.len(), Relaxed);
                lock(&self.in_memory).insert(id, page)
            }
            None => lock(&self.in_memory).remove(&id),
        };
        self.bytes.fetch_sub(old.map_or(0, |page| page.len()), Relaxed);
        Ok(())
    }

    /// Visits the pages of one collection, or of all. `visit` may write.
    pub(super) fn for_each(
        &self,
        collection: Option<i64>,
        visit: &mut dyn FnMut(RecordId, Arc<[u8]>) -> Result<()>,
    ) -> Result<()> {
        let Some(space) = self.on_disk.get().map(|_| self.space()).transpose()?.flatten() else {
            let (first, last) = (collection.unwrap_or(i64::MIN), collection.unwrap_or(i64::MAX));
            let ids = RecordId { section: first, number: 0 }..=RecordId {
                section: last,
                number: u64::MAX,
            };
            let pages: Vec<_> =
                lock(&self.in_memory).range(ids).map(|(id, page)| (*id, page.clone())).collect();
            return pages.into_iter().try_for_each(|(id, page)| visit(id, page));
        };
        for entry in space.scan(collection.map(i64::to_be_bytes).as_slice().as_flattened())? {
            let (key, page) = entry?;
            let &[section, number] = Space::key_of(&key).as_chunks().0 else {
                return Err(unreadable());
            };
            visit(
                RecordId {
                    section: i64::from_be_bytes(section),
                    number: u64::from_be_bytes(number),
                },
                page[..].into(),
            )?;
        }
        Ok(())
    }

    pub(super) fn chain(&self) -> Option<ChainId> {
        lock(&self.log).as_ref().map(|log| log.chain)
    }

    /// Writes its changes to this chain from now on, and if that is new, all the pages that it has.
    pub(super) fn track(&self, chain: Option<ChainId>, is_new: bool) -> Result<()> {
        let mut log = chain.map(|chain| ChangeLog::new(chain, self.store.as_deref()));
        if let Some(log) = log.as_mut().filter(|_| is_new) {
            self.for_each(None, &mut |id, page| log.hold(id, Some(&page)))?;
        }
        *lock(&self.log) = log;
        Ok(())
    }

    pub(super) fn backlog(&self) -> u64 {
        lock(&self.log).as_ref().map_or(0, ChangeLog::backlog)
    }

    pub(super) fn write_changes(&self, out: &mut Changes) -> Result<()> {
        self.check()?;
        let Some(log) = &mut *lock(&self.log) else { return Ok(()) };
        // It does not know how many pages it has, so the chain is merged by its size alone.
        log.begin(out).map(|()| log.end(out, None, 0))
    }
}

fn key_of(id: RecordId) -> [u8; 16] {
    (u128::from(id.section.cast_unsigned()) << 64 | u128::from(id.number)).to_be_bytes()
}
