//! An aggregate function over a frame that moves.

use std::ops::Range;

use table_core::Lend;

use super::bounds::Bounds;
use super::{Cursor, OverFunction};
use crate::Result;
use crate::kernel::aggregate::{Accumulator, Step};

/// A frame of up to this many rows is summed anew when it loses a row, as Flink sums all frames.
/// Floats then round as they do there.
const SHORT_FRAME: usize = 32;

/// A longer frame is kept in two parts, so that each row is added at most twice and none is
/// retracted. The older part has an accumulator for each row at which the frame can still start.
pub struct Framed<A, B> {
    bounds: B,
    frame: Range<usize>,
    /// The last covers the whole older part, and each one before it a row less.
    older: Vec<A>,
    newer: A,
    /// How the result of this frame was written.
    written: Result<()>,
}

impl<A: Accumulator, B> Framed<A, B> {
    pub fn new(bounds: B) -> Self {
        Self { bounds, frame: 0..0, older: Vec::new(), newer: A::default(), written: Ok(()) }
    }

    fn clear(&mut self, start: usize) {
        self.older.clear();
        (self.newer, self.frame) = (A::default(), start..start);
    }

    fn slide<'a>(&mut self, to: Range<usize>, input: impl Fn(usize) -> &'a A::In) -> Result<()> {
        let lost = to.start - self.frame.start;
        if lost <= self.older.len() {
            self.older.truncate(self.older.len() - lost);
        } else {
            self.clear(to.start);
            if A::MERGES && to.len() > SHORT_FRAME {
                for row in to.clone().rev() {
                    let mut from_here = A::default();
                    from_here.update(Step::Add, input(row).lend())?;
                    if let Some(later) = self.older.last() {
                        from_here.merge(later)?;
                    }
                    self.older.push(from_here);
                }
                self.frame.end = to.end;
            }
        }
        (self.frame.end..to.end)
            .try_for_each(|row| self.newer.update(Step::Add, input(row).lend()))?;
        self.frame = to;
        Ok(())
    }
}

impl<A: Accumulator, B: Bounds> OverFunction for Framed<A, B> {
    type In = (A::In, B::In);
    type Out = A::Out;

    fn write<'a>(
        &mut self,
        at: &Cursor,
        input: &impl Fn(usize) -> &'a Self::In,
        result: &mut A::Out,
    ) -> Result<()> {
        let Range { start, end } = self.bounds.frame(at, &|row| &input(row).1);
        let frame = start..end.max(start);
        if at.row == 0 {
            self.clear(frame.start);
        } else if frame == self.frame {
            return self.written.clone();
        }
        self.slide(frame, |row| &input(row).0)?;
        self.written = match self.older.last().cloned() {
            Some(mut whole) => {
                whole.merge(&self.newer)?;
                whole.write(result)
            }
            None => self.newer.write(result),
        };
        self.written.clone()
    }
}
