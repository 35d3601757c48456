//! Gives the outputs of a job that has changed the difference between their old tables and their new ones.

use std::sync::Arc;

use super::gate::{Difference, Gate};
use super::manifest::Contents;
use super::outputs::Outputs;
use super::snapshot::RECORD;
use super::{JobParts, PartState, conversion, refusal};
use crate::Result;
use crate::io::control::CheckpointTrigger;
use crate::io::source::{Repeats, SplitOrder, Tally};
use crate::state::StateStore;
use crate::state::saved::{Chains, Origin, Projection, Snapshot};

/// Who takes the result of a query.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq)]
pub enum Consumer {
    Nobody,
    View,
    /// Another query of the same job.
    Query,
    User,
}

/// How far a job is with putting its outputs right.
#[derive(Default, Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    #[default]
    Current,
    /// It reads its inputs again, and its outputs get nothing.
    Replaying,
    /// Its outputs get their differences, and it reads nothing.
    Releasing,
}

/// What a query can do to put its outputs right.
pub(crate) trait Rebuilder {
    fn stage_mut(&mut self) -> &mut Stage;

    fn gate(&mut self, sink: usize) -> &mut Gate;

    /// Also says whether the queries of a set read the result too.
    fn consumer(&self) -> (Consumer, bool);

    /// Sends the gates the whole table of each output for which the last operators hold that.
    fn restate(&mut self) -> Result<()>;

    /// Has the job run in the caller, where the gates are. Nothing has been restored yet.
    fn dismiss_workers(&mut self) -> Result<()>;
}

/// The rows that an output has.
pub(super) enum OldTable {
    /// It is a view, which starts empty.
    Empty,
    Saved {
        rows: Snapshot,
        columns: Projection,
        is_view: bool,
    },
}

impl dyn JobParts + '_ {
    /// Has the job keep what a later version of it needs: the rows of its outputs, and a tally of each input.
    pub fn start_records(&mut self, store: &Arc<StateStore>, trigger: &CheckpointTrigger) {
        let outline = self.outline();
        for (sink, output) in outline.outputs.iter().enumerate() {
            let is_wanted = output.is_recorded
                && !matches!(
                    self.consumer_of(sink),
                    (Consumer::View, _) | (Consumer::Nobody, false)
                );
            if let Some(job) = self.rebuilder().filter(|_| is_wanted) {
                job.gate(sink).start_record(store, trigger);
            }
        }
        for part in outline.first_input..outline.parts.len() {
            let Some(PartState::Input(input)) = self.part_state(part) else { continue };
            let Some(state) = input.source.map(|source| source.parts().0) else { continue };
            let own = state.properties;
            let columns = match own.repeats {
                _ if own.order != SplitOrder::Sequential || own.is_live && !own.can_rewind => None,
                Repeats::Never => None,
                Repeats::Perhaps => Some(outline.column_names(part).len()),
                Repeats::IfUnchanged => Some(0),
            };
            state.tally = columns.map(|columns| Tally::new(columns).into());
        }
    }

    pub(super) fn consumer_of(&mut self, sink: usize) -> (Consumer, bool) {
        let is_result = self.outline().sinks[sink].0.is_empty();
        let job = self.rebuilder().filter(|_| is_result);
        job.map_or((Consumer::User, false), |job| job.consumer())
    }

    /// `None` if the checkpoint does not have that table, or if its rows have another key or types that cannot be widened.
    pub(super) fn old_table(
        &mut self,
        sink: usize,
        outputs: &Outputs,
        saved: &Contents,
        chains: &Chains,
    ) -> Option<OldTable> {
        let (table, new) = (&outputs.sinks[sink].0, &outputs.details[sink]);
        let consumer = self.consumer_of(sink);
        if matches!(consumer, (Consumer::View | Consumer::Nobody, false)) {
            return Some(OldTable::Empty);
        }
        outputs.only_insert(table).and(saved.outputs.only_insert(table))?;
        let old = outputs.former(sink, &saved.outputs)?;
        let part = saved.parts.iter().find(|part| {
            [RECORD, "result"].contains(&&*part.heading.tag)
                && part.heading.sink.as_ref() == Some(table)
        })?;
        let rows = Snapshot::read(&part.state, chains).ok()?;
        let columns = conversion::of_output(&old.columns, &new.columns);
        let is_read = matches!(consumer, (Consumer::Query, _) | (_, true));
        if is_read && conversion::has_moved_column(&old.columns, &new.columns) {
            return None;
        }
        let old_key = old.key.as_ref().map(|key| key.iter().map(|&at| Origin::Saved(at)).collect());
        let new_key =
            new.key.as_ref().map(|key| Vec::from_iter(key.iter().map(|&at| columns.origins[at])));
        let fits = new_key == old_key && self.rebuilder()?.gate(sink).can_convert(&rows, &columns);
        fits.then_some(OldTable::Saved { rows, columns, is_view: consumer.0 == Consumer::View })
    }

    /// The rows that come next make up the new table of this output.
    pub(super) fn begin_rebuild(&mut self, sink: usize, old: &OldTable) -> Result<()> {
        let Some(gate) = self.rebuilder().map(|job| job.gate(sink)) else { return Ok(()) };
        match old {
            OldTable::Empty => gate.rebuild(Difference::default(), None),
            OldTable::Saved { rows, columns, is_view } => {
                let has_new_column = columns.origins.contains(&Origin::Blank);
                gate.rebuild(Difference::new(has_new_column, *is_view), Some((rows, columns)))
            }
        }
    }

    pub(super) fn end_rebuild(&mut self) -> Result<()> {
        let sinks = self.outline().sinks.len();
        let Some(job) = self.rebuilder() else { return Ok(()) };
        *job.stage_mut() = Stage::Releasing;
        (0..sinks).try_for_each(|sink| job.gate(sink).end_rebuild())
    }

    /// Works out the differences of these outputs from the state that has just been restored.
    pub(super) fn rebuild_from_state(
        &mut self,
        (rebuilt, outputs): (&[usize], &Outputs),
        saved: &Contents,
        chains: &Chains,
    ) -> Result<()> {
        for sink in 0..outputs.sinks.len() {
            match self.old_table(sink, outputs, saved, chains).filter(|_| rebuilt.contains(&sink)) {
                Some(old) => self.begin_rebuild(sink, &old)?,
                None => self.rebuilder().into_iter().for_each(|job| job.gate(sink).mute()),
            }
        }
        self.rebuilder().map_or(Ok(()), |job| job.restate()).map_err(|cause| {
            refusal(format!(
                "the job has changed, and its new table cannot be worked out from this checkpoint, \
                 which is left as it is: {cause}"
            ))
        })?;
        self.end_rebuild()
    }

    /// Returns whether the outputs have been given all of their differences.
    pub fn end_release_if_over(&mut self) -> bool {
        let sinks = self.outline().sinks.len();
        let Some(job) = self.rebuilder() else { return true };
        let is_over = (0..sinks).all(|sink| job.gate(sink).difference().is_none());
        if is_over {
            *job.stage_mut() = Stage::Current;
        }
        is_over
    }
}
