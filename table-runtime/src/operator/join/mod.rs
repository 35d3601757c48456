//! Joins. A regular one holds both inputs by key, and each change meets the other side's rows.
//! Interval, temporal and lookup joins hold only what time has not yet passed.

mod append;
mod both;
mod half;
mod interval;
mod lookup;
mod not_in;
mod pairs;
mod semi;
mod sides;
mod temporal;

pub use append::AppendJoin;
pub(crate) use both::Both;
pub use half::{Counted, Holding, Tally, Uncounted};
pub use interval::IntervalJoin;
pub use lookup::{LookupJoin, Requests};
pub use not_in::NotInJoin;
pub use pairs::Join;
pub use semi::{Keep, SemiJoin};
use table_core::{ChangeKind, Ref, Value};
pub use temporal::TemporalJoin;

use crate::Result;
use crate::flow::{Operator, Receiver};

/// When a join gives a row that has no match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unmatched {
    /// It is retracted if a match comes.
    AtOnce,
    /// When the other input has ended, as batch mode needs.
    WhenFinal,
}

/// What a join's condition asks beyond its keys: a filter of pairs of rows.
pub trait Residual<L: Value, R: Value>: Operator<In = (L, R), Out = ()> {
    #[inline]
    fn holds(&mut self, left: Ref<'_, L>, right: Ref<'_, R>) -> Result<bool> {
        let mut passed = Passed(false);
        self.on_row(ChangeKind::Insert, (L::reborrow(left), R::reborrow(right)), &mut passed)?;
        Ok(passed.0)
    }

    /// Emits the pair if the condition holds for it, and returns whether it does.
    #[inline]
    fn pair(
        &mut self,
        kind: ChangeKind,
        left: Ref<'_, L>,
        right: Ref<'_, R>,
        next: &mut impl Receiver<(L, R)>,
    ) -> Result<bool> {
        let holds = self.holds(left, right)?;
        if holds {
            emit(next, kind, left, right)?;
        }
        Ok(holds)
    }
}

impl<L: Value, R: Value, O: Operator<In = (L, R), Out = ()>> Residual<L, R> for O {}

struct Passed(bool);

impl Receiver<()> for Passed {
    #[inline(always)]
    fn row(&mut self, _: ChangeKind, (): ()) -> Result<()> {
        self.0 = true;
        Ok(())
    }
}

#[inline]
pub(super) fn emit<L: Value, R: Value>(
    next: &mut impl Receiver<(L, R)>,
    kind: ChangeKind,
    left: Ref<'_, L>,
    right: Ref<'_, R>,
) -> Result<()> {
    next.row(kind, (L::reborrow(left), R::reborrow(right)))
}
