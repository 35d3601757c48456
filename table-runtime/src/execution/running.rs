//! A job with its coordinator.

use std::task::{Context, Poll};

use super::coordinator::{Coordinator, Executor};
use super::follow_clock::backlog_of_query;
use super::graph::{AnyGraph, Graph};
use super::instance::{AnyInstance, Instance};
use super::set::Member;
use super::{BoundGraph, Endpoints, Execute, Output, Progress};
use crate::ErrorKind;
use crate::io::control::Link;
use crate::io::source::Backlog;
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
        let coordinator = Coordinator::new(P::Endpoints::COUNT, Some(graph.context()), link);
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

    pub fn backlog(&mut self) -> Backlog {
        let is_settled = self.is_settled();
        let query = self.as_member().ok().filter(|_| is_settled);
        query.map_or(Backlog::Possible, |query| backlog_of_query(query.parts()))
    }

    pub fn as_member(&mut self) -> Result<Member<'_>> {
        match &mut self.started {
            Ok((coordinator, executor)) => {
                let shared = executor.plan.shared().map(|(shared, _)| shared.clone());
                Ok(Member { coordinator, executor, shared, spec: P::Graph::SPEC })
            }
            Err(error) => Err(error
                .clone()
                .unwrap_or_else(|| Error::new(ErrorKind::Stopped, "the query has failed"))),
        }
    }
}

impl<P: Execute, O: Output<OutputOf<P>>> Drop for Running<P, O> {
    fn drop(&mut self) {
        self.stop();
        if let Ok((_, job)) = &self.started
            && job.workers.are_there()
        {
            job.state_store().discard();
        }
    }
}
