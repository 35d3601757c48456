//! A job that runs on workers, as its coordinator sees it. The coordinator still reads the inputs, writes the
//! results and takes the checkpoints. What lies between goes to a [`Pool`].

use std::task::{Context, Poll, ready};

use super::pool::Pool;
use super::results::Next;
use super::subtask::Blueprint;
use super::{Distributed, Replica};
use crate::checkpoint::{PartKind, WorkerCopies};
use crate::execution::coordinator::{Coordinator, Executor};
use crate::execution::graph::{AnyGraph, Graph, KeepsTime};
use crate::execution::instance::{AnyInstance, Instance};
use crate::execution::{
    BoundGraph, Cause, Endpoints, Execute, InputStatus, Output, OutputOf, Progress, Turn,
};
use crate::flow::Gauge;
use crate::io::background::may_block;
use crate::io::control::Link;
use crate::io::source::ReadStatus;
use crate::state::StateStore;
use crate::state::saved::Changes;
use crate::{Result, Summary, warn};

#[derive(Default)]
pub(in crate::execution) struct Workers {
    /// The settings can change until a job is first polled.
    is_decided: bool,
    pool: Option<Box<Pool>>,
}

impl Workers {
    /// Starts the workers, if the job is to have any and can.
    fn start(
        &mut self,
        graph: &dyn Replica,
        link: &Link,
        store: &StateStore,
        blueprint: &dyn Fn() -> Blueprint,
    ) -> Result<()> {
        let settings = link.notes().worker_settings.clone();
        if !settings.are_for_workers(graph.layout().parallelism) {
            // One worker waits for the disk in the place of the executor's thread.
            let mut parts = graph.context().spec.outline.parts.iter();
            let has_state =
                parts.any(|part| matches!(part.kind, PartKind::Essential | PartKind::Retractions));
            if store.is_on_disk() && has_state && !may_block() {
                match obstacle(graph, link) {
                    None => self.pool = Some(Pool::start(graph, settings, blueprint)?.into()),
                    Some(obstacle) => warn(format_args!(
                        "this query waits for the disk on its executor's thread, since {obstacle}; give it a thread of its own, with `run_blocking`"
                    )),
                }
            }
            return Ok(());
        }
        if settings.is_preceded {
            settings.refuse_cluster("other statements come before its `SELECT`")?;
        }
        if let Some(obstacle) = obstacle(graph, link) {
            settings.refuse_cluster(obstacle)?;
            warn(format_args!("this query runs on one worker, since {obstacle}"));
            return Ok(());
        }
        self.pool = Some(Pool::start(graph, settings, blueprint)?.into());
        Ok(())
    }

    /// Adds the workers' last figures, and asks them for new ones.
    pub fn add_gauges(&mut self, sums: &[Gauge]) {
        if let Some(pool) = &mut self.pool {
            pool.copies.add_gauges(sums);
            pool.refresh();
        }
    }

    pub fn are_there(&self) -> bool {
        self.pool.is_some()
    }

    pub fn keep_state(&mut self) {
        self.pool.iter_mut().for_each(|pool| pool.copies.keep_state());
    }

    /// Ends the workers before they have begun. Returns whether there were any.
    pub fn dismiss(&mut self, link: &Link) -> Result<bool> {
        const WHY: &str = "it has changed, and puts its outputs right";
        let Some(pool) = &self.pool else { return Ok(false) };
        link.notes().worker_settings.refuse_cluster(WHY)?;
        warn(format_args!("this query runs on one thread until it is started again, since {WHY}"));
        pool.termination.end(Ok(true));
        self.pool = None;
        Ok(true)
    }

    pub fn take_changes(&mut self) -> Changes {
        self.pool.as_mut().map(|pool| pool.take_changes()).unwrap_or_default()
    }

    /// `None` if no worker runs this part.
    pub fn copies(&mut self, part: usize) -> Option<&mut dyn WorkerCopies> {
        self.pool.as_mut()?.copies.of(part)
    }

    pub fn report(&self, summary: &mut Summary) {
        if let Some(pool) = &self.pool {
            pool.copies.report_all(summary);
            let was_stopped =
                pool.is_following && matches!(pool.termination.outcome(), Some(Ok(true)));
            summary.add(&Summary::default().stopped_if(was_stopped));
        }
    }
}

/// Why the job cannot have workers, if it cannot.
fn obstacle(graph: &dyn Replica, link: &Link) -> Option<&'static str> {
    let has_held_rows = graph.layout().exchanges.iter().any(|spec| spec.has_held_rows);
    if link.notes().is_inner {
        Some("it is the input of another")
    } else if has_held_rows && graph.context().lateness.has_readers() {
        Some("its late rows are taken as a stream, and some could be results of its own operators")
    } else {
        graph.layout().obstacle
    }
}

/// The plan as text, with its exchanges if it runs on several workers.
pub(crate) fn explain<G: Graph>(link: &Link) -> &'static str {
    let has_workers = link.notes().worker_settings.are_for_workers(G::LAYOUT.parallelism);
    if has_workers { G::LAYOUT.explain } else { G::SPEC.explain }
}

pub(in crate::execution) fn poll<P: Execute, O: Output<OutputOf<P>>>(
    coordinator: &mut Coordinator,
    job: &mut Instance<P, O>,
    cx: &mut Context<'_>,
) -> Poll<Result<Progress>> {
    if !std::mem::replace(&mut job.workers.is_decided, true) {
        let store = job.state_store().clone();
        let BoundGraph { graph, endpoints, link } = job.plan.bound();
        let blueprint = || Blueprint {
            levels: graph.layout().caller_level,
            graphs: graph.factory().erased(),
            callers_log: graph.context().watermark_log.clone(),
            store: store.clone(),
            readers: (0..P::Endpoints::COUNT).map(|input| endpoints.reader(input)).collect(),
        };
        job.workers
            .start(graph, link, &store, &blueprint)
            .inspect_err(|_| coordinator.stop(job))?;
    }
    let Some(pool) = &mut job.workers.pool else { return coordinator.poll(job, cx) };
    if pool.is_following {
        let outcome = ready!(pool.poll_end(cx));
        coordinator.stop(job);
        return Poll::Ready(outcome.map(|()| Progress::Finished));
    }
    let executor = &mut OnWorkers(job);
    let progress = ready!(coordinator.poll(executor, cx));
    let Some(Pool { termination, .. }) = job.workers.pool.as_deref() else {
        return Poll::Ready(progress);
    };
    match &progress {
        Ok(Progress::OutputIsFull) => {}
        Ok(Progress::Finished) => termination.end(Ok(coordinator.supervisor.has_stopped())),
        Err(error) => termination.end(Err(error.clone())),
    }
    Poll::Ready(progress)
}

struct OnWorkers<'a, P, O>(&'a mut Instance<P, O>);

impl<P: Execute, O: Output<OutputOf<P>>> OnWorkers<'_, P, O> {
    fn parts(&mut self) -> (&mut Pool, &mut BoundGraph<P::Graph, P::Endpoints>, &mut O) {
        let Instance { workers, plan, output, .. } = &mut *self.0;
        (workers.pool.as_mut().expect("the job has workers"), plan.bound_mut(), output)
    }

    fn pool(&self) -> &Pool {
        self.0.workers.pool.as_ref().expect("the job has workers")
    }
}

impl<P: Execute, O: Output<OutputOf<P>>> Executor for OnWorkers<'_, P, O> {
    fn job(&mut self) -> &mut dyn AnyInstance {
        self.0
    }

    fn status(&self, input: usize) -> InputStatus {
        let status = self.0.status(input);
        let size = if status.is_live { None } else { self.pool().sizes.get(&input).copied() };
        InputStatus { size, ..status }
    }

    /// The error of an input waits for the results of the rows before it.
    fn pump(&mut self, turn: &mut Turn, cx: &mut Context<'_>) -> Poll<Result<ReadStatus>> {
        let (pool, plan, _) = self.parts();
        let pulled = plan.pump(turn, cx, &mut pool.dispatch);
        if pool.after_turn(&plan.graph)
            && P::Endpoints::COUNT > 1
            && !pool.sizes.contains_key(&turn.input)
        {
            let progress = plan.endpoints.state(turn.input).and_then(|state| state.progress);
            pool.sizes.extend(progress.map(|(_, bytes)| (turn.input, bytes)));
        }
        let Poll::Ready(Err(error)) = pulled else { return pulled };
        pool.fail_after_all(&plan.graph, error);
        Poll::Ready(Ok(ReadStatus::MoreAvailable))
    }

    fn poll_tick(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let Some(now) = self.0.plan.bound().graph.now() else { return Poll::Pending };
        ready!(self.0.alarm.poll(now, cx));
        let (pool, plan, _) = self.parts();
        plan.graph.keep_time(&mut pool.dispatch)?;
        Output::<()>::settle(&mut pool.dispatch, Cause::Time);
        Poll::Ready(Ok(()))
    }

    fn output_is_full(&self) -> bool {
        self.0.output_is_full()
    }

    fn is_settled(&self) -> bool {
        self.0.is_settled() && self.pool().dispatch.is_whole()
    }

    /// Also gives the workers' results to the sinks and the output, and waits while they are far behind.
    fn poll_deliver(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.parts().0.begin();
        loop {
            ready!(self.0.poll_deliver(cx))?;
            let (pool, plan, output) = self.parts();
            if output.is_full() {
                return Poll::Ready(Ok(()));
            }
            match ready!(pool.poll_delivery(&plan.graph, cx))? {
                Some(Next::Run(record)) => {
                    plan.graph.receive_results(pool.results.run(record), output)?
                }
                Some(Next::Whole) => output.settle(Cause::Time),
                None => return Poll::Ready(Ok(())),
            }
        }
    }

    fn send_off(&mut self) {
        let (pool, plan, _) = self.parts();
        pool.send_off(&plan.graph);
    }

    fn poll_gather(&mut self, with_state: bool) -> Poll<()> {
        let (pool, plan, _) = self.parts();
        pool.poll_gather(&plan.graph, with_state)
    }
}
