//! A job with its coordinator.

use std::task::{Context, Poll};

use super::coordinator::{Coordinator, Executor};
use super::graph::{AnyGraph, Graph};
use super::instance::{AnyInstance, Instance};
use super::{BoundGraph, Endpoints, Execute, Output, Progress};
use crate::checkpoint::{JobParts, TO_CHECKPOINT, TO_DISK, restore_inner, take_inner};

use crate::io::control::Link;
use crate::io::source::{JobStart, Saved};
use crate::{Error, Result, Summary};

/// The rows that the plan `P` gives to Rust.
pub(crate) type OutputOf<P> = <<P as Execute>::Graph as Graph>::Output;

/// A query that has been given its output. Dropping it stops it.
pub(crate) struct Running<P: Execute, O: Output<OutputOf<P>>> {
    /// The error is that of a parameter or constant, until it has been returned.
    started: Result<(Coordinator, Instance<P, O>), Option<Error>>,
}

impl<P: Execute, O: Output<OutputOf<P>>> Running<P, O> {
    pub fn new(plan: Result<P>, output: O) -> Self {
        let plan = match plan {
            Ok(plan) => plan,
            Err(error) => return Self { started: Err(Some(error)) },
        };
        let BoundGraph { graph, link, .. } = plan.bound();
        let coordinator = Coordinator::new(P::Endpoints::COUNT, graph.context(), link);
        Self { started: Ok((coordinator, Instance::new(plan, output))) }
    }

    pub fn poll_progress(&mut self, cx: &mut Context<'_>) -> Poll<Result<Progress>> {
        match &mut self.started {
            Ok((coordinator, job)) => super::workers::poll(coordinator, job, cx),
            Err(error) => Poll::Ready(error.take().map_or(Ok(Progress::Finished), Err)),
        }
    }

    pub fn output(&mut self) -> Option<&mut O> {
        self.started.as_mut().ok().map(|(_, job)| &mut job.output)
    }

    pub fn link(&self) -> Option<&Link> {
        self.started.as_ref().ok().map(|(_, job)| &*job.plan.bound().link)
    }

    pub fn summary(&self) -> Summary {
        let Ok((coordinator, job)) = &self.started else { return Summary::default() };
        job.summary().stopped_if(coordinator.supervisor.has_stopped())
    }

    /// See [`Coordinator::is_reading`].
    pub fn is_reading(&self) -> bool {
        self.started.as_ref().is_ok_and(|(coordinator, _)| coordinator.is_reading())
    }

    /// Ends the job at once, with no last checkpoint.
    pub fn stop(&mut self) {
        if let Ok((coordinator, job)) = &mut self.started {
            coordinator.stop(job);
        }
    }
}

/// For a query that another reads, and which is part of that one's job.
impl<P: Execute, O: Output<OutputOf<P>>> Running<P, O> {
    pub fn is_settled(&self) -> bool {
        self.started.as_ref().ok().is_none_or(|(_, job)| job.is_settled())
    }

    pub fn parts(&mut self) -> Option<&mut dyn JobParts> {
        Some(&mut self.started.as_mut().ok()?.1)
    }

    pub fn prepare(&mut self, start: &JobStart) -> Result<()> {
        self.started.as_mut().map_or(Ok(()), |(_, job)| job.prepare(start.clone()))
    }

    pub fn snapshot(&mut self) -> Result<Vec<u8>> {
        let Ok((coordinator, job)) = &mut self.started else { return Ok(Vec::new()) };
        take_inner(job, coordinator.schedule.save())
    }

    pub fn restore(&mut self, saved: Saved<'_>) -> Result<()> {
        let Ok((coordinator, job)) = &mut self.started else { return Ok(()) };
        let schedule = restore_inner(job, saved)?;
        schedule.iter().for_each(|schedule| coordinator.schedule.restore(schedule));
        Ok(())
    }

    /// Why the query's state cannot be saved, if the job needs that and it cannot.
    pub fn objection(&self, start: &JobStart) -> Option<Error> {
        let purpose = start
            .takes_checkpoints
            .then_some(TO_CHECKPOINT)
            .or(start.keeps_state_on_disk.then_some(TO_DISK))?;
        let job = match &self.started {
            Ok((_, job)) => job,
            Err(error) => return error.clone(),
        };
        job.plan.bound().endpoints.failure().or_else(|| (job as &dyn JobParts).check(purpose).err())
    }
}

impl<P: Execute, O: Output<OutputOf<P>>> Drop for Running<P, O> {
    fn drop(&mut self) {
        self.stop();
    }
}
