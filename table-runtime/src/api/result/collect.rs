//! The output of a query that is driven by hand. Its caller decides when to take the changes, so all stay in memory.

use std::collections::VecDeque;

use table_core::{Change, ChangeKind, Ref};

use crate::Result;
use crate::api::plan::Plan;
use crate::execution::{Output, OutputOf};
use crate::flow::Receiver;

pub(crate) struct Collect<P: Plan> {
    pub changes: VecDeque<Change<P::Row>>,
}

impl<P: Plan> Default for Collect<P> {
    fn default() -> Self {
        Self { changes: VecDeque::new() }
    }
}

impl<P: Plan> Receiver<OutputOf<P>> for Collect<P> {
    #[inline]
    fn row(&mut self, kind: ChangeKind, row: Ref<'_, OutputOf<P>>) -> Result<()> {
        self.changes.push_back(Change::new(kind, P::own_row(row)?));
        Ok(())
    }
}

impl<P: Plan> Output<OutputOf<P>> for Collect<P> {}
