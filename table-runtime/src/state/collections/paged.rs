//! A list whose nodes are pages. Those that it has read stay decoded until its value is evicted, or until they are
//! too many.

use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::Ordering;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use table_core::persist::{Persist, heap_size_of_list};

use super::tree::{Link, Node};
use crate::state::book::{Book, Children, Root};
use crate::state::decode;
use crate::{Error, Result};

/// Hashes, each with a number that leads to an item.
pub type Index = Paged<((u64, u64), ())>;

pub struct Paged<T> {
    root: Node<T, Page<T>>,
    book: Book,
    /// Its owner builds it from the items when it first needs it, so a restore may leave it out.
    pub index: Option<Box<Index>>,
}

#[derive(Clone)]
struct Page<T> {
    /// `None` until it is first written.
    number: Cell<Option<u64>>,
    /// The length of its node while that is not in memory.
    len: usize,
    resident: OnceCell<Box<Resident<T>>>,
}

#[derive(Clone)]
struct Resident<T> {
    node: Node<T, Page<T>>,
    /// The page as it is stored. One that comes out the same is not written again.
    stored: RefCell<Option<Arc<[u8]>>>,
    may_have_changed: Cell<bool>,
}

impl<T: Persist> Link<T> for Page<T> {
    type Source = Book;
    type Error = Error;

    fn new(node: Node<T, Self>) -> Self {
        let resident =
            Box::new(Resident { node, stored: None.into(), may_have_changed: true.into() }).into();
        Self { number: None.into(), len: 0, resident }
    }

    fn len(&self) -> usize {
        self.resident.get().map_or(self.len, |resident| resident.node.len)
    }

    fn node(&self, book: &Book) -> Result<&Node<T, Self>> {
        if let Some(resident) = self.resident.get() {
            return Ok(&resident.node);
        }
        let resident = self.read(book)?;
        let stored = resident.stored.borrow().as_ref().map_or(0, |page| page.len());
        book.resident.fetch_add(stored + size_of_node(&resident.node), Relaxed);
        Ok(&self.resident.get_or_init(|| resident.into()).node)
    }

    fn node_mut(&mut self, book: &Book) -> Result<&mut Node<T, Self>> {
        self.node(book)?;
        let resident = self.resident.get_mut().expect("the page has been read");
        resident.may_have_changed.set(true);
        Ok(&mut resident.node)
    }

    fn into_node(mut self, book: &Book) -> Result<Node<T, Self>> {
        let node = std::mem::take(self.node_mut(book)?);
        self.number.get().map_or(Ok(()), |number| book.remove(number)).map(|()| node)
    }
}

impl<T: Persist> Page<T> {
    fn read(&self, book: &Book) -> Result<Resident<T>> {
        let (node, page) = book
            .read(self.number.get().expect("a page that is not in memory is stored"), load_node)?;
        Ok(Resident { node, stored: Some(page).into(), may_have_changed: false.into() })
    }

    /// Writes what has changed in and below it, and returns its number.
    fn write(&self, book: &Book) -> u64 {
        if let Some(own) = self.resident.get().filter(|resident| resident.may_have_changed.take()) {
            let (number, page) =
                book.write(self.number.get(), own.stored.take(), &store_node(&own.node, book));
            self.number.set(Some(number));
            own.stored.replace(Some(page));
        }
        self.number.get().expect("a page that has not changed is stored")
    }

    /// Writes it, and frees its memory.
    fn unload(&mut self, book: &Book) -> Result<()> {
        book.storing(&mut || _ = self.write(book))?;
        self.len = self.len();
        book.pager.unloading(|| drop(self.resident.take()));
        Ok(())
    }
}

fn size_of_node<T: Persist>(node: &Node<T, Page<T>>) -> usize {
    node.items.heap_size() + node.children.capacity() * size_of::<Page<T>>()
}

fn store_node<T: Persist>(node: &Node<T, Page<T>>, book: &Book) -> Vec<u8> {
    let children: Children =
        node.children.iter().map(|page| (page.write(book), page.len())).collect();
    let mut bytes = Vec::new();
    children.store(&mut bytes);
    node.items.store(&mut bytes);
    bytes
}

fn load_node<T: Persist>(bytes: &[u8]) -> Result<Node<T, Page<T>>> {
    let (children, items): (Children, Vec<T>) = decode(bytes)?;
    let len = items.len() + children.iter().map(|(_, len)| len).sum::<usize>();
    let page = |(number, len)| Page { number: Some(number).into(), len, resident: OnceCell::new() };
    Ok(Node { items, children: children.into_iter().map(page).collect(), len })
}

impl<T: Persist> Paged<T> {
    pub fn len(&self) -> usize {
        self.root.len
    }

    /// An index without entries, for the same key.
    pub fn new_index(&self) -> Index {
        Paged { root: Node::default(), book: self.book.beside(), index: None }
    }

    pub fn partition_point(&self, is_before: &dyn Fn(&T) -> bool) -> Result<usize> {
        self.root.partition_point(&self.book, is_before)
    }

    /// As [`slice::binary_search_by`].
    pub fn search(&self, compare: &dyn Fn(&T) -> Ordering) -> Result<Result<usize, usize>> {
        let position = self.partition_point(&|item| compare(item).is_lt())?;
        let is_there = self.get(position)?.is_some_and(|item| compare(item).is_eq());
        Ok(if is_there { Ok(position) } else { Err(position) })
    }

    pub fn run(&self, position: usize) -> Result<&[T]> {
        self.root.run(&self.book, position)
    }

    pub fn get(&self, position: usize) -> Result<Option<&T>> {
        self.run(position).map(<[T]>::first)
    }

    pub fn get_mut(&mut self, position: usize) -> Result<&mut T> {
        self.make_room()?;
        Ok(&mut self.root.run_mut(&self.book, position)?[0])
    }

    pub fn insert(&mut self, position: usize, item: T) -> Result<()> {
        self.make_room()?;
        self.book.resident.fetch_add(size_of::<T>() * 3 / 2 + item.heap_size(), Relaxed);
        self.root.insert(&self.book, position, item)
    }

    pub fn remove(&mut self, position: usize) -> Result<T> {
        self.make_room()?;
        self.root.remove(&self.book, position)
    }

    /// One row may change many items, and the cache makes room only between rows.
    fn make_room(&mut self) -> Result<()> {
        if self.book.is_overfull() {
            self.book.resident.store(0, Relaxed);
            let pages = self.root.children.iter_mut().filter(|page| page.resident.get().is_some());
            pages.into_iter().try_for_each(|page| page.unload(&self.book))?;
        }
        Ok(())
    }

    /// Visits the items from a position on, while `visit` returns `true`. It keeps the pages that it reads only while they are few.
    pub fn scan(&self, mut start: usize, visit: &mut dyn FnMut(&T) -> Result<bool>) -> Result<()> {
        scan(&self.root, &self.book, &mut start, visit).map(drop)
    }

    pub fn scan_mut(
        &mut self,
        mut start: usize,
        visit: &mut dyn FnMut(&mut T) -> Result<bool>,
    ) -> Result<()> {
        scan_mut(&mut self.root, &self.book, &mut start, visit).map(drop)
    }

    pub fn heap_size(&self) -> usize {
        let index = self.index.as_ref().map_or(0, |index| index.heap_size());
        // The memory backend keeps every page that it has read, so all count. The root's items are a sample.
        let pages = match self.book.pager.is_on_disk() {
            true => self.book.resident.load(Relaxed),
            false => heap_size_of_list(self.len() * 3 / 2, self.len(), self.root.items.iter()),
        };
        size_of::<Self>() + size_of_node(&self.root) + pages + index
    }

    /// Writes the pages that have changed, and stores its root. One that is used so much that it is better off
    /// whole stores its items.
    pub fn store(&self, index: Option<&Index>, out: &mut Vec<u8>) {
        let index = index.or(self.index.as_deref());
        if self.book.pager.wants_whole(self.len()) {
            self.len().store(out);
            let scanned = self.scan(0, &mut |item| {
                item.store(out);
                Ok(true)
            });
            self.book.give_up(scanned);
            index.inspect(|index| index.book.give_up(Ok(())));
            return;
        }
        Root::store_marker(out);
        (self.to_root(), index.map(Index::to_root)).store(out);
    }

    fn to_root(&self) -> Root {
        self.book.root(self.len(), store_node(&self.root, &self.book))
    }

    /// It follows the marker.
    pub fn load(saved: &mut &[u8]) -> Option<Self> {
        let (root, index) = <(Root, Option<Root>)>::load(saved)?;
        let index = match index {
            Some(index) => Some(Index::from_root(&index)?.into()),
            None => None,
        };
        Some(Self { index, ..Self::from_root(&root)? })
    }

    fn from_root(root: &Root) -> Option<Self> {
        Some(Self { root: load_node(&root.node).ok()?, book: Book::open(root)?, index: None })
    }
}

/// `skipped` is how many items are still to be passed over. Returns whether the scan goes on.
fn scan<T: Persist>(
    node: &Node<T, Page<T>>,
    book: &Book,
    skipped: &mut usize,
    visit: &mut dyn FnMut(&T) -> Result<bool>,
) -> Result<bool> {
    for at in 0..=node.items.len() {
        if let Some(page) = node.children.get(at).filter(|page| !skip(skipped, page.len())) {
            let goes_on = match page.resident.get() {
                None if book.is_overfull() => {
                    let resident = page.read(book)?;
                    let goes_on = scan(&resident.node, book, skipped, visit);
                    book.pager.unloading(|| drop(resident));
                    goes_on
                }
                _ => scan(page.node(book)?, book, skipped, visit),
            };
            if !goes_on? {
                return Ok(false);
            }
        }
        if at < node.items.len() && !skip(skipped, 1) && !visit(&node.items[at])? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn scan_mut<T: Persist>(
    node: &mut Node<T, Page<T>>,
    book: &Book,
    skipped: &mut usize,
    visit: &mut dyn FnMut(&mut T) -> Result<bool>,
) -> Result<bool> {
    for at in 0..=node.items.len() {
        if let Some(page) = node.children.get_mut(at).filter(|page| !skip(skipped, page.len())) {
            let was_resident = page.resident.get().is_some();
            let goes_on = scan_mut(page.node_mut(book)?, book, skipped, visit)?;
            // A list that fits the cache stays there.
            if !was_resident && book.is_overfull() {
                page.unload(book)?;
            }
            if !goes_on {
                return Ok(false);
            }
        }
        if at < node.items.len() && !skip(skipped, 1) && !visit(&mut node.items[at])? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Passes over `count` items, if they are all before the start.
fn skip(skipped: &mut usize, count: usize) -> bool {
    skipped.checked_sub(count).inspect(|rest| *skipped = *rest).is_some()
}

/// For items that hold no paged collections themselves.
impl<T: Clone> Clone for Paged<T> {
    fn clone(&self) -> Self {
        Self { root: self.root.clone(), book: self.book.duplicate(), index: None }
    }
}
