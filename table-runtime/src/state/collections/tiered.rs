//! A collection that is whole, or else paged.

use table_core::persist::Persist;

use super::paged::Paged;
use crate::state::book::{Book, Root};

#[derive(Clone)]
pub enum Tiered<M, P> {
    Memory(M),
    Paged(Box<P>),
}

/// Evaluates one of two expressions.
macro_rules! by_tier {
    ($tiered:expr, $memory:pat => $in_memory:expr, $paged:pat => $in_pages:expr $(,)?) => {
        match $tiered {
            $crate::state::collections::tiered::Tiered::Memory($memory) => $in_memory,
            $crate::state::collections::tiered::Tiered::Paged($paged) => $in_pages,
        }
    };
}
pub(super) use by_tier;

impl<M: Default, P> Default for Tiered<M, P> {
    #[inline]
    fn default() -> Self {
        Self::Memory(M::default())
    }
}

/// A collection of up to this many items is never paged.
const FEW_ITEMS: usize = 3;

/// A book for a collection in memory that is being stored, if it is to be paged.
#[inline]
pub fn book_for(len: usize, heap_size: &dyn Fn() -> usize) -> Option<Book> {
    if len > FEW_ITEMS { Book::if_large(heap_size) } else { None }
}

/// Stores the items as a paged list.
pub fn store_paged<'a, T: Persist + 'a>(
    book: Book,
    len: usize,
    mut items: impl Iterator<Item = &'a T>,
    out: &mut Vec<u8>,
) {
    book.store_list(len, &mut |out| items.next().into_iter().for_each(|item| item.store(out)), out);
}

/// Loads a list of either tier. `in_memory` loads one that is not paged.
#[inline]
pub fn load<M, T: Persist>(
    saved: &mut &[u8],
    in_memory: impl FnOnce(&mut &[u8]) -> Option<M>,
) -> Option<Tiered<M, Paged<T>>> {
    if Root::take_marker(saved) {
        return Some(Tiered::Paged(Box::new(Paged::load(saved)?)));
    }
    in_memory(saved).map(Tiered::Memory)
}
