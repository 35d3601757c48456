//! A plan, its output and a driver, put together.

use std::task::{Context, Poll, ready};

use super::{Driver, InputStatus, Machine, Progress, Turn};
use crate::checkpoint::{Holder, Outline, Parts, restore_bytes, take_bytes};
use crate::execution::Execute;
use crate::execution::graph::Graph;
use crate::execution::{Cause, Output};
use crate::flow::Gauge;
use crate::flow::time::Alarm;
use crate::io::sink::Flush;
use crate::io::source::{JobStart, Pulled};
use crate::io::{Recovery, Staging};
use crate::{Error, Result, Summary};

/// The rows that the plan `P` gives to Rust.
pub(crate) type OutputOf<P> = <<P as Execute>::Graph as Graph>::Output;

/// A query that has been given its output. Dropping it stops it.
pub(crate) struct Running<P: Execute, O: Output<OutputOf<P>>> {
    /// The error is that of a parameter or constant, until it has been returned.
    started: Result<(Driver, Wired<P, O>), Option<Error>>,
}

pub(super) struct Wired<P, O> {
    pub plan: P,
    pub output: O,
    pub alarm: Alarm,
    #[cfg(feature = "parallel")]
    pub workers: super::spread::Workers,
}

impl<P: Execute, O: Output<OutputOf<P>>> Running<P, O> {
    pub fn new(plan: Result<P>, output: O) -> Self {
        let started = plan.map(|mut plan| {
            let stall_clock =
                plan.graph().lateness().map(|lateness| lateness.stall_clock().clone());
            (
                Driver::new(P::INPUT_COUNT, stall_clock, plan.link().0.clone()),
                Wired {
                    plan,
                    output,
                    alarm: Alarm::default(),
                    #[cfg(feature = "parallel")]
                    workers: Default::default(),
                },
            )
        });
        Self { started: started.map_err(Some) }
    }

    pub fn poll_progress(&mut self, cx: &mut Context<'_>) -> Poll<Result<Progress>> {
        match &mut self.started {
            #[cfg(feature = "parallel")]
            Ok((driver, wired)) => super::spread::poll(driver, wired, cx),
            #[cfg(not(feature = "parallel"))]
            Ok((driver, wired)) => driver.poll(wired, cx),
            Err(error) => Poll::Ready(error.take().map_or(Ok(Progress::Finished), Err)),
        }
    }

    pub fn output(&mut self) -> Option<&mut O> {
        self.started.as_mut().ok().map(|(_, wired)| &mut wired.output)
    }

    pub fn summary(&self) -> Summary {
        let summary = |(driver, wired): &(Driver, Wired<P, O>)| {
            wired.summary().stopped_if(driver.supervisor.has_stopped())
        };
        self.started.as_ref().map(summary).unwrap_or_default()
    }

    pub fn is_settled(&self) -> bool {
        self.started.as_ref().ok().is_none_or(|(_, wired)| wired.is_settled())
    }

    pub fn parts(&mut self) -> Option<&mut dyn Parts> {
        Some(&mut self.started.as_mut().ok()?.1)
    }

    /// For a query that another reads, which is part of that one's job.
    pub fn prepare(&mut self, start: &JobStart) -> Result<()> {
        self.started.as_mut().map_or(Ok(()), |(_, wired)| wired.prepare(start.clone()))
    }

    /// For a query that another reads.
    pub fn snapshot(&mut self) -> Vec<u8> {
        self.started
            .as_mut()
            .map_or(Vec::new(), |(driver, wired)| take_bytes(wired, driver.schedule.save(), None))
    }

    pub fn restore(&mut self, saved: &[u8], recovery: &Recovery) -> Result<()> {
        let Ok((driver, wired)) = &mut self.started else { return Ok(()) };
        restore_bytes(wired, saved, recovery)?
            .into_iter()
            .for_each(|schedule| driver.schedule.restore(&schedule));
        Ok(())
    }

    /// Why the query cannot take part in checkpoints, if it cannot.
    pub fn objection(&self) -> Option<Error> {
        match &self.started {
            Ok((_, wired)) => wired.plan.failure().or_else(|| (wired as &dyn Parts).check().err()),
            Err(error) => error.clone(),
        }
    }
}

impl<P: Execute, O: Output<OutputOf<P>>> Drop for Running<P, O> {
    fn drop(&mut self) {
        if let Ok((driver, wired)) = &mut self.started {
            driver.stop(wired);
        }
    }
}

impl<P: Execute, O: Output<OutputOf<P>>> Machine for Wired<P, O> {
    fn status(&self, input: usize) -> InputStatus {
        self.plan.status(input)
    }

    fn pump(&mut self, turn: &mut Turn, cx: &mut Context<'_>) -> Poll<Result<Pulled>> {
        self.plan.pump(turn, cx, &mut self.output)
    }

    fn poll_tick(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let graph = self.plan.graph();
        graph.now().filter(|_| !self.output.is_full()).inspect(|now| now.begin_wait());
        ready!(graph.now().map_or(Poll::Pending, |now| self.alarm.poll(now, cx)));
        graph.keep_time(&mut self.output)?;
        self.output.settle(Cause::Time);
        Poll::Ready(Ok(()))
    }

    fn is_settled(&self) -> bool {
        self.output.is_settled()
            && (0..P::INPUT_COUNT).all(|input| self.plan.status(input).is_settled)
    }

    fn await_inner_queries(&self, is_awaited: bool) {
        self.plan.controls().await_inner_queries(is_awaited);
    }

    fn prepare(&mut self, mut start: JobStart) -> Result<()> {
        self.plan.declare(&mut start);
        start.has_event_time |=
            (0..P::INPUT_COUNT).any(|input| self.plan.status(input).watermark.is_some());
        (0..P::INPUT_COUNT).try_for_each(|input| {
            let position = self.plan.input_state(input).and_then(|state| state.position);
            position.map_or(Ok(()), |position| position.prepare(&start))
        })
    }

    fn keep_state(&mut self) -> Result<()> {
        self.output.keep_state();
        self.plan.failure().map_or(Ok(()), Err)
    }

    fn join(&mut self, staging: &Staging) {
        self.plan.join(staging);
    }

    fn close(&mut self) {
        self.plan.controls().close();
        self.summary().warn();
    }

    fn output_is_full(&self) -> bool {
        self.output.is_full()
    }

    fn poll_deliver(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.plan.poll_deliver(cx, Flush::Busy)
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>> {
        let delivered = self.plan.poll_deliver(cx, occasion);
        if occasion != Flush::Failure && matches!(delivered, Poll::Ready(Err(_))) {
            return delivered;
        }
        ready!(self.plan.graph().poll_flush(cx, occasion))?;
        ready!(delivered)?;
        self.output.poll_flush(cx, occasion)
    }
}

impl<P: Execute, O: Output<OutputOf<P>>> Wired<P, O> {
    pub fn summary(&self) -> Summary {
        let mut summary = self.plan.summary();
        #[cfg(feature = "parallel")]
        self.workers.report(&mut summary);
        self.output.report(&mut summary);
        summary
    }
}

impl<P: Execute, O: Output<OutputOf<P>>> Parts for Wired<P, O> {
    fn outline(&self) -> &'static Outline {
        P::Graph::OUTLINE
    }

    fn parameters(&self) -> &[u64] {
        self.plan.read_graph().parameters()
    }

    fn gauges(&self) -> &[Gauge] {
        self.plan.read_graph().gauges()
    }

    fn holder(&mut self, part: usize) -> Option<Holder<'_>> {
        match part.checked_sub(P::Graph::OUTLINE.first_input) {
            None => self.plan.graph().operator(part).map(Holder::Operator),
            Some(input) if input < P::INPUT_COUNT => {
                self.plan.input_state(input).map(Holder::Input)
            }
            Some(_) => self.output.state().map(Holder::Output),
        }
    }

    #[cfg(feature = "parallel")]
    fn restore_copies(&mut self, part: usize, saved: &[u8]) -> Option<()> {
        crate::execution::workers::restore_copies(self.plan.graph(), part, saved)
    }

    fn destinations(&self) -> Vec<(String, String)> {
        let mut start = JobStart::default();
        self.plan.declare(&mut start);
        start.destinations
    }

    fn restart_timers(&mut self) {
        self.plan.graph().now().inspect(|now| now.wake_at(i64::MIN));
    }
}
