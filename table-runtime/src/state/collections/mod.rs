//! Collections whose lookups borrow their keys. States are built of them, and so are the values that
//! operators and accumulators put under one key.
//!
//! [`Ranking`], [`RowMap`], [`Queue`], [`HashedMap`] and [`SortedMap`] are paged once they are large: so a
//! checkpoint can write a part of them, and the disk backend can hold a part. That is why their methods can fail.

mod groups;
mod indexed;
mod indexer;
mod keyed;
mod maps;
mod ordered;
mod packed;
mod paged;
mod prefault;
mod queue;
mod ranking;
mod row_map;
mod tiered;
mod tree;

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
pub(crate) use groups::Groups;
pub(crate) use indexer::Indexer;
pub(crate) use keyed::Keyed;
pub(crate) use maps::{HashedMap, PairSet, SortedMap};
pub(crate) use ordered::Ordered;
pub(crate) use packed::Packed;
pub(crate) use queue::Queue;
pub(crate) use ranking::Ranking;
pub(crate) use row_map::RowMap;
use table_core::Value;

// A debug build would compile hundreds of lines of the hasher into each caller.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn hash<K: Value>(seed: &RandomState, key: K::Ref<'_>) -> u64 {
    let mut hasher = seed.build_hasher();
    K::hash_into(key, &mut hasher);
    hasher.finish()
}
