//! Plain collections in memory, whose lookups borrow their keys. The memory backend is built of them,
//! and so are the values that operators and accumulators put under one key.

mod groups;
mod indexed;
mod keyed;
mod ordered;
mod packed;
mod ranking;

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
pub(crate) use groups::Groups;
pub(crate) use indexed::Indexed;
pub(crate) use keyed::Keyed;
pub(crate) use ordered::Ordered;
pub(crate) use packed::Packed;
pub(crate) use ranking::Ranking;
use table_core::Value;

// A debug build would compile hundreds of lines of the hasher into each caller.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn hash<K: Value>(seed: &RandomState, key: K::Ref<'_>) -> u64 {
    let mut hasher = seed.build_hasher();
    K::hash_into(key, &mut hasher);
    hasher.finish()
}
