//! A list in an order of its owner's, with positions.

use std::ops::Range;

use table_core::persist::{Persist, Shape};

use super::paged::Paged;
use super::tiered::{self, Tiered, by_tier};
use super::tree::{Inline, Node};
use super::{PairSet, SortedMap};
use crate::Result;

pub struct Ranking<T>(Tiered<Node<T, Inline<T>>, Paged<T>>);

impl<T> Default for Ranking<T> {
    fn default() -> Self {
        Self(Tiered::default())
    }
}

/// The outcome of a step in memory.
#[inline(always)]
fn sure<T>(outcome: Result<T, std::convert::Infallible>) -> Result<T> {
    let Ok(value) = outcome;
    Ok(value)
}

impl<T: Persist> Ranking<T> {
    #[inline]
    pub fn len(&self) -> usize {
        by_tier!(&self.0, tree => tree.len, paged => paged.len())
    }

    /// As [`slice::partition_point`].
    #[inline]
    pub fn partition_point(&self, is_before: impl Fn(&T) -> bool) -> Result<usize> {
        by_tier!(&self.0, tree => sure(tree.partition_point(&(), is_before)), paged => paged.partition_point(&is_before))
    }

    #[inline]
    fn run(&self, position: usize) -> Result<&[T]> {
        by_tier!(&self.0, tree => sure(tree.run(&(), position)), paged => paged.run(position))
    }

    #[inline]
    pub fn get(&self, position: usize) -> Result<Option<&T>> {
        Ok(self.run(position)?.first())
    }

    /// Those of the positions that exist. They all stay in memory, so it is for a few.
    #[inline]
    pub fn range(&self, positions: Range<usize>) -> Items<'_, T> {
        Items { ranking: self, positions: positions.start..positions.end.min(self.len()), run: &[] }
    }

    /// Visits the items from a position on, while `visit` returns `true`.
    #[inline]
    pub fn scan(&self, start: usize, mut visit: impl FnMut(&T) -> Result<bool>) -> Result<()> {
        if let Tiered::Paged(paged) = &self.0 {
            return paged.scan(start, &mut visit);
        }
        let mut items = self.range(start..usize::MAX);
        while let Some(item) = items.take()?
            && visit(item)?
        {}
        Ok(())
    }

    /// The same. `visit` must not change their order.
    #[inline]
    pub fn scan_mut(
        &mut self,
        mut start: usize,
        mut visit: impl FnMut(&mut T) -> Result<bool>,
    ) -> Result<()> {
        let tree =
            by_tier!(&mut self.0, tree => tree, paged => return paged.scan_mut(start, &mut visit));
        while start < tree.len {
            for item in sure(tree.run_mut(&(), start))? {
                start += 1;
                if !visit(item)? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Makes room for this many items in all, if they are few.
    pub fn reserve(&mut self, count: usize) {
        by_tier!(&mut self.0, tree => tree.reserve(count), _ => {});
    }

    #[inline]
    pub fn insert(&mut self, position: usize, item: T) -> Result<()> {
        by_tier!(&mut self.0, tree => sure(tree.insert(&(), position, item)), paged => paged.insert(position, item))
    }

    #[inline]
    pub fn remove(&mut self, position: usize) -> Result<T> {
        by_tier!(&mut self.0, tree => sure(tree.remove(&(), position)), paged => paged.remove(position))
    }

    /// An empty index for its owner to fill, which is paged if the list is.
    pub fn new_index(&self) -> PairSet {
        by_tier!(&self.0, _ => PairSet::default(), paged => SortedMap(Tiered::Paged(Box::new(paged.new_index()))))
    }

    /// The index that [`Ranking::store_with`] has kept.
    pub fn take_index(&mut self) -> Option<PairSet> {
        by_tier!(&mut self.0, _ => None, paged => Some(SortedMap(Tiered::Paged(Box::new(*paged.index.take()?)))))
    }

    /// It keeps an index that is paged. One in memory is quick to build anew.
    pub fn store_with(&self, index: Option<&PairSet>, out: &mut Vec<u8>) {
        let paged_index = || by_tier!(&index?.0, _ => None, paged => Some(&**paged));
        by_tier!(&self.0, _ => {}, paged => return paged.store(paged_index(), out));
        let mut items = self.range(0..usize::MAX);
        let mut store_next = |out: &mut Vec<u8>| {
            if let Ok(Some(item)) = items.take() {
                item.store(out);
            }
        };
        if let Some(book) = tiered::book_for(self.len(), &|| self.heap_size()) {
            return book.store_list(self.len(), &mut store_next, out);
        }
        self.len().store(out);
        (0..self.len()).for_each(|_| store_next(out));
    }
}

pub struct Items<'a, T> {
    ranking: &'a Ranking<T>,
    positions: Range<usize>,
    run: &'a [T],
}

impl<'a, T: Persist> Items<'a, T> {
    /// The next item.
    #[inline]
    pub fn take(&mut self) -> Result<Option<&'a T>> {
        let Some(position) = self.positions.next() else { return Ok(None) };
        if self.run.is_empty() {
            self.run = self.ranking.run(position)?;
        }
        Ok(self.run.split_off_first())
    }
}

impl<T: Persist> Persist for Ranking<T> {
    const SHAPE: Shape = Shape::List(&T::SHAPE);

    fn heap_size(&self) -> usize {
        // The root's items are spread over the whole list, and nodes are about two thirds full.
        by_tier!(
            &self.0,
            tree => match tree.children.is_empty() {
                true => tree.items.heap_size(),
                false => table_core::persist::heap_size_of_list(tree.len * 3 / 2, tree.len, tree.items.iter()),
            },
            paged => paged.heap_size(),
        )
    }

    fn store(&self, out: &mut Vec<u8>) {
        self.store_with(None, out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let in_memory = |saved: &mut &[u8]| {
            let mut tree = Node::default();
            for position in 0..usize::load(saved)? {
                let Ok(()) = tree.insert(&(), position, T::load(saved)?);
            }
            Some(tree)
        };
        tiered::load(saved, in_memory).map(Self)
    }
}
