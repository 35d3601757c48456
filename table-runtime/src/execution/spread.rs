//! A job that runs on workers, as its driver sees it. The driver still reads the inputs, writes the
//! results and takes the checkpoints. What lies between goes to a [`Pool`].

use std::task::{Context, Poll, ready};

use super::running::Wired;
use super::{Driver, InputStatus, Machine, OutputOf, Progress, Turn};
use crate::checkpoint::{Holder, Outline, Parts};
use crate::execution::Execute;
use crate::execution::graph::Graph;
use crate::execution::workers::{Delivery, Pool, obstacle};
use crate::execution::{Cause, Output};
use crate::flow::Gauge;
use crate::io::Staging;
use crate::io::sink::Flush;
use crate::io::source::{JobStart, Pulled};
use crate::{Result, Summary, warn};

/// The settings can change until a job is first polled.
#[derive(Default)]
pub(super) enum Workers {
    #[default]
    Undecided,
    None,
    Some(Box<Pool>),
}

impl Workers {
    pub fn report(&self, summary: &mut Summary) {
        if let Self::Some(pool) = self {
            pool.report(summary);
        }
    }
}

pub(super) fn poll<P: Execute, O: Output<OutputOf<P>>>(
    driver: &mut Driver,
    wired: &mut Wired<P, O>,
    cx: &mut Context<'_>,
) -> Poll<Result<Progress>> {
    if let Workers::Undecided = wired.workers {
        wired.workers = Workers::None;
        wired.workers = start(&mut wired.plan).inspect_err(|_| driver.stop(wired))?;
    }
    let progress = match &mut wired.workers {
        Workers::Some(pool) if pool.is_following() => {
            let outcome = ready!(pool.poll_end(cx));
            driver.stop(wired);
            return Poll::Ready(outcome.map(|()| Progress::Finished));
        }
        Workers::Some(_) => ready!(driver.poll(&mut Spread(wired), cx)),
        _ => return driver.poll(wired, cx),
    };
    match &progress {
        Ok(Progress::OutputIsFull) => {}
        Ok(Progress::Finished) => Spread(wired).pool().end(Ok(driver.supervisor.has_stopped())),
        Err(error) => Spread(wired).pool().end(Err(error.clone())),
    }
    Poll::Ready(progress)
}

fn start<P: Execute>(plan: &mut P) -> Result<Workers> {
    let notes = plan.link().0.notes();
    let (worker_settings, is_inner) = (notes.worker_settings.clone(), notes.is_inner);
    drop(notes);
    if !worker_settings.are_for_workers(P::Graph::LAYOUT.parallelism) {
        return Ok(Workers::None);
    }
    if worker_settings.is_preceded {
        worker_settings.refuse_cluster("other statements come before its `SELECT`")?;
    }
    if let Some(obstacle) = obstacle(plan.read_graph(), is_inner) {
        worker_settings.refuse_cluster(obstacle)?;
        warn(format_args!("this query runs on one worker, since {obstacle}"));
        return Ok(Workers::None);
    }
    let readers = || (0..P::INPUT_COUNT).map(|input| plan.reader(input)).collect();
    let pool = Pool::start(plan.read_graph(), &worker_settings, &|| {
        crate::execution::workers::work_factory(plan.read_graph(), readers())
    })?;
    pool.open(plan.graph());
    Ok(Workers::Some(pool.into()))
}

struct Spread<'a, P, O>(&'a mut Wired<P, O>);

impl<P: Execute, O: Output<OutputOf<P>>> Spread<'_, P, O> {
    fn parts(&mut self) -> (&mut Pool, &mut P, &mut O) {
        let Wired { workers: Workers::Some(pool), plan, output, .. } = &mut *self.0 else {
            unreachable!("the job has workers")
        };
        (pool, plan, output)
    }

    fn pool(&mut self) -> &mut Pool {
        self.parts().0
    }

    fn send_off(&mut self) {
        let (pool, plan, _) = self.parts();
        pool.send_off(plan.graph());
    }
}

impl<P: Execute, O: Output<OutputOf<P>>> Machine for Spread<'_, P, O> {
    fn status(&self, input: usize) -> InputStatus {
        let Workers::Some(pool) = &self.0.workers else { unreachable!("the job has workers") };
        let status = self.0.status(input);
        InputStatus { size: pool.sizes.get(&input).copied().filter(|_| !status.is_live), ..status }
    }

    /// The error of an input waits for the results of the rows before it.
    fn pump(&mut self, turn: &mut Turn, cx: &mut Context<'_>) -> Poll<Result<Pulled>> {
        let (pool, plan, _) = self.parts();
        let pulled = plan.pump(turn, cx, &mut pool.dispatch);
        if pool.after_turn(plan.graph())
            && P::INPUT_COUNT > 1
            && !pool.sizes.contains_key(&turn.input)
        {
            let progress = plan.input_state(turn.input).and_then(|state| state.progress);
            pool.sizes.extend(progress.map(|(_, bytes)| (turn.input, bytes)));
        }
        pulled.map(|pulled| {
            Ok(pulled.unwrap_or_else(|error| {
                pool.fail_after_all(plan.graph(), error);
                Pulled::Enough
            }))
        })
    }

    fn poll_tick(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let Wired { plan, alarm, .. } = &mut *self.0;
        ready!(plan.graph().now().map_or(Poll::Pending, |now| alarm.poll(now, cx)));
        let (pool, plan, _) = self.parts();
        plan.graph().keep_time(&mut pool.dispatch)?;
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

    fn await_inner_queries(&self, is_awaited: bool) {
        self.0.await_inner_queries(is_awaited);
    }

    fn prepare(&mut self, start: JobStart) -> Result<()> {
        self.0.prepare(start)
    }

    fn keep_state(&mut self) -> Result<()> {
        self.pool().keep_state();
        self.0.keep_state()
    }

    fn join(&mut self, staging: &Staging) {
        self.0.join(staging);
    }

    /// Also gives the workers' results to the sinks and the output, and waits while they are far behind.
    fn poll_deliver(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let (pool, plan, output) = self.parts();
        pool.begin(plan.graph());
        loop {
            ready!(plan.poll_deliver(cx, Flush::Busy))?;
            if output.is_full() {
                return Poll::Ready(Ok(()));
            }
            match ready!(pool.poll_delivery(plan.graph(), cx))? {
                Delivery::Run(run) => plan.graph().receive_results(run, output)?,
                Delivery::Whole => output.settle(Cause::Time),
                Delivery::Nothing => return Poll::Ready(Ok(())),
            }
        }
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>> {
        if matches!(occasion, Flush::Busy | Flush::Idle) {
            self.send_off();
        }
        self.0.poll_flush(cx, occasion)
    }

    fn poll_gather(&mut self) -> Poll<()> {
        let (pool, plan, _) = self.parts();
        pool.poll_gather(plan.graph())
    }

    fn close(&mut self) {
        self.0.close();
    }
}

impl<P: Execute, O: Output<OutputOf<P>>> Parts for Spread<'_, P, O> {
    fn outline(&self) -> &'static Outline {
        self.0.outline()
    }

    fn parameters(&self) -> &[u64] {
        self.0.parameters()
    }

    fn gauges(&self) -> &[Gauge] {
        if let Workers::Some(pool) = &self.0.workers { pool.gauges() } else { self.0.gauges() }
    }

    fn holder(&mut self, part: usize) -> Option<Holder<'_>> {
        if !self.pool().has_copies_of(part) {
            return self.0.holder(part);
        }
        let (pool, plan, _) = self.parts();
        Some(Holder::Operator(pool.copies(part, plan.graph().operator(part)?)))
    }

    fn destinations(&self) -> Vec<(String, String)> {
        self.0.destinations()
    }

    fn restart_timers(&mut self) {
        self.pool().note_restored();
        self.0.restart_timers();
    }

    fn refresh(&mut self) {
        let (pool, plan, _) = self.parts();
        pool.refresh(plan.graph());
    }

    fn restore_copies(&mut self, part: usize, saved: &[u8]) -> Option<()> {
        self.0.restore_copies(part, saved)
    }
}
