//! The source behind `VALUES`.

use std::ops::Range;
use std::task::{Context, Poll};

use table_core::ChangeKind;

use crate::Result;
use crate::io::source::describe::{counted, only_split};
use crate::io::source::{
    Checkpointed, OnlySplit, Positions, Properties, ReadStatus, ReaderOutput, Saved, Single,
    SplitReader, SplitSource,
};

/// Counts from 0. The step after it turns each number into that row of the `VALUES`.
pub type Values = SplitSource<Single<RowNumbers>, ValuesReader>;

impl Values {
    /// Generated code makes every source through a constructor that can fail.
    pub fn new(rows: i32) -> Result<Self> {
        Ok(Self::single(OnlySplit(0..rows), ValuesReader { rows }, Properties::STORED))
    }
}

/// The rows that are still to come.
type RowNumbers = OnlySplit<Range<i32>>;

pub struct ValuesReader {
    rows: i32,
}

impl SplitReader for ValuesReader {
    type Split = RowNumbers;
    type Row = (i32,);

    fn poll_rows(
        &mut self,
        splits: &mut [RowNumbers],
        _: &mut Context<'_>,
        output: &mut impl ReaderOutput<(i32,)>,
    ) -> Poll<Result<ReadStatus>> {
        for number in &mut splits[0].0 {
            output.push(ChangeKind::Insert, (number,))?;
            if !output.wants_more() {
                return Poll::Ready(Ok(ReadStatus::MoreAvailable));
            }
        }
        Poll::Ready(Ok(ReadStatus::Finished))
    }
}

impl Checkpointed for ValuesReader {
    fn restore(&mut self, _: Saved<'_>, positions: &mut Positions) -> Result<()> {
        let fits = positions.all::<Range<i32>>()?.iter().all(|rest| rest.end == self.rows);
        if fits { Ok(()) } else { Err(Saved::mismatch()) }
    }

    fn describe_positions(&self, positions: &Positions) -> Vec<(String, String)> {
        let given = positions.with_ids::<Range<i32>>().next().map_or(0, |(_, rest)| rest.start);
        only_split(counted(given.unsigned_abs().into(), "row"))
    }
}
