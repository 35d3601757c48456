//! The containers that operators keep their state in. A lookup borrows its key.

mod dense;
mod emitted;
mod expiring;
mod expiry;
mod groups;
mod indexed;
mod journal;
mod keyed;
mod linked;
mod ordered;
mod packed;
mod ranking;
mod timed;
mod timeline;

use std::hash::{BuildHasher, Hasher};

use dense::Dense;
pub use emitted::Emitted;
pub(crate) use expiring::Expiring;
pub use expiry::{Expiry, Forever, TimeToLive};
use foldhash::fast::RandomState;
pub(crate) use groups::Groups;
use hashbrown::HashTable;
pub(crate) use indexed::Indexed;
pub(crate) use keyed::Keyed;
pub(crate) use linked::Linked;
pub(crate) use ordered::Ordered;
pub(crate) use packed::Packed;
pub(crate) use ranking::Ranking;
use table_core::Value;
pub(crate) use timed::Timed;
pub(crate) use timeline::Timeline;

#[inline(always)]
pub(crate) fn hash<K: Value>(seed: &RandomState, key: K::Ref<'_>) -> u64 {
    let mut hasher = seed.build_hasher();
    K::hash_into(key, &mut hasher);
    hasher.finish()
}

/// A table of these places in a list.
fn index<T>(places: impl Iterator<Item = T>, hash: impl Fn(&T) -> u64) -> HashTable<T> {
    let mut table = HashTable::with_capacity(places.size_hint().1.unwrap_or(0));
    places.for_each(|place| _ = table.insert_unique(hash(&place), place, &hash));
    table
}
