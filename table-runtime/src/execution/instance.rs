//! A plan with its output: all that a job has, whoever drives it.

use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, ready};

use super::bound::BoundGraph;
use super::coordinator::Executor;
use super::graph::{AnyGraph, Graph, KeepsTime};
use super::workers::Workers;
use super::{Endpoints, Execute, InputStatus, Output, OutputOf, Turn};
use crate::checkpoint::gate::Gate;
use crate::checkpoint::{
    Consumer, InputState, JobParts, OperatorCopies, Outline, PartState, Rebuilder, Stage,
};
use crate::flow::Gauge;
use crate::flow::time::{Alarm, Now};
use crate::io::control::Controls;
use crate::io::sink::Ledger;
use crate::io::sink::SinkVisitor;
use crate::io::source::{JobStart, ReadStatus};
use crate::state::StateStore;
use crate::state::saved::Changes;
use crate::{Result, Summary};

/// An [`Instance`], for the code that is not generic.
pub(crate) trait AnyInstance: JobParts {
    fn controls(&self) -> Controls;

    fn summary(&self) -> Summary;

    /// Copies the gauge of each part, with what its workers have last reported added.
    fn read_gauges(&mut self, gauges: &mut Vec<Gauge>);

    /// Adds what it knows itself to `start`, and tells the sources.
    fn prepare(&mut self, start: JobStart) -> Result<()>;

    /// Readies the job for checkpoints. Fails if a source could not be made.
    fn keep_state(&mut self) -> Result<()>;

    /// The ledgers of its acknowledged streams. Fails if a checkpoint could cover a row that a consumer has not stored.
    fn take_ledgers(&mut self) -> Result<Vec<Ledger>>;

    /// See [`Output::hold`].
    fn hold_results(&mut self) {}

    /// See [`Output::show`].
    fn show_results(&mut self) -> Result<()> {
        Ok(())
    }

    /// What its states share. The first call makes it.
    fn state_store(&self) -> &Arc<StateStore>;

    /// Gives the sinks from Rust the rows that wait for them. A sink that has failed gets no more.
    fn poll_outboxes(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>>;

    /// Closes the sinks from Rust that no later statement writes to.
    fn poll_close(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>>;
}

pub(crate) struct Instance<P, O> {
    pub plan: P,
    pub output: O,
    pub(super) alarm: Alarm,
    pub(super) workers: Workers,
    store: OnceLock<Arc<StateStore>>,
    /// `None` unless it takes checkpoints.
    stage: Option<Stage>,
}

impl<P, O> Instance<P, O> {
    pub fn new(plan: P, output: O) -> Self {
        Self {
            plan,
            output,
            alarm: Alarm::default(),
            workers: Default::default(),
            store: OnceLock::new(),
            stage: None,
        }
    }
}

impl<P: Execute, O: Output<OutputOf<P>>> Executor for Instance<P, O> {
    fn job(&mut self) -> &mut dyn AnyInstance {
        self
    }

    fn status(&self, input: usize) -> InputStatus {
        self.plan.bound().status(input)
    }

    fn pump(&mut self, turn: &mut Turn, cx: &mut Context<'_>) -> Poll<Result<ReadStatus>> {
        self.plan.pump(turn, cx, &mut self.output)
    }

    fn poll_tick(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if const { !P::Graph::SPEC.reads_clock } {
            return Poll::Pending;
        }
        let now = &self.plan.bound().graph.context().processing_time;
        if !self.output.is_full() {
            now.begin_wait();
        }
        ready!(self.alarm.poll(now, cx));
        Poll::Ready(self.plan.tick(&mut self.output))
    }

    fn poll_deliver(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        ready!(self.poll_outboxes(cx))?;
        let graph = &mut self.plan.bound_mut().graph;
        if graph.has_outgoing() {
            return poll_room(&mut |visit| graph.sinks(visit), cx);
        }
        Poll::Ready(Ok(()))
    }

    fn stage(&self) -> Stage {
        self.stage.unwrap_or_default()
    }

    fn release(&mut self) -> Result<()> {
        let result = P::Graph::SPEC.outline.sinks.len() - 1;
        if self.gate(result).difference().is_some_and(|own| own.is_repeating()) {
            self.plan.bound_mut().release(&mut self.output)
        } else {
            self.plan.release(&mut self.output)
        }
    }

    fn output_is_full(&self) -> bool {
        self.output.is_full()
    }

    fn is_settled(&self) -> bool {
        self.stage != Some(Stage::Releasing)
            && self.output.is_settled()
            && self.plan.shared().is_none_or(|(_, has_all)| has_all)
            && are_settled(self, P::Endpoints::COUNT)
    }
}

impl<P: Execute, O: Output<OutputOf<P>>> AnyInstance for Instance<P, O> {
    fn controls(&self) -> Controls {
        self.plan.bound().controls()
    }

    fn summary(&self) -> Summary {
        let mut summary = self.plan.bound().summary();
        self.workers.report(&mut summary);
        self.output.report(&mut summary);
        summary
    }

    fn read_gauges(&mut self, gauges: &mut Vec<Gauge>) {
        self.plan.bound().graph.gauges().clone_into(gauges);
        self.workers.add_gauges(gauges);
    }

    fn prepare(&mut self, mut start: JobStart) -> Result<()> {
        // A query without the setting takes that of the query which reads it.
        start.follow_clock_after = P::Graph::SPEC.follow_clock_after.or(start.follow_clock_after);
        start.shared = Default::default();
        if start.takes_checkpoints {
            self.stage = Some(Stage::Current);
            let store = self.state_store().clone();
            (self as &mut dyn JobParts).start_records(&store, &start.trigger);
        }
        open_sources(self, P::Endpoints::COUNT, start)
    }

    fn keep_state(&mut self) -> Result<()> {
        self.output.keep_state();
        self.workers.keep_state();

        self.plan.bound().endpoints.failure().map_or(Ok(()), Err)
    }

    fn take_ledgers(&mut self) -> Result<Vec<Ledger>> {
        let handover = std::mem::take(&mut self.plan.bound().link.notes().handover);
        super::sinks::ledgers(self, handover)
    }

    fn hold_results(&mut self) {
        self.output.hold();
    }

    fn show_results(&mut self) -> Result<()> {
        self.output.show()
    }

    fn state_store(&self) -> &Arc<StateStore> {
        state_store(&self.store, self)
    }

    #[inline]
    fn poll_outboxes(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let BoundGraph { graph, endpoints, .. } = self.plan.bound_mut();
        ready!(endpoints.poll_deliver(graph, cx))?;
        self.output.poll_deliver(cx)
    }

    fn poll_close(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.plan.bound_mut().endpoints.poll_close(cx)
    }
}

impl<P: Execute, O: Output<OutputOf<P>>> JobParts for Instance<P, O> {
    fn outline(&self) -> &'static Outline {
        &P::Graph::SPEC.outline
    }

    fn parameters(&self) -> &[u64] {
        &self.plan.bound().graph.context().parameters
    }

    fn part_state(&mut self, part: usize) -> Option<PartState<'_>> {
        let BoundGraph { graph, endpoints, .. } = self.plan.bound_mut();
        let outline = &P::Graph::SPEC.outline;
        if let Some(sink) = outline.sink_at(part) {
            let is_result = part + 1 == outline.parts.len();
            let view = self.output.state().filter(|_| is_result);
            let local = view.or_else(|| graph.gate(sink)?.record())?;
            return Some(PartState::Operator(OperatorCopies { local, on_workers: None }));
        }
        if let Some(input) = part.checked_sub(outline.first_input) {
            return endpoints.state(input).map(PartState::Input);
        }
        let local = graph.operator(part)?;
        Some(PartState::Operator(OperatorCopies { local, on_workers: self.workers.copies(part) }))
    }

    fn sinks(&mut self, visit: &mut SinkVisitor<'_>) {
        let BoundGraph { graph, endpoints, .. } = self.plan.bound_mut();
        endpoints.sinks(visit);
        graph.sinks(visit);
        if let Some(sink) = self.output.sink() {
            visit("", sink);
        }
    }

    fn now(&self) -> Option<&Now> {
        self.plan.bound().graph.now()
    }

    fn worker_changes(&mut self) -> Changes {
        self.workers.take_changes()
    }

    fn rebuilder(&mut self) -> Option<&mut dyn Rebuilder> {
        self.stage.is_some().then_some(self)
    }
}

impl<P: Execute, O: Output<OutputOf<P>>> Rebuilder for Instance<P, O> {
    fn stage_mut(&mut self) -> &mut Stage {
        self.stage.get_or_insert_default()
    }

    fn gate(&mut self, sink: usize) -> &mut Gate {
        self.plan.bound_mut().graph.gate(sink).expect("each output has a gate")
    }

    fn consumer(&self) -> (Consumer, bool) {
        (O::CONSUMER, self.plan.shared().is_some())
    }

    fn restate(&mut self) -> Result<()> {
        self.plan.bound_mut().graph.restate()
    }

    fn dismiss_workers(&mut self) -> Result<()> {
        if self.workers.dismiss(&self.plan.bound().link)? {
            let (store, job) = (self.state_store().clone(), self as &mut dyn JobParts);
            job.open_state(&store)?;
            job.each_operator(|operator| operator.start_tracking())?;
        }
        Ok(())
    }
}

/// The backend is that from Rust, or else that of `SET`, or else that of a query that the job reads.
pub(super) fn state_store<'a>(
    store: &'a OnceLock<Arc<StateStore>>,
    job: &dyn AnyInstance,
) -> &'a Arc<StateStore> {
    store.get_or_init(|| {
        let jobs = job.controls().jobs;
        let mut chosen = jobs.iter().rev().map(|link| link.notes().state_backend.clone());
        let own = chosen.next().flatten().or_else(|| job.outline().state_backend());
        let disk =
            jobs.last().and_then(|link| Some(link.notes().checkpoints.as_ref()?.0.disk.clone()));
        StateStore::new(
            &own.or_else(|| chosen.flatten().next()).unwrap_or_default(),
            disk.unwrap_or_default(),
        )
    })
}

/// Waits until each of the sinks has room for a row.
fn poll_room(
    sinks: &mut dyn FnMut(&mut SinkVisitor<'_>),
    cx: &mut Context<'_>,
) -> Poll<Result<()>> {
    let mut room = Poll::Ready(Ok(()));
    sinks(&mut |_, sink| {
        if let Poll::Ready(Ok(())) = room {
            room = sink.poll_room(cx);
        }
    });
    room
}

fn are_settled(executor: &dyn Executor, inputs: usize) -> bool {
    (0..inputs).all(|input| executor.status(input).is_settled)
}

/// Opens each source, after the sinks have added to `start` what they write.
pub(super) fn open_sources(
    executor: &mut dyn Executor,
    inputs: usize,
    mut start: JobStart,
) -> Result<()> {
    start.has_event_time |= (0..inputs).any(|input| executor.status(input).watermark.is_some());
    let job = executor.job();
    job.sinks(&mut |_, sink| sink.declare(&mut start));
    for part in job.outline().first_input..job.outline().parts.len() {
        if let Some(PartState::Input(InputState { table, source: Some(source), .. })) =
            job.part_state(part)
        {
            source.open(table, &start)?;
        }
    }
    Ok(())
}
