//! The rows of one partition, in order. Rows that tie stand in the order of their arrival.

use std::ops::Range;

use table_core::persist::{Persist, Shape};
use table_core::{ChangeKind, Lend, Ref, Value};

use super::{Ranked, positions, rank};
use crate::Result;
use crate::flow::Receiver;

use crate::kernel::order::Order;
use crate::state::{Packed, PairSet, Ranking, stable_hash};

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
    /// The hash and the arrival of each row that ties with the one before it. It finds a row without a walk
    /// through all its ties, and is built when the first such row is looked for.
    tied: Option<Box<PairSet>>,
    arrivals: u64,
}

impl<O: Order, R: Value, T: Persist> Default for Board<O, R, T> {
    fn default() -> Self {
        Self::new(0..0)
    }
}

fn hash<S: Value, R: Value>(sort_key: S::Ref<'_>, rest: R::Ref<'_>) -> u64 {
    stable_hash::<(S, R)>((S::reborrow(sort_key), R::reborrow(rest)))
}

#[inline(never)]
fn note_tie<S: Value, R: Value, T>(
    tied: &mut PairSet,
    entry: &Entry<S, R, T>,
    is_there: bool,
) -> Result<()> {
    tied.update((hash::<S, R>(entry.sort_key.lend(), entry.rest.lend()), entry.arrival), |_| {
        is_there.then_some(())
    })
}

impl<O: Order, R: Value, T: Persist> Board<O, R, T> {
    pub fn new(shown: Range<usize>) -> Self {
        Self { entries: Ranking::default(), shown, tied: None, arrivals: 0 }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether a new row would come before the end of the result.
    #[inline(always)]
    pub fn admits(&self, sort_key: Ref<'_, O::Key>) -> Result<bool> {
        let Some(last) = self.shown.end.checked_sub(1) else { return Ok(false) };
        Ok(self
            .entries
            .get(last)?
            .is_none_or(|last| O::compare(sort_key, last.sort_key.lend()).is_lt()))
    }

    /// Returns the row's position.
    #[inline]
    pub fn insert(
        &mut self,
        sort_key: Ref<'_, O::Key>,
        rest: Packed<R>,
        stamp: T,
    ) -> Result<usize> {
        let position = self
            .entries
            .partition_point(|held| O::compare(held.sort_key.lend(), sort_key).is_le())?;
        self.arrivals += 1;
        let entry = Entry { sort_key: O::Key::own(sort_key), rest, stamp, arrival: self.arrivals };
        if let (Some(tied), Some(before)) = (&mut self.tied, position.checked_sub(1))
            && self
                .entries
                .get(before)?
                .is_some_and(|before| O::Key::same(before.sort_key.lend(), sort_key))
        {
            note_tie(tied, &entry, true)?;
        }
        self.entries.insert(position, entry).map(|()| position)
    }

    #[inline]
    pub fn remove(&mut self, position: usize) -> Result<Entry<O::Key, R, T>> {
        let entry = self.entries.remove(position)?;
        if let Some(tied) = self.tied.as_mut().filter(|tied| !tied.is_empty()) {
            note_tie(tied, &entry, false)?;
        }
        Ok(entry)
    }

    /// Takes out the row that an insertion has pushed past the end of the result, if there is one.
    #[inline]
    pub fn trim(&mut self) -> Result<Option<Packed<R>>> {
        Ok(if self.len() > self.shown.end { Some(self.remove(self.shown.end)?.rest) } else { None })
    }

    /// Gives a row other columns, while it keeps its place among its ties. Returns the old row.
    pub fn replace(
        &mut self,
        position: usize,
        rest: R::Ref<'_>,
        stamp: T,
    ) -> Result<Entry<O::Key, R, T>> {
        let old = self.remove(position)?;
        let entry = Entry {
            sort_key: old.sort_key.clone(),
            rest: Packed::new(rest),
            stamp,
            arrival: old.arrival,
        };
        self.tied.as_mut().map_or(Ok(()), |tied| note_tie(tied, &entry, true))?;
        self.entries.insert(position, entry).map(|()| old)
    }

    /// The position of the earliest such row.
    pub fn find(&mut self, sort_key: Ref<'_, O::Key>, rest: R::Ref<'_>) -> Result<Option<usize>> {
        let entries = &self.entries;
        // The first row with this sort key that has not come before `arrival`, and whether it is the one.
        let since = |arrival: u64| -> Result<Option<(usize, bool)>> {
            let position = entries.partition_point(|held| {
                O::compare(held.sort_key.lend(), sort_key).then(held.arrival.cmp(&arrival)).is_lt()
            })?;
            let held =
                entries.get(position)?.filter(|held| O::Key::same(held.sort_key.lend(), sort_key));
            Ok(held.map(|held| (position, R::same(held.rest.lend(), rest))))
        };
        match since(0)? {
            Some((_, false)) => {}
            first => return Ok(first.map(|(position, _)| position)),
        }
        let tied = match &self.tied {
            Some(tied) => tied,
            None => self.tied.insert(find_ties(entries)?.into()),
        };
        let (hash, mut found) = (hash::<O::Key, R>(sort_key, rest), None);
        tied.scan(Some(&(hash, 0)), |&(own, arrival), ()| {
            if own == hash
                && let Some((position, true)) = since(arrival)?
            {
                found = Some(position);
            }
            Ok(own == hash && found.is_none())
        })?;
        Ok(found)
    }
}

#[cold]
fn find_ties<S: Value, R: Value, T: Persist>(entries: &Ranking<Entry<S, R, T>>) -> Result<PairSet> {
    let (mut tied, mut before) = (entries.new_index(), None::<S>);
    entries.scan(0, |entry| {
        if before.as_ref().is_some_and(|before| S::same(before.lend(), entry.sort_key.lend())) {
            note_tie(&mut tied, entry, true)?;
        }
        before.assign(Some(entry.sort_key.lend()));
        Ok(true)
    })?;
    Ok(tied)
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
    ) -> Result<()> {
        if self.len() == 0 {
            self.shown = positions(ranks);
        } else if keeps_last
            && self
                .entries
                .get(0)?
                .is_some_and(|best| O::compare(sort_key, best.sort_key.lend()).is_le())
        {
            self.remove(0)?;
        }
        if self.admits(sort_key)? {
            self.insert(sort_key, Packed::new(rest), ())?;
            self.trim()?;
        }
        Ok(())
    }

    pub fn emit<K: Value>(
        &self,
        key: K::Ref<'_>,
        next: &mut impl Receiver<Ranked<K, O::Key, R>>,
    ) -> Result<()> {
        let mut positions = self.shown.clone();
        self.entries.scan(self.shown.start, |row| {
            let Some(at) = positions.next() else { return Ok(false) };
            let ranked = (K::reborrow(key), row.sort_key.lend(), row.rest.lend(), rank(at));
            next.row(ChangeKind::Insert, ranked).map(|()| true)
        })
    }
}

table_core::persist! { [S: Value, R: Value, T: Persist] Entry<S, R, T> { sort_key, rest, stamp, arrival } }

impl<O: Order, R: Value, T: Persist> Persist for Board<O, R, T> {
    const SHAPE: Shape =
        Shape::Struct(&[Ranking::<Entry<O::Key, R, T>>::SHAPE, Range::<usize>::SHAPE, u64::SHAPE]);

    fn heap_size(&self) -> usize {
        self.entries.heap_size() + self.tied.as_ref().map_or(0, |tied| tied.heap_size())
    }

    fn store(&self, out: &mut Vec<u8>) {
        self.entries.store_with(self.tied.as_deref(), out);
        (self.shown.clone(), self.arrivals).store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let (mut entries, shown, arrivals): (Ranking<_>, _, _) = Persist::load(saved)?;
        Some(Self { tied: entries.take_index().map(Box::new), entries, shown, arrivals })
    }
}
