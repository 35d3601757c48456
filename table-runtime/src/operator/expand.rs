//! `GROUPING SETS`, `ROLLUP` and `CUBE`: a row counts once in each set.

use std::marker::PhantomData;

use table_core::{ChangeKind, Value};

use crate::Result;
use crate::flow::{Operator, Receiver};

/// The bits of the keys that a set lacks, and how many equal sets come before it.
type Set = (i64, i64);

/// Gives `(row, set)` for each set.
pub struct Expand<R> {
    sets: &'static [Set],
    row: PhantomData<R>,
}

impl<R> Expand<R> {
    pub fn new(sets: &'static [Set]) -> Self {
        Self { sets, row: PhantomData }
    }
}

impl<R: Value> Operator for Expand<R> {
    type In = R;
    type Out = (R, Set);

    #[inline]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        row: R::Ref<'_>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        self.sets.iter().try_for_each(|&set| next.row(kind, (row, set)))
    }
}
