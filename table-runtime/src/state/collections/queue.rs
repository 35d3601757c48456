//! Rows in the order of their arrival.

use std::collections::VecDeque;

use table_core::persist::{Persist, Shape};

use super::paged::Paged;
use super::tiered::{self, Tiered, by_tier};
use crate::Result;

pub struct Queue<T>(Tiered<VecDeque<T>, Paged<T>>);

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self(Tiered::default())
    }
}

impl<T: Persist> Queue<T> {
    #[inline]
    pub fn len(&self) -> usize {
        by_tier!(&self.0, items => items.len(), paged => paged.len())
    }

    #[inline]
    pub fn get(&self, position: usize) -> Result<Option<&T>> {
        by_tier!(&self.0, items => Ok(items.get(position)), paged => paged.get(position))
    }

    #[inline]
    pub fn push_back(&mut self, item: T) -> Result<()> {
        by_tier!(&mut self.0, items => items.push_back(item), paged => paged.insert(paged.len(), item)?);
        Ok(())
    }

    #[inline]
    pub fn pop_front(&mut self) -> Result<Option<T>> {
        by_tier!(&mut self.0, items => Ok(items.pop_front()), paged => (paged.len() > 0).then(|| paged.remove(0)).transpose())
    }

    /// Visits the items while `visit` returns `true`.
    #[inline]
    pub fn scan(&self, mut visit: impl FnMut(&T) -> Result<bool>) -> Result<()> {
        for item in by_tier!(&self.0, items => items, paged => return paged.scan(0, &mut visit)) {
            if !visit(item)? {
                break;
            }
        }
        Ok(())
    }
}

impl<T: Persist> Persist for Queue<T> {
    const SHAPE: Shape = Shape::List(&T::SHAPE);

    fn heap_size(&self) -> usize {
        by_tier!(&self.0, items => items.heap_size(), paged => paged.heap_size())
    }

    fn store(&self, out: &mut Vec<u8>) {
        let items = by_tier!(&self.0, items => items, paged => return paged.store(None, out));
        if let Some(book) = tiered::book_for(items.len(), &|| items.heap_size()) {
            return tiered::store_paged(book, items.len(), items.iter(), out);
        }
        items.store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        tiered::load(saved, VecDeque::load).map(Self)
    }
}
