//! A queue that gives its items by their time, and those of one time by their arrival.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, VecDeque};

use table_core::persist::{Persist, heap_size_of_list};

use crate::state::saved::RecordId;

/// Most items come in order, and those never pay for the heap.
pub(super) struct Timeline<T> {
    in_order: VecDeque<Timer<T>>,
    others: BinaryHeap<Timer<T>>,
}

pub(super) struct Timer<T> {
    pub time: i64,
    pub arrival: u64,
    pub item: T,
}

impl<T> Timer<T> {
    #[inline]
    pub fn id(&self) -> RecordId {
        RecordId { section: self.time, number: self.arrival }
    }
}

impl<T> Default for Timeline<T> {
    fn default() -> Self {
        Self { in_order: VecDeque::new(), others: BinaryHeap::new() }
    }
}

impl<T> Timeline<T> {
    pub fn len(&self) -> usize {
        self.in_order.len() + self.others.len()
    }

    #[inline]
    pub fn push(&mut self, timer: Timer<T>) {
        if self.in_order.back().is_none_or(|last| *last >= timer) {
            self.in_order.push_back(timer);
        } else {
            self.others.push(timer);
        }
    }

    /// Takes over the timers of `other`.
    pub fn append(&mut self, other: &mut Self) {
        if self.len() < other.len() {
            std::mem::swap(self, other);
        }
        while let Some(timer) = other.pop_until(i64::MAX) {
            self.push(timer);
        }
    }

    pub fn heap_size(&self) -> usize
    where
        T: Persist,
    {
        let sample = self.in_order.iter().chain(&self.others).map(|timer| &timer.item);
        self.len() * size_of::<Timer<T>>() + heap_size_of_list(0, self.len(), sample)
    }

    #[inline]
    pub fn first_id(&self) -> Option<RecordId> {
        self.in_order.front().max(self.others.peek()).map(Timer::id)
    }

    #[inline]
    pub fn first_time(&self) -> Option<i64> {
        self.in_order.front().max(self.others.peek()).map(|timer| timer.time)
    }

    /// The first timer, unless it is set for after `time`.
    #[inline]
    pub fn pop_until(&mut self, time: i64) -> Option<Timer<T>> {
        self.first_time().filter(|first| *first <= time)?;
        match self.in_order.front() > self.others.peek() {
            true => self.in_order.pop_front(),
            false => self.others.pop(),
        }
    }
}

/// The earlier timer is the greater, since that is what the heap gives first.
impl<T> Ord for Timer<T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (other.time, other.arrival).cmp(&(self.time, self.arrival))
    }
}

impl<T> PartialOrd for Timer<T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Timer<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for Timer<T> {}
