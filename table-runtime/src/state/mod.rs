//! The containers that operators keep their state in. A lookup borrows its key.

mod groups;
mod keyed;
mod ordered;

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
pub use groups::Groups;
pub use keyed::Keyed;
pub use ordered::Ordered;
use table_core::Value;

#[inline(always)]
fn hash<K: Value>(seed: &RandomState, key: K::Ref<'_>) -> u64 {
    let mut hasher = seed.build_hasher();
    K::hash_into(key, &mut hasher);
    hasher.finish()
}
