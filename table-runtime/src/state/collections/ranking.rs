//! A list that finds, inserts and removes by position in logarithmic time: a B-tree whose nodes
//! know their sizes. `BTreeMap` cannot tell a position, nor be searched with a borrowed row.

use std::ops::Range;
use table_core::persist::{Persist, Shape, store_list};

const MOST_ITEMS: usize = 32;
const FEWEST_ITEMS: usize = MOST_ITEMS / 3;

pub struct Ranking<T> {
    items: Vec<T>,
    /// None, or one before each item and one after the last.
    children: Vec<Self>,
    /// With the items of the children.
    len: usize,
}

impl<T> Default for Ranking<T> {
    fn default() -> Self {
        Self { items: Vec::new(), children: Vec::new(), len: 0 }
    }
}

impl<T> Ranking<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// As [`slice::partition_point`].
    pub fn partition_point(&self, is_before: impl Fn(&T) -> bool) -> usize {
        let (mut node, mut position) = (self, 0);
        loop {
            let index = node.items.partition_point(&is_before);
            position += index;
            let Some(child) = node.children.get(index) else { return position };
            position += node.children[..index].iter().map(Self::len).sum::<usize>();
            node = child;
        }
    }

    #[inline]
    pub fn get(&self, position: usize) -> Option<&T> {
        self.run(position).first()
    }

    /// Those of the positions that exist.
    #[inline]
    pub fn range(&self, Range { start, end }: Range<usize>) -> impl Iterator<Item = &T> {
        let (mut positions, mut run) = (start..end.min(self.len), [].iter());
        std::iter::from_fn(move || {
            let position = positions.next()?;
            if run.len() == 0 {
                run = self.run(position).iter();
            }
            run.next()
        })
    }

    /// The items from this position on that lie side by side.
    #[inline]
    fn run(&self, mut position: usize) -> &[T] {
        if position >= self.len {
            return &[];
        }
        let mut node = self;
        while !node.children.is_empty() {
            let (index, within) = node.locate(position);
            if within == node.children[index].len {
                return &node.items[index..=index];
            }
            (node, position) = (&node.children[index], within);
        }
        &node.items[position..]
    }

    /// A child and a position in it. The child's length stands for the item after it.
    fn locate(&self, mut position: usize) -> (usize, usize) {
        let mut index = 0;
        while position > self.children[index].len {
            position -= self.children[index].len + 1;
            index += 1;
        }
        (index, position)
    }

    /// Makes room for this many items in all, if one node can hold them.
    pub fn reserve(&mut self, count: usize) {
        if count <= MOST_ITEMS / 2 {
            self.items.reserve_exact(count.saturating_sub(self.items.len()));
        }
    }

    pub fn insert(&mut self, position: usize, item: T) {
        self.insert_below(position, item);
        if self.items.len() > MOST_ITEMS {
            let full = std::mem::take(self);
            *self = Self { items: Vec::new(), len: full.len, children: vec![full] };
            self.split_if_full(0);
        }
    }

    fn insert_below(&mut self, position: usize, item: T) {
        self.len += 1;
        if self.children.is_empty() {
            // Most partitions are small, and a `Vec` would start with room for four.
            if self.items.len() == self.items.capacity() {
                self.items.reserve_exact(1 + self.items.len() / 2);
            }
            return self.items.insert(position, item);
        }
        let (index, within) = self.locate(position);
        self.children[index].insert_below(within, item);
        self.split_if_full(index);
    }

    pub fn remove(&mut self, position: usize) -> T {
        let item = self.remove_below(position);
        if self.children.len() == 1 {
            *self = self.children.remove(0);
        }
        item
    }

    fn remove_below(&mut self, position: usize) -> T {
        self.len -= 1;
        if self.children.is_empty() {
            let item = self.items.remove(position);
            // Or each of many small lists would come to take the room of its greatest moment.
            if self.items.capacity() > 2 * self.items.len() + 2 {
                self.items.shrink_to(self.items.len() + 1);
            }
            return item;
        }
        let (index, within) = self.locate(position);
        let child = &mut self.children[index];
        let item = if within == child.len {
            std::mem::replace(&mut self.items[index], child.remove_below(within - 1))
        } else {
            child.remove_below(within)
        };
        if child.items.len() < FEWEST_ITEMS {
            self.merge(index.saturating_sub(1));
        }
        item
    }

    fn split_if_full(&mut self, index: usize) {
        let left = &mut self.children[index];
        if left.items.len() <= MOST_ITEMS {
            return;
        }
        let half = left.items.len() / 2;
        let items = left.items.split_off(half + 1);
        let children = left.children.split_off(left.children.len().min(half + 1));
        let len = items.len() + children.iter().map(Self::len).sum::<usize>();
        left.len -= len + 1;
        self.items.insert(index, left.items.remove(half));
        self.children.insert(index + 1, Self { items, children, len });
    }

    /// Joins a child with the next, and halves the result if that is too large.
    fn merge(&mut self, index: usize) {
        let right = self.children.remove(index + 1);
        let left = &mut self.children[index];
        left.items.push(self.items.remove(index));
        left.items.extend(right.items);
        left.children.extend(right.children);
        left.len += right.len + 1;
        self.split_if_full(index);
    }
}

impl<T: Persist> Persist for Ranking<T> {
    const SHAPE: Shape = Shape::List(&T::SHAPE);

    fn heap_size(&self) -> usize {
        self.items.heap_size() + self.children.heap_size()
    }

    fn store(&self, out: &mut Vec<u8>) {
        store_list(self.len, self.range(0..self.len), out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let mut ranking = Self::default();
        (0..usize::load(saved)?)
            .try_for_each(|position| T::load(saved).map(|item| ranking.insert(position, item)))?;
        Some(ranking)
    }
}
