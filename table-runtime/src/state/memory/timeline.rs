//! A queue that gives its items by their time, and those of one time by their arrival.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, VecDeque};

/// Most items come in order, and those never pay for the heap.
pub(super) struct Timeline<T> {
    in_order: VecDeque<Timer<T>>,
    others: BinaryHeap<Timer<T>>,
    /// The arrival of the last item.
    pub arrivals: u64,
}

pub(super) struct Timer<T> {
    pub time: i64,
    pub arrival: u64,
    pub item: T,
}

impl<T> Default for Timeline<T> {
    fn default() -> Self {
        Self { in_order: VecDeque::new(), others: BinaryHeap::new(), arrivals: 0 }
    }
}

impl<T> Timeline<T> {
    pub fn len(&self) -> usize {
        self.in_order.len() + self.others.len()
    }

    /// They come in no order.
    pub fn timers(&self) -> impl Iterator<Item = &Timer<T>> {
        self.in_order.iter().chain(&self.others)
    }

    #[inline]
    pub fn push(&mut self, time: i64, item: T) {
        self.arrivals += 1;
        let timer = Timer { time, arrival: self.arrivals, item };
        if self.in_order.back().is_none_or(|last| last.time <= time) {
            self.in_order.push_back(timer);
        } else {
            self.others.push(timer);
        }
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
        self.arrival == other.arrival
    }
}

impl<T> Eq for Timer<T> {}
