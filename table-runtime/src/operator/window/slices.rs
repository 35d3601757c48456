//! The slices of time of one key, and the windows that are made of them.

use std::collections::VecDeque;

use super::Group;
use crate::Result;
use crate::kernel::aggregate::Accumulator;

/// A window of up to this many slices is merged anew.
const FEW_SLICES: usize = 8;

/// How the slices of a hopping window are put together.
#[derive(Clone, Copy)]
pub struct Merging {
    /// If an accumulator grows with its rows, each window is merged anew: the older part of
    /// [`Merged`] would hold each value many times.
    holds_values: bool,
    /// As Flink's table function has it. It shows in lists, and in the rounding of floats.
    pub(super) latest_first: bool,
}

impl Merging {
    pub fn new(holds_values: bool, latest_first: bool) -> Self {
        Self { holds_values, latest_first }
    }
}

#[derive(Default)]
pub(super) struct Slices<A> {
    /// Each with its start, in order. Only those that have had a row are here.
    slices: VecDeque<(i64, Group<A>)>,
    merged: Merged<A>,
}

/// The last window in two parts, so that the next takes a few merges, however long it is.
#[derive(Default)]
struct Merged<A> {
    /// The last covers the whole older part, and each one before it a slice less.
    older: Vec<Group<A>>,
    newer: Group<A>,
    /// The slices in both parts.
    len: usize,
}

impl<A: Accumulator> Slices<A> {
    pub fn len(&self) -> usize {
        self.slices.len()
    }

    pub fn first_start(&self) -> Option<i64> {
        self.slices.front().map(|(start, _)| *start)
    }

    /// The latest slice, if it has this start.
    #[inline(always)]
    pub fn latest(&mut self, start: i64) -> Option<&mut Group<A>> {
        self.slices.back_mut().filter(|(own, _)| *own == start).map(|(_, group)| group)
    }

    /// Any slice, which may be new, or part of a window that has closed.
    pub fn open(&mut self, start: i64) -> &mut Group<A> {
        let index = self.count_before(start);
        if self.slices.get(index).is_none_or(|(own, _)| *own != start) {
            self.slices.insert(index, (start, Group::default()));
        }
        if index < self.merged.len {
            self.merged = Merged::default();
        }
        &mut self.slices[index].1
    }

    fn count_before(&self, time: i64) -> usize {
        // Nearly all searches end among the latest slices.
        let is_before = |(start, _): &(i64, _)| *start < time;
        match self.slices.iter().rev().take(FEW_SLICES).position(is_before) {
            Some(later) => self.slices.len() - later,
            None => self.slices.partition_point(is_before),
        }
    }

    pub fn drop_before(&mut self, time: i64) {
        while self.slices.pop_front_if(|(start, _)| *start < time).is_some() {
            match self.merged.older.pop() {
                Some(_) => self.merged.len -= 1,
                None => self.merged = Merged::default(),
            }
        }
    }

    /// Replaces the slices before `end` with one, which starts at `start`. There must be one.
    pub fn cumulate(&mut self, start: i64, end: i64) -> Result<&Group<A>> {
        while self.slices.get(1).is_some_and(|(start, _)| *start < end)
            && let Some((_, later)) = self.slices.remove(1)
        {
            self.slices[0].1.merge(&later)?;
        }
        self.slices[0].0 = start;
        Ok(&self.slices[0].1)
    }

    /// The slices before `end`, as one.
    pub fn merge_before(&mut self, end: i64, merging: Merging) -> Result<Group<A>> {
        let count = self.count_before(end);
        let Merged { older, newer, len } = &mut self.merged;
        if older.is_empty() && count > FEW_SLICES && !merging.holds_values {
            for (_, slice) in self.slices.range(..count).rev() {
                let mut from_here = slice.clone();
                older.last().map_or(Ok(()), |later| from_here.merge(later))?;
                older.push(from_here);
            }
            (*newer, *len) = (Group::default(), count);
        }
        let Some(mut whole) = older.last().cloned() else {
            let mut slices = self.slices.range(..count).map(|(_, slice)| slice);
            let mut slices = std::iter::from_fn(|| {
                if merging.latest_first { slices.next_back() } else { slices.next() }
            });
            let mut whole = slices.next().cloned().unwrap_or_default();
            return slices.try_for_each(|slice| whole.merge(slice)).map(|()| whole);
        };
        self.slices.range(*len..count).try_for_each(|(_, slice)| newer.merge(slice))?;
        *len = count;
        whole.merge(newer).map(|()| whole)
    }
}

table_core::persist! {
    [A: Accumulator] Slices<A> { slices, merged }
    [A: Accumulator] Merged<A> { older, newer, len }
}
