//! A query of a set, as that set drives it and saves it.

use std::sync::Arc;
use std::task::{Context, Poll};

use crate::checkpoint::{JobParts, TO_CHECKPOINT, TO_DISK, restore_inner, take_inner};
use crate::execution::coordinator::{Coordinator, Executor};
use crate::execution::{AnyInstance, GraphSpec};
use crate::io::control::sharing::Sharing;
use crate::io::source::{JobStart, Saved};
use crate::{Error, Result};

/// How far a member may read when it is next polled.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    Freely,
    UntilSettled,
}

/// A query that has not failed, with the coordinator that reads its inputs. It is one of a set, or the input of another.
pub struct Member<'a> {
    pub(in crate::execution) coordinator: &'a mut Coordinator,
    pub(in crate::execution) executor: &'a mut dyn Executor,
    /// Where its rows go beside its output, if other members read them.
    pub(in crate::execution) shared: Option<Arc<Sharing>>,
    pub(in crate::execution) spec: &'static GraphSpec,
}

impl<'a> Member<'a> {
    pub(crate) fn job(self) -> &'a mut dyn AnyInstance {
        self.executor.job()
    }

    pub(crate) fn parts(self) -> &'a mut dyn JobParts {
        self.job()
    }

    /// Opens its sources. Fails if the job needs to save its state, and that cannot be done.
    pub(crate) fn open(self, start: &JobStart) -> Result<()> {
        let job = self.job();
        job.prepare(start.clone())?;
        if start.takes_checkpoints {
            job.keep_state()?;
        }
        let purpose = start
            .takes_checkpoints
            .then_some(TO_CHECKPOINT)
            .or(start.keeps_state_on_disk.then_some(TO_DISK));
        purpose.map_or(Ok(()), |purpose| (job as &dyn JobParts).check(purpose))
    }

    /// Its state is a manifest. The job that it is part of keeps the records of its operators.
    pub(crate) fn save(self, out: &mut Vec<u8>) -> Result<()> {
        take_inner(self.executor.job(), self.coordinator.schedule.save())
            .map(|mut bytes| out.append(&mut bytes))
    }

    pub(crate) fn restore(self, saved: Saved<'_>) -> Result<()> {
        let schedule = restore_inner(self.executor.job(), saved)?;
        schedule.iter().for_each(|schedule| self.coordinator.schedule.restore(schedule));
        Ok(())
    }

    /// Its own inputs are refused by their names.
    pub(crate) fn poll_unread(self, cx: &mut Context<'_>) -> Poll<Result<Option<String>>> {
        self.parts().poll_refuse_unread(cx).map_ok(|()| None)
    }

    /// Its next poll gives this outcome.
    pub(super) fn finish(self, failure: Option<Error>) {
        self.coordinator.finish(self.executor.job(), failure);
    }
}
