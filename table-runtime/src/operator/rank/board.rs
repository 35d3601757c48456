//! The rows of one partition, in order. Rows that tie stand in the order of their arrival.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use foldhash::fast::RandomState;
use table_core::persist::{Persist, Shape};
use table_core::{ChangeKind, Lend, Ref, Value};

use super::{Ranked, positions, rank};
use crate::Result;
use crate::flow::Receiver;

use crate::kernel::order::Order;
use crate::state::{Packed, Ranking};

/// `T` is the stamp of a time to live.
pub(crate) struct Entry<S, R: Value, T> {
    pub sort_key: S,
    pub rest: Packed<R>,
    pub stamp: T,
    arrival: u64,
}

pub(crate) struct Board<O: Order, R: Value, T> {
    pub entries: Ranking<Entry<O::Key, R, T>>,
    /// The positions that are in the result.
    pub shown: Range<usize>,
    /// The hash and the arrival of each row that came to tie with another, if rows can be
    /// retracted. It finds a row without a walk through all its ties.
    tied: BTreeSet<(u64, u64)>,
    arrivals: u64,
}

/// The seed for the hashes of tied rows. `None` if no row will be looked for.
pub(super) type Lookup<'a> = Option<&'a RandomState>;

impl<O: Order, R: Value, T> Default for Board<O, R, T> {
    fn default() -> Self {
        Self::new(0..0)
    }
}

impl<O: Order, R: Value, T> Board<O, R, T> {
    pub fn new(shown: Range<usize>) -> Self {
        Self { entries: Ranking::default(), shown, tied: BTreeSet::new(), arrivals: 0 }
    }

    /// Whether a new row would come before the end of the result.
    #[inline(always)]
    pub fn admits(&self, sort_key: Ref<'_, O::Key>) -> bool {
        let Some(last) = self.shown.end.checked_sub(1) else { return false };
        self.entries.get(last).is_none_or(|last| O::compare(sort_key, last.sort_key.lend()).is_lt())
    }

    /// Returns the row's position.
    #[inline]
    pub fn insert(
        &mut self,
        sort_key: Ref<'_, O::Key>,
        rest: Packed<R>,
        stamp: T,
        lookup: Lookup<'_>,
    ) -> usize {
        let position =
            self.entries.partition_point(|held| O::compare(held.sort_key.lend(), sort_key).is_le());
        self.arrivals += 1;
        if let Some(seed) = lookup
            && let Some(before) = position.checked_sub(1).and_then(|at| self.entries.get(at))
            && O::Key::same(before.sort_key.lend(), sort_key)
        {
            self.tied.insert((Self::hash(seed, sort_key, rest.lend()), self.arrivals));
        }
        let sort_key = O::Key::own(sort_key);
        self.entries.insert(position, Entry { sort_key, rest, stamp, arrival: self.arrivals });
        position
    }

    pub fn remove(&mut self, position: usize, lookup: Lookup<'_>) -> Entry<O::Key, R, T> {
        let entry = self.entries.remove(position);
        if let Some(seed) = lookup.filter(|_| !self.tied.is_empty()) {
            let hash = Self::hash(seed, entry.sort_key.lend(), entry.rest.lend());
            self.tied.remove(&(hash, entry.arrival));
        }
        entry
    }

    /// Takes out the row that an insertion has pushed past the end of the result, if there is one.
    #[inline]
    pub fn trim(&mut self, lookup: Lookup<'_>) -> Option<Packed<R>> {
        (self.entries.len() > self.shown.end).then(|| self.remove(self.shown.end, lookup).rest)
    }

    /// Gives a row other columns, while it keeps its place among its ties. Returns the old row.
    pub fn replace(
        &mut self,
        position: usize,
        rest: R::Ref<'_>,
        stamp: T,
        seed: &RandomState,
    ) -> Entry<O::Key, R, T> {
        let old = self.remove(position, Some(seed));
        let (sort_key, arrival) = (old.sort_key.clone(), old.arrival);
        self.tied.insert((Self::hash(seed, sort_key.lend(), rest), arrival));
        self.entries.insert(position, Entry { sort_key, rest: Packed::new(rest), stamp, arrival });
        old
    }

    /// The position of the earliest such row.
    pub fn find(
        &self,
        sort_key: Ref<'_, O::Key>,
        rest: R::Ref<'_>,
        seed: &RandomState,
    ) -> Option<usize> {
        let since = |arrival: u64| {
            let position = self.entries.partition_point(|held| {
                O::compare(held.sort_key.lend(), sort_key).then(held.arrival.cmp(&arrival)).is_lt()
            });
            let held = self.entries.get(position)?;
            (O::Key::same(held.sort_key.lend(), sort_key) && R::same(held.rest.lend(), rest))
                .then_some(position)
        };
        since(0).or_else(|| {
            let hash = Self::hash(seed, sort_key, rest);
            self.tied.range((hash, 0)..=(hash, u64::MAX)).find_map(|&(_, arrival)| since(arrival))
        })
    }

    pub fn find_ties(&mut self, seed: &RandomState) {
        let all = 0..self.entries.len();
        let pairs = self.entries.range(all.clone()).zip(self.entries.range(all).skip(1));
        let tied =
            pairs.filter(|(before, row)| O::Key::same(before.sort_key.lend(), row.sort_key.lend()));
        self.tied = tied
            .map(|(_, row)| (Self::hash(seed, row.sort_key.lend(), row.rest.lend()), row.arrival))
            .collect();
    }

    fn hash(seed: &RandomState, sort_key: Ref<'_, O::Key>, rest: R::Ref<'_>) -> u64 {
        let mut hasher = seed.build_hasher();
        O::Key::hash_into(sort_key, &mut hasher);
        R::hash_into(rest, &mut hasher);
        hasher.finish()
    }
}

/// For the operators that give only final ranks.
impl<O: Order, R: Value> Board<O, R, ()> {
    /// With `keeps_last`, which is for deduplication, a row takes the place of one that it ties with.
    #[inline]
    pub fn offer(
        &mut self,
        sort_key: Ref<'_, O::Key>,
        rest: R::Ref<'_>,
        ranks: (i64, i64),
        keeps_last: bool,
    ) {
        match self.entries.get(0) {
            None => self.shown = positions(ranks),
            Some(best) if keeps_last && O::compare(sort_key, best.sort_key.lend()).is_le() => {
                self.remove(0, None);
            }
            Some(_) => {}
        }
        if self.admits(sort_key) {
            self.insert(sort_key, Packed::new(rest), (), None);
            self.trim(None);
        }
    }

    pub fn emit<K: Value>(
        &self,
        key: K::Ref<'_>,
        next: &mut impl Receiver<Ranked<K, O::Key, R>>,
    ) -> Result<()> {
        self.entries.range(self.shown.clone()).zip(self.shown.clone()).try_for_each(|(row, at)| {
            next.row(
                ChangeKind::Insert,
                (K::reborrow(key), row.sort_key.lend(), row.rest.lend(), rank(at)),
            )
        })
    }
}

table_core::persist! {
    [S: Value, R: Value, T: Persist] Entry<S, R, T> { sort_key, rest, stamp, arrival }
}

/// Hashes differ from one process to the next, so [`Board::find_ties`] makes them anew.
impl<O: Order, R: Value, T: Persist> Persist for Board<O, R, T> {
    const SHAPE: Shape =
        Shape::Struct(&[Ranking::<Entry<O::Key, R, T>>::SHAPE, Range::<usize>::SHAPE, u64::SHAPE]);

    fn heap_size(&self) -> usize {
        self.entries.heap_size() + self.tied.heap_size()
    }

    fn store(&self, out: &mut Vec<u8>) {
        self.entries.store(out);
        (self.shown.clone(), self.arrivals).store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let (entries, shown, arrivals) = Persist::load(saved)?;
        Some(Self { entries, shown, tied: BTreeSet::new(), arrivals })
    }
}
