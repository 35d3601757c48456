//! Key groups, which are the unit of rescaling.

use std::hash::{BuildHasherDefault, Hasher};
use std::ops::Range;

use table_core::Value;

/// A bit for each column of a row that decides its key group. The row starts with an operator's key,
/// and the planner may choose only some of the key's columns, to save an exchange.
pub type KeyMask = u64;

/// One of a fixed number of groups into which all keys fall, on every machine and in every release.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KeyGroup(usize);

impl KeyGroup {
    /// Four for each of the most workers that a job may have, so that their loads stay even.
    pub const COUNT: usize = 1 << Self::BITS;
    const BITS: u32 = 12;

    /// Neither the order of the columns nor their nullability counts, so two operators that list
    /// one key differently agree on its group.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of<R: Value>(row: R::Ref<'_>, mut mask: KeyMask) -> Self {
        let hash = R::scatter(row, &mut mask, &BuildHasherDefault::<StableHasher>::new());
        Self((hash >> (u64::BITS - Self::BITS)) as usize)
    }

    pub(crate) fn numbered(number: usize) -> Self {
        Self(number)
    }

    #[inline(always)]
    pub fn number(self) -> usize {
        self.0
    }

    /// The worker that owns it.
    #[inline(always)]
    pub fn worker(self, workers: usize) -> usize {
        (self.0 * workers) >> Self::BITS
    }

    /// The numbers of the groups that a worker owns.
    pub fn range_of(worker: usize, workers: usize) -> Range<usize> {
        let first = |worker: usize| (worker * Self::COUNT).div_ceil(workers);
        first(worker)..first(worker + 1)
    }
}

/// A hash that is the same in every process, for an index that is saved.
#[inline]
pub(crate) fn stable_hash<R: Value>(row: R::Ref<'_>) -> u64 {
    let mut hasher = StableHasher::default();
    R::hash_into(row, &mut hasher);
    hasher.finish()
}

/// Hashes one column. Checkpoints depend on every bit of it, so it must never change. It has no seed,
/// and so is not for hash tables.
#[derive(Default)]
struct StableHasher(u64);

/// The fractional digits of the golden ratio and of pi.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
const OFFSET: u64 = 0x243f_6a88_85a3_08d3;

#[inline(always)]
fn mix(word: u64) -> u64 {
    let product = u128::from(word ^ OFFSET) * u128::from(MULTIPLIER);
    product as u64 ^ (product >> 64) as u64
}

/// The default methods would hash an integer's bytes in the machine's order.
macro_rules! write_as_word {
    ($($method:ident $ty:ty),*) => {$(
        #[inline(always)]
        fn $method(&mut self, number: $ty) {
            self.write_u64(number as u64);
        }
    )*};
}

impl Hasher for StableHasher {
    write_as_word!(write_u8 u8, write_u32 u32, write_usize usize);
    write_as_word!(write_i8 i8, write_i16 i16, write_i32 i32, write_i64 i64);

    #[inline(always)]
    fn write_u64(&mut self, word: u64) {
        self.0 = mix(self.0 ^ word);
    }

    #[inline(always)]
    fn write_i128(&mut self, number: i128) {
        self.write_u64(number as u64);
        self.write_u64((number >> 64) as u64);
    }

    /// The last word overlaps those before it, which saves a loop over the last bytes.
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = self.0.wrapping_add((bytes.len() as u64).wrapping_mul(MULTIPLIER));
        let last = if let Some(last) = bytes.last_chunk() {
            for word in bytes[..bytes.len() - 1].as_chunks().0 {
                self.write_u64(u64::from_le_bytes(*word));
            }
            u64::from_le_bytes(*last)
        } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last))
        } else {
            bytes.iter().fold(0, |word, byte| word << 8 | u64::from(*byte))
        };
        self.write_u64(last);
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        mix(self.0)
    }
}
