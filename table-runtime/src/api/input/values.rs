//! The source behind `VALUES`.

use std::ops::Range;
use std::task::{Context, Poll};

use table_core::ChangeKind;
use table_core::persist::Persist;

use crate::Result;
use crate::io::source::{Feed, Pulled, Source};
use crate::io::{Rewind, Saved};

/// Counts from 0. The step after it turns each number into that row of the `VALUES`.
pub struct Values(Range<i32>);

impl Values {
    /// Generated code makes every source through a constructor that can fail.
    pub fn new(rows: i32) -> Result<Self> {
        Ok(Self(0..rows))
    }
}

impl Source<(i32,)> for Values {
    fn poll_rows(
        &mut self,
        _: &mut Context<'_>,
        feed: &mut impl Feed<(i32,)>,
    ) -> Poll<Result<Pulled>> {
        for number in &mut self.0 {
            feed.push(ChangeKind::Insert, (number,))?;
            if !feed.wants_more() {
                return Poll::Ready(Ok(Pulled::Enough));
            }
        }
        Poll::Ready(Ok(Pulled::End))
    }

    fn position(&mut self) -> Option<&mut dyn Rewind> {
        Some(self)
    }

    fn is_live(&self) -> bool {
        false
    }
}

impl Rewind for Values {
    fn save(&mut self, out: &mut Vec<u8>) {
        self.0.store(out);
    }

    fn restore(&mut self, Saved { mut bytes, .. }: Saved<'_>) -> Result<Option<()>> {
        Ok(Range::load(&mut bytes).filter(|rest| rest.end == self.0.end).map(|rest| self.0 = rest))
    }
}
