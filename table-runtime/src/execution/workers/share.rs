//! Which worker has a key, and how state is dealt out anew when the number of workers changes.

use foldhash::quality::FixedState;
use table_core::Value;

use crate::flow::Watermark;

/// It is the same in all processes of one build. No checkpoint depends on it.
#[inline(always)]
pub fn worker_of<K: Value>(key: K::Ref<'_>, mut mask: u64, workers: usize) -> usize {
    let hash = K::scatter(key, &mut mask, &FixedState::with_seed(0));
    ((u128::from(hash) * workers as u128) >> 64) as usize
}

/// The state that is one worker's.
pub struct Share {
    /// A bit for each column of the key that decides its worker.
    pub(super) mask: u64,
    pub(super) workers: usize,
    pub(super) worker: usize,
    /// Whether it has what was counted so far, which belongs to no key.
    pub(super) has_counts: bool,
}

impl Share {
    pub(super) const ALL: Self = Self { mask: 0, workers: 1, worker: 0, has_counts: true };

    /// `row` starts with its key.
    pub(crate) fn has<R: Value>(&self, row: R::Ref<'_>) -> bool {
        worker_of::<R>(row, self.mask, self.workers) == self.worker
    }
}

pub trait Divisible {
    /// Adds its share of the other's keys, none of which it has, and catches up with the other's time.
    fn take_share(&mut self, other: &mut Self, share: &Share);
}

/// A count of rows.
impl Divisible for u64 {
    fn take_share(&mut self, other: &mut Self, share: &Share) {
        *self += if share.has_counts { *other } else { 0 };
    }
}

/// These only ever rise.
macro_rules! rising {
    ($($ty:ty),*) => {$(
        impl Divisible for $ty {
            fn take_share(&mut self, other: &mut Self, _: &Share) {
                *self = (*self).max(*other);
            }
        }
    )*};
}

rising!(bool, i64, Option<i64>, Watermark, [bool; 2]);
