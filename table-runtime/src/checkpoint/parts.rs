//! A job as its checkpoints see it: operators, inputs and outputs that hold state.

use std::task::{Context, Poll};

use table_core::persist::State;

use super::{InputState, OperatorCopies, Outline, poll_refuse_unread, refusal};
use crate::Result;
use crate::flow::time::Now;
use crate::io::sink::SinkVisitor;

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

    fn for_each_input(&mut self, mut visit: impl FnMut(InputState<'_>)) {
        for at in self.outline().first_input..self.outline().parts.len() {
            if let Some(PartState::Input(input)) = self.part_state(at) {
                visit(input);
            }
        }
    }

    pub fn have_ended(&mut self) -> bool {
        let mut have_ended = true;
        self.for_each_input(|input| have_ended &= *input.has_ended);
        have_ended
    }

    /// See [`poll_refuse_unread`]. A source that cannot tell yet does not hide the refusal of a later one.
    pub fn poll_refuse_unread(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let mut all = Poll::Ready(Ok(()));
        self.for_each_input(|InputState { table, source, .. }| {
            let Some(source) = source.filter(|_| !matches!(all, Poll::Ready(Err(_)))) else {
                return;
            };
            match poll_refuse_unread(table, source, cx) {
                Poll::Ready(Ok(())) => {}
                other => all = other,
            }
        });
        all
    }

    /// Tells the sources that the last snapshot is safe.
    pub fn commit(&mut self) {
        self.for_each_input(|input| input.source.into_iter().for_each(|source| source.commit()));
    }

    /// Tells the sources that no other snapshot will be.
    pub fn abandon(&mut self) {
        self.for_each_input(|input| input.source.into_iter().for_each(|source| source.close()));
    }

    /// Whether a source is still choosing a start that it could not choose again.
    pub fn want_early_checkpoint(&mut self) -> bool {
        let mut is_settled = true;
        self.for_each_input(|input| is_settled &= input.source.is_none_or(|own| own.is_settled()));
        !is_settled
    }
}
