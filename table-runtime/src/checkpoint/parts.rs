//! A job as its checkpoints see it: operators, inputs and outputs that hold state.

use std::task::{Context, Poll, ready};

use table_core::persist::State;

use super::{Outline, Rewind, Role, Stateful, refusal};
use crate::io::sink::SinkVisitor;
use crate::{Result, Summary};

pub struct InputState<'a> {
    pub has_ended: &'a mut bool,
    pub position: Option<&'a mut dyn Rewind>,
    pub summary: Summary,
    /// How many bytes have been read, and how many there are.
    pub progress: Option<(u64, u64)>,
}

pub(crate) enum Holder<'a> {
    Operator(&'a mut dyn Stateful),
    Input(InputState<'a>),
    Output(&'a mut dyn State),
}

/// A job, whichever driver has it.
pub(crate) trait Parts {
    fn outline(&self) -> &'static Outline;
    fn parameters(&self) -> &[u64];
    fn holder(&mut self, part: usize) -> Option<Holder<'_>>;
    fn sinks(&mut self, visit: &mut SinkVisitor<'_>);
    /// Has a tick sent soon, on which each operator asks for its next.
    fn restart_timers(&mut self);

    /// Restores an operator from what one or more workers have saved. If that fails, it stays as it was.
    fn restore_copies(&mut self, _part: usize, _saved: &[u8]) -> Option<()> {
        None
    }
}

impl dyn Parts + '_ {
    /// Fails if the state of a user's aggregate cannot be saved.
    pub fn check(&self) -> Result<()> {
        match self.outline().unsaved.iter().find_map(|unsaved| unsaved()) {
            Some((name, location)) => Err(refusal(format!(
                "`{name}` at {location} cannot be part of a checkpoint; add `fn save` and `fn restore` to its `impl Aggregate`"
            ))),
            None => Ok(()),
        }
    }

    pub fn unrewindable(&mut self) -> Vec<&'static str> {
        let parts =
            self.outline().parts.iter().enumerate().filter(|(_, part)| part.role == Role::Source);
        let labels = parts.flat_map(|(at, part)| match self.holder(at) {
            Some(Holder::Input(InputState { position: Some(position), .. })) => {
                position.unrewindable()
            }
            _ => vec![part.table()],
        });
        labels.collect()
    }

    pub fn have_ended(&mut self) -> bool {
        let mut inputs = self.outline().first_input..self.outline().parts.len();
        inputs.all(|at| {
            !matches!(self.holder(at), Some(Holder::Input(InputState { has_ended: false, .. })))
        })
    }

    fn for_each_position(&mut self, mut visit: impl FnMut(&mut dyn Rewind)) {
        for at in self.outline().first_input..self.outline().parts.len() {
            if let Some(Holder::Input(InputState { position: Some(position), .. })) =
                self.holder(at)
            {
                visit(position);
            }
        }
    }

    /// See [`Rewind::poll_no_news`].
    pub fn poll_no_news(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        for at in self.outline().first_input..self.outline().parts.len() {
            if let Some(Holder::Input(InputState { position: Some(position), .. })) =
                self.holder(at)
            {
                ready!(position.poll_no_news(cx))?;
            }
        }
        Poll::Ready(Ok(()))
    }

    /// Tells the sources that the last snapshot is safe.
    pub fn commit(&mut self) {
        self.for_each_position(|position| position.commit());
    }

    /// Tells the sources that no other snapshot will be.
    pub fn abandon(&mut self) {
        self.for_each_position(|position| position.abandon());
    }

    pub fn needing_checkpoints(&mut self) -> Option<&'static str> {
        let mut table = None;
        self.for_each_position(|position| table = table.or(position.needing_checkpoints()));
        table
    }

    /// Whether a source has chosen a start that it could not choose again.
    pub fn want_early_checkpoint(&mut self) -> bool {
        let mut inputs = self.outline().first_input..self.outline().parts.len();
        inputs.any(|at| match self.holder(at) {
            Some(Holder::Input(InputState { position: Some(position), .. })) => {
                position.depends_on_start()
            }
            _ => false,
        })
    }
}
