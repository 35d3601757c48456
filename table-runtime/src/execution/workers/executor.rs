//! A job that runs on workers, as its coordinator sees it. The coordinator still reads the inputs, writes the
//! results and takes the checkpoints. What lies between goes to a [`Pool`].

use std::task::{Context, Poll, ready};

use super::pool::{Delivery, Pool};
use super::replica::{Distributed, obstacle, work_factory};
use crate::checkpoint::WorkerCopies;
use crate::execution::coordinator::{Coordinator, Executor};
use crate::execution::graph::{Graph, KeepsTime};
use crate::execution::instance::{AnyInstance, Instance};
use crate::execution::{
    BoundGraph, Cause, Endpoints, Execute, InputStatus, Output, OutputOf, Progress, Turn,
};
use crate::flow::Gauge;
use crate::io::control::Link;
use crate::io::source::ReadStatus;
use crate::{Result, Summary, warn};

/// The settings can change until a job is first polled.
#[derive(Default)]
pub(in crate::execution) enum Workers {
    #[default]
    Undecided,
    None,
    Some(Box<Pool>),
}

impl Workers {
    fn pool(&mut self) -> Option<&mut Pool> {
        if let Self::Some(pool) = self { Some(pool) } else { None }
    }

    /// Adds the workers' last figures up, and asks them for new ones.
    pub fn refresh(&mut self, graph: &mut impl Graph) {
        self.pool().into_iter().for_each(|pool| pool.refresh(graph));
    }

    pub fn gauges(&self) -> Option<&[Gauge]> {
        if let Self::Some(pool) = self { Some(pool.gauges()) } else { None }
    }

    pub fn keep_state(&mut self) {
        self.pool().into_iter().for_each(Pool::keep_state);
    }

    pub fn copies(&mut self, part: usize) -> Option<&mut dyn WorkerCopies> {
        self.pool()?.copies(part)
    }

    pub fn report(&self, summary: &mut Summary) {
        if let Self::Some(pool) = self {
            pool.report(summary);
        }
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
    if let Workers::Undecided = job.workers {
        job.workers = Workers::None;
        job.workers = start(job.plan.bound_mut()).inspect_err(|_| coordinator.stop(job))?;
    }
    let progress = match &mut job.workers {
        Workers::Some(pool) if pool.is_following() => {
            let outcome = ready!(pool.poll_end(cx));
            coordinator.stop(job);
            return Poll::Ready(outcome.map(|()| Progress::Finished));
        }
        Workers::Some(_) => ready!(coordinator.poll(&mut OnWorkers(job), cx)),
        _ => return coordinator.poll(job, cx),
    };
    match &progress {
        Ok(Progress::OutputIsFull) => {}
        Ok(Progress::Finished) => {
            OnWorkers(job).pool().end(Ok(coordinator.supervisor.has_stopped()))
        }
        Err(error) => OnWorkers(job).pool().end(Err(error.clone())),
    }
    Poll::Ready(progress)
}

fn start<G: Graph, I: Endpoints<G>>(plan: &mut BoundGraph<G, I>) -> Result<Workers> {
    let notes = plan.link.notes();
    let (worker_settings, is_inner) = (notes.worker_settings.clone(), notes.is_inner);
    drop(notes);
    if !worker_settings.are_for_workers(G::LAYOUT.parallelism) {
        return Ok(Workers::None);
    }
    if worker_settings.is_preceded {
        worker_settings.refuse_cluster("other statements come before its `SELECT`")?;
    }
    if let Some(obstacle) = obstacle(&plan.graph, is_inner) {
        worker_settings.refuse_cluster(obstacle)?;
        warn(format_args!("this query runs on one worker, since {obstacle}"));
        return Ok(Workers::None);
    }
    let readers = || (0..I::COUNT).map(|input| plan.endpoints.reader(input)).collect();
    let pool =
        Pool::start(&plan.graph, &worker_settings, &|| work_factory(&plan.graph, readers()))?;
    pool.open(&mut plan.graph);
    Ok(Workers::Some(pool.into()))
}

struct OnWorkers<'a, P, O>(&'a mut Instance<P, O>);

impl<P: Execute, O: Output<OutputOf<P>>> OnWorkers<'_, P, O> {
    fn parts(&mut self) -> (&mut Pool, &mut BoundGraph<P::Graph, P::Endpoints>, &mut O) {
        let Instance { workers: Workers::Some(pool), plan, output, .. } = &mut *self.0 else {
            unreachable!("the job has workers")
        };
        (pool, plan.bound_mut(), output)
    }

    fn pool(&mut self) -> &mut Pool {
        self.parts().0
    }
}

impl<P: Execute, O: Output<OutputOf<P>>> Executor for OnWorkers<'_, P, O> {
    fn job(&mut self) -> &mut dyn AnyInstance {
        self.0
    }

    fn status(&self, input: usize) -> InputStatus {
        let Workers::Some(pool) = &self.0.workers else { unreachable!("the job has workers") };
        let status = self.0.status(input);
        InputStatus { size: pool.sizes.get(&input).copied().filter(|_| !status.is_live), ..status }
    }

    /// The error of an input waits for the results of the rows before it.
    fn pump(&mut self, turn: &mut Turn, cx: &mut Context<'_>) -> Poll<Result<ReadStatus>> {
        let (pool, plan, _) = self.parts();
        let pulled = plan.pump(turn, cx, &mut pool.dispatch);
        if pool.after_turn(&mut plan.graph)
            && P::Endpoints::COUNT > 1
            && !pool.sizes.contains_key(&turn.input)
        {
            let progress = plan.endpoints.state(turn.input).and_then(|state| state.progress);
            pool.sizes.extend(progress.map(|(_, bytes)| (turn.input, bytes)));
        }
        pulled.map(|pulled| {
            Ok(pulled.unwrap_or_else(|error| {
                pool.fail_after_all(&mut plan.graph, error);
                ReadStatus::MoreAvailable
            }))
        })
    }

    fn poll_tick(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let Instance { plan, alarm, .. } = &mut *self.0;
        ready!(plan.bound().graph.now().map_or(Poll::Pending, |now| alarm.poll(now, cx)));
        let (pool, plan, _) = self.parts();
        plan.graph.keep_time(&mut pool.dispatch)?;
        Output::<()>::settle(&mut pool.dispatch, Cause::Time);
        Poll::Ready(Ok(()))
    }

    fn output_is_full(&self) -> bool {
        self.0.output_is_full()
    }

    fn is_settled(&self) -> bool {
        self.0.is_settled()
            && matches!(&self.0.workers, Workers::Some(pool) if pool.dispatch.is_whole())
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
            match ready!(pool.poll_delivery(&mut plan.graph, cx))? {
                Delivery::Run(run) => plan.graph.receive_results(run, output)?,
                Delivery::Whole => output.settle(Cause::Time),
                Delivery::Nothing => return Poll::Ready(Ok(())),
            }
        }
    }

    fn send_off(&mut self) {
        let (pool, plan, _) = self.parts();
        pool.send_off(&mut plan.graph);
    }

    fn poll_gather(&mut self) -> Poll<()> {
        let (pool, plan, _) = self.parts();
        pool.poll_gather(&mut plan.graph)
    }
}
