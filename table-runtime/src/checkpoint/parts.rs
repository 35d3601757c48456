//! A job as its checkpoints see it: operators, inputs and outputs that hold state.

use std::task::{Context, Poll, ready};

use table_core::persist::State;

use super::{InputState, OperatorCopies, Outline, poll_refuse_unread, refusal};
use crate::Result;
use crate::flow::time::Now;
use crate::io::sink::SinkVisitor;
use crate::io::source::AnySource;

pub(crate) enum PartState<'a> {
    Operator(OperatorCopies<'a>),
    Input(InputState<'a>),
    Output(&'a mut dyn State),
}

/// A job, whether it runs or is driven by hand.
pub(crate) trait JobParts {
    fn outline(&self) -> &'static Outline;
    fn parameters(&self) -> &[u64];
    fn part_state(&mut self, part: usize) -> Option<PartState<'_>>;
    fn sinks(&mut self, visit: &mut SinkVisitor<'_>);
    fn now(&self) -> Option<&Now>;
}

impl dyn JobParts + '_ {
    /// Fails if the state of a user's aggregate cannot be saved.
    pub fn check(&self) -> Result<()> {
        match self.outline().unsaved.iter().find_map(|unsaved| unsaved()) {
            Some((name, location)) => Err(refusal(format!(
                "`{name}` at {location} cannot be part of a checkpoint; add `fn save` and `fn restore` to its `impl Aggregate`"
            ))),
            None => Ok(()),
        }
    }

    pub fn have_ended(&mut self) -> bool {
        let mut inputs = self.outline().first_input..self.outline().parts.len();
        inputs.all(|at| {
            !matches!(
                self.part_state(at),
                Some(PartState::Input(InputState { has_ended: false, .. }))
            )
        })
    }

    fn for_each_source(&mut self, mut visit: impl FnMut(&mut dyn AnySource)) {
        for at in self.outline().first_input..self.outline().parts.len() {
            if let Some(PartState::Input(InputState { source: Some(source), .. })) =
                self.part_state(at)
            {
                visit(source);
            }
        }
    }

    /// See [`poll_refuse_unread`].
    pub fn poll_refuse_unread(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        for at in self.outline().first_input..self.outline().parts.len() {
            if let Some(PartState::Input(InputState { table, source: Some(source), .. })) =
                self.part_state(at)
            {
                ready!(poll_refuse_unread(table, source, cx))?;
            }
        }
        Poll::Ready(Ok(()))
    }

    /// Tells the sources that the last snapshot is safe.
    pub fn commit(&mut self) {
        self.for_each_source(|source| source.commit());
    }

    /// Tells the sources that no other snapshot will be.
    pub fn abandon(&mut self) {
        self.for_each_source(|source| source.close());
    }

    /// Whether a source is still choosing a start that it could not choose again.
    pub fn want_early_checkpoint(&mut self) -> bool {
        let mut is_settled = true;
        self.for_each_source(|source| is_settled &= source.is_settled());
        !is_settled
    }
}
