//! Which rows a frame holds. Neither of its ends ever moves back within a partition.

use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops::Range;

use table_core::{Decimal, Value};

use super::Cursor;

/// One end of a frame.
#[derive(Clone, Copy)]
pub enum Edge {
    Unbounded,
    /// That of the row's peers.
    Peers,
    /// This many rows ahead, or behind if it is negative.
    Rows(i64),
}

pub trait Bounds: Send + 'static {
    type In: Value;

    /// The frame of this row. Its start can be past its end.
    fn frame<'a>(&mut self, at: &Cursor, input: &impl Fn(usize) -> &'a Self::In) -> Range<usize>;
}

/// A frame that positions alone decide.
pub struct Rows(pub Edge, pub Edge);

impl Bounds for Rows {
    type In = ();

    #[inline]
    fn frame<'a>(&mut self, at: &Cursor, _: &impl Fn(usize) -> &'a ()) -> Range<usize> {
        let ahead = |row: usize, by: i64| by.saturating_add(row as i64).clamp(0, at.rows as i64);
        let start = match self.0 {
            Edge::Unbounded => 0,
            Edge::Peers => at.peers.start,
            Edge::Rows(by) => ahead(at.row, by) as usize,
        };
        start..match self.1 {
            Edge::Unbounded => at.rows,
            Edge::Peers => at.peers.end,
            Edge::Rows(by) => ahead(at.row + 1, by) as usize,
        }
    }
}

/// A sort key that `RANGE` can measure distances in.
pub trait Measure: Value + Copy {
    /// Compares `self` with `origin + distance`.
    fn against(self, origin: Self, distance: Self) -> Ordering;
}

impl Measure for i64 {
    fn against(self, origin: Self, distance: Self) -> Ordering {
        i128::from(self).cmp(&(i128::from(origin) + i128::from(distance)))
    }
}

impl Measure for f64 {
    fn against(self, origin: Self, distance: Self) -> Ordering {
        // Adding zero takes the sign from minus zero.
        Self::order(self + 0.0, origin + distance + 0.0)
    }
}

impl<const P: u8, const S: u8> Measure for Decimal<P, S> {
    fn against(self, origin: Self, distance: Self) -> Ordering {
        self.unscaled().cmp(&origin.unscaled().saturating_add(distance.unscaled()))
    }
}

/// A `RANGE` with a distance. Takes the sort key, and what to add to it for each end that is not
/// unbounded. NULLs are at no distance from each other, and near to nothing else.
pub struct Values<M> {
    descends: bool,
    frame: Range<usize>,
    measure: PhantomData<M>,
}

impl<M> Values<M> {
    pub fn new(descends: bool) -> Self {
        Self { descends, frame: 0..0, measure: PhantomData }
    }
}

impl<M: Measure> Bounds for Values<M> {
    type In = (Option<M>, Option<M>, Option<M>);

    fn frame<'a>(&mut self, at: &Cursor, input: &impl Fn(usize) -> &'a Self::In) -> Range<usize> {
        if at.row == 0 {
            self.frame = 0..0;
        }
        let (own, start, end) = *input(at.row);
        let compare = |key: M, own, distance| match self.descends {
            true => key.against(own, distance).reverse(),
            false => key.against(own, distance),
        };
        let side = |row: usize, distance| match (input(row).0, own) {
            (Some(key), Some(own)) => compare(key, own, distance),
            (None, None) => compare(M::default(), M::default(), distance),
            _ => row.cmp(&at.row),
        };
        let first = |from: usize, distance, is_past: fn(Ordering) -> bool| {
            (from..at.rows).find(|&row| is_past(side(row, distance))).unwrap_or(at.rows)
        };
        self.frame = start.map_or(0, |distance| first(self.frame.start, distance, Ordering::is_ge))
            ..end.map_or(at.rows, |distance| first(self.frame.end, distance, Ordering::is_gt));
        self.frame.clone()
    }
}
