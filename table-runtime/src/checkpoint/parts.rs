//! A job as its checkpoints see it: operators, inputs and outputs that hold state.

use std::sync::Arc;
use std::task::{Context, Poll};

use super::{InputState, OperatorCopies, Outline, Rebuilder, poll_refuse_unread, refusal};
use crate::Result;
use crate::flow::time::Now;
use crate::io::Consistency;
use crate::io::sink::SinkVisitor;
use crate::io::source::{InnerQuery, OperatorVisitor};
use crate::state::saved::Changes;
use crate::state::{OperatorState, Setup, StateStore};

pub(crate) const TO_CHECKPOINT: &str = "be part of a checkpoint";
pub(crate) const TO_DISK: &str = "be kept on disk";

pub(crate) enum PartState<'a> {
    Operator(OperatorCopies<'a>),
    Input(InputState<'a>),
}

/// A job, whether it runs or is driven by hand.
pub(crate) trait JobParts: InnerQuery {
    fn outline(&self) -> &'static Outline;
    fn parameters(&self) -> &[u64];
    fn part_state(&mut self, part: usize) -> Option<PartState<'_>>;
    fn sinks(&mut self, visit: &mut SinkVisitor<'_>);
    fn now(&self) -> Option<&Now>;

    /// The changes that the workers have handed in.
    fn worker_changes(&mut self) -> Changes;

    /// Fails if the parts that have been restored do not go with those that start empty.
    fn check_restored(&mut self) -> Result<()> {
        Ok(())
    }

    /// `None` unless it is one query, and takes checkpoints.
    fn rebuilder(&mut self) -> Option<&mut dyn Rebuilder> {
        None
    }
}

impl dyn JobParts + '_ {
    /// Fails if the state of a user's aggregate cannot be saved. `purpose` continues "cannot".
    pub fn check(&self, purpose: &str) -> Result<()> {
        match self.outline().unsaved.iter().find_map(|unsaved| unsaved()) {
            Some((name, location)) => Err(refusal(format!(
                "`{name}` at {location} cannot {purpose}; add `fn save` and `fn restore` to its `impl Aggregate`"
            ))),
            None => Ok(()),
        }
    }

    /// Shows the operators that run in the caller, with those of the queries that the job reads.
    pub fn operators(&mut self, visit: &mut OperatorVisitor<'_>) {
        for (at, part) in self.outline().parts.iter().enumerate() {
            match self.part_state(at) {
                Some(PartState::Operator(operator)) if operator.runs_here() => {
                    visit(part.label, operator.local)
                }
                Some(PartState::Input(InputState { source: Some(source), .. })) => {
                    source.parts().1[1].operators(visit)
                }
                _ => {}
            }
        }
    }

    /// That of an input, by its number. `None` if its rows do not come in transactions.
    pub fn consistency_of(&mut self, input: usize) -> Option<Consistency> {
        let Some(PartState::Input(input)) = self.part_state(self.outline().first_input + input)
        else {
            return None;
        };
        input.source?.parts().1[1].consistency()
    }

    /// The same for all its inputs together.
    pub fn consistency(&mut self) -> Option<Consistency> {
        let inputs = self.outline().parts.len() - self.outline().first_input;
        (0..inputs).filter_map(|input| self.consistency_of(input)).max()
    }

    /// Puts their states on the job's backend. They must be empty.
    pub fn open_state(&mut self, store: &Arc<StateStore>) -> Result<()> {
        if store.is_on_disk() {
            self.check(TO_DISK)?;
        }
        store.check_directory()?;
        self.operators(&mut |label, operator| {
            operator.open(&Setup { store: store.clone(), label })
        });
        Ok(())
    }

    /// Takes them through a step, until one fails.
    pub fn each_operator(&mut self, step: fn(&mut dyn OperatorState) -> Result<()>) -> Result<()> {
        let mut outcome = Ok(());
        self.operators(&mut |_, operator| {
            if outcome.is_ok() {
                outcome = step(operator);
            }
        });
        outcome
    }

    /// The next slice of what has changed.
    pub fn take_changes(&mut self) -> Result<Changes> {
        let mut changes =
            Changes::take(&mut |visit| self.operators(&mut |_, operator| visit(operator)))?;
        changes.append(self.worker_changes());
        Ok(changes)
    }

    /// All that has changed. The workers must have no changes left.
    pub fn take_all_changes(&mut self) -> Result<Changes> {
        let mut all = self.take_changes()?;
        while all.backlog > 0 {
            let mut next = self.take_changes()?;
            all.batches.append(&mut next.batches);
            all.backlog = next.backlog;
        }
        Ok(all)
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
