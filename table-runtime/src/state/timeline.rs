//! A queue that gives its items by their time, and those of one time by their arrival.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, VecDeque};
use table_core::persist::{Persist, store_list};

/// Most items come in order, and those never pay for the heap.
pub struct Timeline<T> {
    in_order: VecDeque<Entry<T>>,
    others: BinaryHeap<Entry<T>>,
    arrivals: u64,
}

struct Entry<T> {
    /// Its time and its arrival.
    place: (i64, u64),
    item: T,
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

    #[inline]
    pub fn push(&mut self, time: i64, item: T) {
        self.arrivals += 1;
        let entry = Entry { place: (time, self.arrivals), item };
        if self.in_order.back().is_none_or(|last| last.place.0 <= time) {
            self.in_order.push_back(entry);
        } else {
            self.others.push(entry);
        }
    }

    #[inline]
    pub fn first_time(&self) -> Option<i64> {
        self.in_order.front().max(self.others.peek()).map(|entry| entry.place.0)
    }

    /// The first item, unless its time is after `time`.
    #[inline]
    pub fn pop_until(&mut self, time: i64) -> Option<(i64, T)> {
        self.first_time().filter(|first| *first <= time)?;
        let entry = match self.in_order.front() > self.others.peek() {
            true => self.in_order.pop_front(),
            false => self.others.pop(),
        };
        entry.map(|entry| (entry.place.0, entry.item))
    }

    /// Fills `peers` with all items of the first time, unless that is after `time`, and returns it.
    #[inline]
    pub fn pop_peers_until(&mut self, time: i64, peers: &mut Vec<T>) -> Option<i64> {
        peers.clear();
        let first = self.first_time().filter(|first| *first <= time)?;
        peers.extend(std::iter::from_fn(|| self.pop_until(first)).map(|(_, item)| item));
        Some(first)
    }
}

/// The earlier entry is the greater, since that is what the heap gives first.
impl<T> Ord for Entry<T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.place.cmp(&self.place)
    }
}

impl<T> PartialOrd for Entry<T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Entry<T> {
    fn eq(&self, other: &Self) -> bool {
        self.place == other.place
    }
}

impl<T> Eq for Entry<T> {}

table_core::persist! {
    [T: Persist] Entry<T> { place, item }
}

impl<T: Persist> Persist for Timeline<T> {
    fn store(&self, out: &mut Vec<u8>) {
        self.in_order.store(out);
        store_list(self.others.len(), &self.others, out);
        self.arrivals.store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let (in_order, others, arrivals) = <(_, Vec<Entry<T>>, _)>::load(saved)?;
        Some(Self { in_order, others: others.into(), arrivals })
    }
}

#[cfg(feature = "parallel")]
impl<T> Timeline<T> {
    /// Takes over the other's items that are wanted.
    pub fn take_from(&mut self, other: &mut Self, is_wanted: impl Fn(&T) -> bool) {
        let items = std::iter::from_fn(|| other.pop_until(i64::MAX));
        items.filter(|(_, item)| is_wanted(item)).for_each(|(time, item)| self.push(time, item));
    }
}

/// An item starts with its key.
#[cfg(feature = "parallel")]
impl<T: table_core::Value> crate::execution::workers::Divisible for Timeline<T> {
    fn take_share(&mut self, other: &mut Self, share: &crate::execution::workers::Share) {
        self.take_from(other, |item| share.has::<T>(item.lend()));
    }
}
