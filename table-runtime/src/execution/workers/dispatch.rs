//! The output of a graph that is cut at its exchanges. It gets no rows, and only numbers the input's records.

use std::sync::Arc;

use table_core::{ChangeKind, Value};

use super::feeder::Overflow;
use super::stamp;
use crate::Result;
use crate::execution::{Cause, OpenUpdates, Output};
use crate::flow::Receiver;
use crate::io::source::{AnySubsplit, Locality};

#[derive(Default)]
pub struct Dispatch {
    pub(super) records: u64,
    open_updates: OpenUpdates,
    pub(super) overflow: Arc<Overflow>,
    /// Empty if no input may give subsplits.
    pub(super) has_subsplits: &'static [bool],
    pub(super) locality: Locality,
    pub(super) subsplit: Option<(usize, AnySubsplit)>,
    /// The numbers of the records that are rows, if those are kept.
    pub(super) rows: Option<Vec<u64>>,
}

impl Dispatch {
    /// Whether no input is between a `-U` and its `+U`.
    pub fn is_whole(&self) -> bool {
        self.open_updates.are_whole()
    }
}

impl<R: Value> Receiver<R> for Dispatch {
    fn row(&mut self, _: ChangeKind, _: R::Ref<'_>) -> Result<()> {
        unreachable!("an exchange stands before every result")
    }
}

impl<R: Value> Output<R> for Dispatch {
    const IS_CUT: bool = true;

    #[inline(always)]
    fn stamp(&self) -> u64 {
        stamp::of_record(self.records, !self.open_updates.are_whole())
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.overflow.has_pieces()
    }

    #[inline]
    fn workers(&self, input: usize) -> Option<Locality> {
        (self.has_subsplits.get(input) == Some(&true) && self.open_updates.are_whole())
            .then_some(self.locality)
    }

    fn hand_off(&mut self, input: usize, subsplit: AnySubsplit) {
        self.subsplit = Some((input, subsplit));
    }

    #[inline(always)]
    fn settle(&mut self, cause: Cause) {
        if let (Some(rows), Cause::Row { .. }) = (&mut self.rows, cause) {
            rows.push(self.records);
        }
        self.records += 1;
        self.open_updates.note(cause);
    }
}
