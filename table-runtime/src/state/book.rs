//! The pages of one collection, and what a record has of them. `docs/checkpoints.md` has their bytes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use table_core::persist::{Persist, load_bytes, store_bytes};

use super::pager::Pager;
use super::saved::{ChainId, RecordId};
use crate::Result;

/// The items of a node of a new tree, which leaves it room to grow.
const NODE_ITEMS: usize = 24;

/// The number of each child's page, and how many items are in and below it.
pub type Children = Vec<(u64, usize)>;

/// What a record has of a paged collection. It follows a marker, where a list has its length.
pub struct Root {
    pub collection: i64,
    pub len: usize,
    owner: Vec<u8>,
    next_page: u64,
    /// As each node: its [`Children`], and a list of its items.
    pub node: Vec<u8>,
}

table_core::persist! { [] Root { collection, len, owner, next_page, node } }

impl Root {
    const MARKER: u64 = u64::MAX;

    pub fn store_marker(out: &mut Vec<u8>) {
        Self::MARKER.store(out);
    }

    #[inline]
    pub fn take_marker(saved: &mut &[u8]) -> bool {
        let mut rest = *saved;
        let is_marked = saved.first() == Some(&0xff) && u64::load(&mut rest) == Some(Self::MARKER);
        if is_marked {
            *saved = rest;
        }
        is_marked
    }
}

/// The pages of one collection. Dropping it removes them, unless it is only being unloaded.
pub struct Book {
    pub pager: Arc<Pager>,
    collection: i64,
    owner: Vec<u8>,
    next_page: AtomicU64,
    /// About how much memory the pages take that have been read or added.
    pub resident: AtomicUsize,
    /// Whether its collection has been stored whole, so that no record names it.
    is_given_up: AtomicBool,
}

impl Book {
    fn new(pager: Arc<Pager>, owner: Vec<u8>) -> Self {
        let (collection, (next_page, resident, is_given_up)) =
            (ChainId::random().bits().cast_signed(), Default::default());
        Self { pager, collection, owner, next_page, resident, is_given_up }
    }

    /// A book for a collection that is being stored, if that should be paged.
    pub fn if_large(bytes: &dyn Fn() -> usize) -> Option<Self> {
        Pager::for_collection(bytes).map(|(pager, owner)| Self::new(pager, owner))
    }

    /// `None` outside of [`Pager::loading`].
    pub fn open(root: &Root) -> Option<Self> {
        let (collection, owner, (resident, is_given_up)) =
            (root.collection, root.owner.clone(), Default::default());
        Some(Self {
            pager: Pager::current()?,
            collection,
            owner,
            next_page: root.next_page.into(),
            resident,
            is_given_up,
        })
    }

    /// An empty book for the same key.
    pub fn beside(&self) -> Self {
        Self::new(self.pager.clone(), self.owner.clone())
    }

    /// A book with a copy of each page. After an error, neither can read a page.
    pub fn duplicate(&self) -> Self {
        let copy = self.beside();
        copy.next_page.store(self.next_page.load(Relaxed), Relaxed);
        copy.resident.store(self.resident.load(Relaxed), Relaxed);
        let write = &mut |id: RecordId, page| self.pager.write(copy.id(id.number), Some(page));
        self.pager.note(self.pager.for_each(Some(self.collection), write));
        copy
    }

    /// Whether it holds so many pages in memory that it should not wait for its cache to make room.
    pub fn is_overfull(&self) -> bool {
        self.resident.load(Relaxed) > self.pager.cache_size() / 2
    }

    fn id(&self, number: u64) -> RecordId {
        RecordId { section: self.collection, number }
    }

    /// Gives `decode` the node of a page, and returns its outcome with the page.
    pub fn read<T>(
        &self,
        number: u64,
        decode: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<(T, Arc<[u8]>)> {
        let page = self.pager.read(self.id(number))?;
        let node = self.pager.loading(|| decode(node_of(&page)))?;
        Ok((node, page))
    }

    /// Writes a node to its page, or else to a new one, unless `stored` has it. Returns the page with its
    /// number. An error is kept by the pager.
    pub fn write(
        &self,
        number: Option<u64>,
        stored: Option<Arc<[u8]>>,
        node: &[u8],
    ) -> (u64, Arc<[u8]>) {
        let number = number.unwrap_or_else(|| self.next_page.fetch_add(1, Relaxed));
        let page = stored.filter(|page| node_of(page) == node).unwrap_or_else(|| {
            let mut page = Vec::with_capacity(self.owner.len() + node.len() + 4);
            store_bytes(&self.owner, &mut page);
            page.extend_from_slice(node);
            let page = Arc::<[u8]>::from(page);
            self.pager.note(self.pager.write(self.id(number), Some(page.clone())));
            page
        });
        (number, page)
    }

    /// Its collection has been stored whole, with this outcome.
    pub fn give_up(&self, outcome: Result<()>) {
        self.is_given_up.store(true, Relaxed);
        self.pager.note(outcome);
        self.pager.note_conversion();
    }

    pub fn remove(&self, number: u64) -> Result<()> {
        self.pager.write(self.id(number), None)
    }

    /// Lets `store` page the collections within this one's items.
    pub fn storing(&self, store: &mut dyn FnMut()) -> Result<()> {
        self.pager.storing(&self.owner, store);
        self.pager.take_conversion().map(drop)
    }

    pub fn root(&self, len: usize, node: Vec<u8>) -> Root {
        let (owner, next_page) = (self.owner.clone(), self.next_page.load(Relaxed));
        Root { collection: self.collection, len, owner, next_page, node }
    }

    /// Stores a whole list as a paged one. Each call of `store_item` stores the next of its items.
    pub fn store_list(
        self,
        len: usize,
        store_item: &mut dyn FnMut(&mut Vec<u8>),
        out: &mut Vec<u8>,
    ) {
        let mut span = 1;
        while len / span > NODE_ITEMS {
            span *= NODE_ITEMS + 1;
        }
        let node = self.build(len, span, store_item);
        Root::store_marker(out);
        (self.root(len, node), None::<Root>).store(out);
        self.pager.clone().unloading(|| drop(self));
    }

    /// A node of `len` items in all. Each of its children has fewer than `span`, and a leaf's span is 1.
    fn build(&self, len: usize, span: usize, store_item: &mut dyn FnMut(&mut Vec<u8>)) -> Vec<u8> {
        let (own, mut children, mut items) = (len / span, Children::new(), Vec::new());
        for at in 0..=own {
            if span > 1 {
                let below = (len - own + at) / (own + 1);
                let child = self.build(below, span / (NODE_ITEMS + 1), store_item);
                children.push((self.write(None, None, &child).0, below));
            }
            if at < own {
                store_item(&mut items);
            }
        }
        let mut node = Vec::new();
        (children, own).store(&mut node);
        node.append(&mut items);
        node
    }
}

impl Drop for Book {
    fn drop(&mut self) {
        if (*self.is_given_up.get_mut() || !self.pager.is_unloading())
            && *self.next_page.get_mut() > 0
        {
            let remove = &mut |id, _| self.pager.write(id, None);
            self.pager.note(self.pager.for_each(Some(self.collection), remove));
        }
    }
}

fn node_of(mut page: &[u8]) -> &[u8] {
    let _owner = load_bytes(&mut page);
    page
}
