//! A list that finds, inserts and removes by position in logarithmic time: a B-tree whose nodes
//! know their sizes. `BTreeMap` cannot tell a position, nor be searched with a borrowed row.

use std::convert::Infallible;

const MOST_ITEMS: usize = 32;
const FEWEST_ITEMS: usize = MOST_ITEMS / 3;

#[derive(Clone)]
pub struct Node<T, L> {
    pub items: Vec<T>,
    /// None, or one before each item and one after the last.
    pub children: Vec<L>,
    /// With the items of the children.
    pub len: usize,
}

/// How a node holds a child: [in memory](Inline), or as a page that may have to be read.
pub trait Link<T>: Sized {
    /// Where children are read from.
    type Source;
    type Error;

    fn new(node: Node<T, Self>) -> Self;
    fn len(&self) -> usize;
    fn node(&self, source: &Self::Source) -> Result<&Node<T, Self>, Self::Error>;
    fn node_mut(&mut self, source: &Self::Source) -> Result<&mut Node<T, Self>, Self::Error>;
    fn into_node(self, source: &Self::Source) -> Result<Node<T, Self>, Self::Error>;
}

pub struct Inline<T>(Node<T, Self>);

impl<T> Link<T> for Inline<T> {
    type Source = ();
    type Error = Infallible;

    #[inline(always)]
    fn new(node: Node<T, Self>) -> Self {
        Self(node)
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.0.len
    }

    #[inline(always)]
    fn node(&self, (): &()) -> Result<&Node<T, Self>, Infallible> {
        Ok(&self.0)
    }

    #[inline(always)]
    fn node_mut(&mut self, (): &()) -> Result<&mut Node<T, Self>, Infallible> {
        Ok(&mut self.0)
    }

    #[inline(always)]
    fn into_node(self, (): &()) -> Result<Node<T, Self>, Infallible> {
        Ok(self.0)
    }
}

impl<T, L> Default for Node<T, L> {
    fn default() -> Self {
        Self { items: Vec::new(), children: Vec::new(), len: 0 }
    }
}

impl<T, L: Link<T>> Node<T, L> {
    /// As [`slice::partition_point`].
    pub fn partition_point(
        &self,
        source: &L::Source,
        is_before: impl Fn(&T) -> bool,
    ) -> Result<usize, L::Error> {
        let (mut node, mut position) = (self, 0);
        loop {
            let index = node.items.partition_point(&is_before);
            position += index;
            let Some(child) = node.children.get(index) else { return Ok(position) };
            position += node.children[..index].iter().map(L::len).sum::<usize>();
            node = child.node(source)?;
        }
    }

    /// The items from this position on that lie side by side.
    #[inline]
    pub fn run(&self, source: &L::Source, mut position: usize) -> Result<&[T], L::Error> {
        if position >= self.len {
            return Ok(&[]);
        }
        let mut node = self;
        while !node.children.is_empty() {
            let (index, within) = node.locate(position);
            if within == node.children[index].len() {
                return Ok(&node.items[index..=index]);
            }
            (node, position) = (node.children[index].node(source)?, within);
        }
        Ok(&node.items[position..])
    }

    /// The same, for a position that exists.
    #[inline]
    pub fn run_mut(
        &mut self,
        source: &L::Source,
        mut position: usize,
    ) -> Result<&mut [T], L::Error> {
        let mut node = self;
        while !node.children.is_empty() {
            let (index, within) = node.locate(position);
            if within == node.children[index].len() {
                return Ok(&mut node.items[index..=index]);
            }
            (node, position) = (node.children[index].node_mut(source)?, within);
        }
        Ok(&mut node.items[position..])
    }

    /// A child and a position in it. The child's length stands for the item after it.
    fn locate(&self, mut position: usize) -> (usize, usize) {
        let mut index = 0;
        while position > self.children[index].len() {
            position -= self.children[index].len() + 1;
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

    pub fn insert(&mut self, source: &L::Source, position: usize, item: T) -> Result<(), L::Error> {
        self.insert_below(source, position, item)?;
        if self.items.len() > MOST_ITEMS {
            let full = std::mem::take(self);
            *self = Self { items: Vec::new(), len: full.len, children: vec![L::new(full)] };
            self.split_if_full(source, 0)?;
        }
        Ok(())
    }

    fn insert_below(
        &mut self,
        source: &L::Source,
        position: usize,
        item: T,
    ) -> Result<(), L::Error> {
        self.len += 1;
        if self.children.is_empty() {
            // Most partitions are small, and a `Vec` would start with room for four.
            if self.items.len() == self.items.capacity() {
                self.items.reserve_exact(1 + self.items.len() / 2);
            }
            self.items.insert(position, item);
            return Ok(());
        }
        let (index, within) = self.locate(position);
        self.children[index].node_mut(source)?.insert_below(source, within, item)?;
        self.split_if_full(source, index)
    }

    pub fn remove(&mut self, source: &L::Source, position: usize) -> Result<T, L::Error> {
        let item = self.remove_below(source, position)?;
        if self.children.len() == 1 {
            *self = self.children.remove(0).into_node(source)?;
        }
        Ok(item)
    }

    fn remove_below(&mut self, source: &L::Source, position: usize) -> Result<T, L::Error> {
        self.len -= 1;
        if self.children.is_empty() {
            let item = self.items.remove(position);
            // Or each of many small lists would come to take the room of its greatest moment.
            if self.items.capacity() > 2 * self.items.len() + 2 {
                self.items.shrink_to(self.items.len() + 1);
            }
            return Ok(item);
        }
        let (index, within) = self.locate(position);
        let child = self.children[index].node_mut(source)?;
        let item = if within == child.len {
            std::mem::replace(&mut self.items[index], child.remove_below(source, within - 1)?)
        } else {
            child.remove_below(source, within)?
        };
        if child.items.len() < FEWEST_ITEMS {
            self.merge(source, index.saturating_sub(1))?;
        }
        Ok(item)
    }

    fn split_if_full(&mut self, source: &L::Source, index: usize) -> Result<(), L::Error> {
        let left = self.children[index].node_mut(source)?;
        if left.items.len() > MOST_ITEMS {
            let half = left.items.len() / 2;
            let items = left.items.split_off(half + 1);
            let children = left.children.split_off(left.children.len().min(half + 1));
            let len = items.len() + children.iter().map(L::len).sum::<usize>();
            left.len -= len + 1;
            self.items.insert(index, left.items.remove(half));
            self.children.insert(index + 1, L::new(Self { items, children, len }));
        }
        Ok(())
    }

    /// Joins a child with the next, and halves the result if that is too large.
    fn merge(&mut self, source: &L::Source, index: usize) -> Result<(), L::Error> {
        let right = self.children.remove(index + 1).into_node(source)?;
        let left = self.children[index].node_mut(source)?;
        left.items.push(self.items.remove(index));
        left.items.extend(right.items);
        left.children.extend(right.children);
        left.len += right.len + 1;
        self.split_if_full(source, index)
    }
}
