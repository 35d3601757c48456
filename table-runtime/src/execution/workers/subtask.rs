//! The stages of one level on one worker.

use std::sync::Arc;
use std::time::Instant;

use super::connect::Handshake;
use super::copies::NodeReport;
use super::dispatch::Dispatch;
use super::merge::{InputGate, Merge};
use super::packet::{Packet, Payload, Piece, StatusReport, StatusRequest};
use super::replica::{Replica, ReplicaFactory};
use super::scheduler::Scheduler;
use super::subsplits::{Reader, other_input};
use super::termination::catch_panic;
use crate::checkpoint::PartOutline;
use crate::flow::time::WatermarkLog;
use crate::state::saved::Changes;
use crate::state::{OperatorState, Precision, Setup, StateStore};
use crate::{Result, Summary};

/// Measuring state reads a sample of it, and may take one part in this many of a subtask's time.
const MEASURING_SHARE: u32 = 50;

/// What one worker makes its subtasks from.
pub struct Blueprint {
    pub levels: usize,
    pub graphs: ReplicaFactory,
    pub callers_log: WatermarkLog,
    pub store: Arc<StateStore>,
    /// For each input. They go to the subtask of level 0.
    pub readers: Vec<Option<Reader>>,
}

pub struct Subtask {
    graph: Box<dyn Replica>,
    readers: Vec<Option<Reader>>,
    /// Its worker, and how many there are.
    workers: (usize, usize),
    level: usize,
    gate: InputGate,
    /// The messages of the current epoch that have not been processed.
    merge: Merge,
    /// The caller's processing time for that epoch, once it has had a batch.
    millis: Option<i64>,
    /// How many subsplits it has read.
    pub subsplits: u64,
    /// After an error it only reports its status, until the caller ends the job.
    has_failed: bool,
    /// What it has for the caller besides results.
    notes: Vec<Payload>,
    next_measuring: Instant,
}

impl Subtask {
    /// The subtasks of a worker are made in the order of their levels.
    pub fn new(
        blueprint: &mut Blueprint,
        handshake: Handshake,
        workers: (usize, usize),
        level: usize,
    ) -> Result<Self> {
        let (mut graph, is_exact) = ((blueprint.graphs)(handshake.start)?, handshake.is_exact);
        own_operators(&mut *graph, workers, level, &mut |_, part, operator| {
            operator.open(&Setup { store: blueprint.store.clone(), label: part.label });
        });
        graph.exchanges().open(&*graph, workers, is_exact, Scheduler::downstream(level));
        let context = graph.context();
        context.watermark_log.work_for(&blueprint.callers_log);
        context.failure_log.gather_for_caller();
        if is_exact {
            context.lateness.give_verdicts();
        }
        Ok(Self {
            gate: InputGate::new(graph.layout(), context.lateness().cloned(), is_exact),
            graph,
            readers: std::mem::take(&mut blueprint.readers),
            workers,
            level,
            merge: Merge::default(),
            millis: None,
            subsplits: 0,
            has_failed: false,
            notes: Vec::new(),
            next_measuring: Instant::now(),
        })
    }

    /// Takes more payloads of an epoch, and processes its messages up to the stamp `bound`, or to its end.
    /// Returns the output that has not been sent on the way.
    pub fn process(&mut self, payloads: Vec<Payload>, bound: Option<&[u64]>) -> Piece {
        let mut request = None;
        for payload in payloads {
            match payload {
                Payload::State(node, restore) => self.run(0, |subtask| {
                    subtask.graph.operator(node).map_or(Ok(()), |operator| restore.apply(operator))
                }),
                Payload::Subsplit(input, millis, shared) if !self.has_failed => {
                    let Some(subsplit) = shared.take() else { continue };
                    self.subsplits += 1;
                    self.run(millis, |subtask| {
                        let mut dispatch = Dispatch::default();
                        let reader = subtask.readers[input].as_mut().ok_or_else(other_input)?;
                        let read = reader.read(subsplit, &mut *subtask.graph, &mut dispatch);
                        subtask.gate.record = dispatch.records;
                        read
                    });
                }
                Payload::Batch(batch) if !self.has_failed => {
                    self.millis = self.millis.max(Some(batch.millis));
                    self.merge.add(batch);
                }
                Payload::Request(asked) => request = Some(asked),
                _ => {}
            }
        }
        if let Some(millis) = self.millis {
            let mut merge = std::mem::take(&mut self.merge);
            merge.open_until(bound);
            self.run(millis, |subtask| {
                while merge.seek().is_some() {
                    subtask.graph.receive(merge.run(u64::MAX, &mut subtask.gate))?;
                }
                merge.discard_from(u64::MAX);
                subtask.merge = merge;
                Ok(())
            });
        }
        let mut piece = match bound {
            Some(_) => self.graph.exchanges().take_piece(),
            None => self.end_epoch(),
        };
        let report = request.and_then(|request| self.report(request));
        let caller_level = self.graph.layout().caller_level;
        let notes = self.notes.drain(..).chain(report);
        piece.packets.extend(notes.map(|note| Packet::new(0, caller_level, note)));
        piece
    }

    fn end_epoch(&mut self) -> Piece {
        self.millis = None;
        self.gate.turn_to(u64::MAX);
        let late = std::mem::take(&mut self.gate.late_records);
        self.notes.extend(Some(late).filter(|late| !late.is_empty()).map(Payload::Late));
        self.graph.exchanges().end_epoch()
    }

    /// Does work at the caller's processing time, and notes what the caller must learn of it.
    fn run(&mut self, millis: i64, work: impl FnOnce(&mut Self) -> Result<()>) {
        if self.has_failed {
            return;
        }
        self.graph.context().now().inspect(|now| now.set(millis));
        let outcome = catch_panic(|| work(self));
        self.has_failed = outcome.is_err();
        let context = self.graph.context();
        let failed = context.failure_log.take_gathered();
        let notes = [
            outcome.err().map(|error| Payload::Failure(self.gate.record, error)),
            context.processing_time.take_due().map(Payload::Wake),
            context.watermark_log.take_news().map(Payload::News),
            (!failed.is_empty()).then_some(Payload::SetAside(failed)),
        ];
        self.notes.extend(notes.into_iter().flatten());
    }

    fn report(&mut self, request: StatusRequest) -> Option<Payload> {
        let start = Instant::now();
        if request == StatusRequest::RoughFigures && start < self.next_measuring {
            return None;
        }
        let report = self.measure(request);
        self.next_measuring = start + start.elapsed() * MEASURING_SHARE;
        Some(report.map_or_else(|error| Payload::Failure(self.gate.record, error), Payload::Report))
    }

    fn measure(&mut self, request: StatusRequest) -> Result<StatusReport> {
        let (workers @ (worker, _), level, graph) = (self.workers, self.level, &mut *self.graph);
        let (mut nodes, mut unread, mut changes) = (Vec::new(), Summary::default(), None);
        // After an error the state may be half changed, and the job ends before it takes a checkpoint.
        if request == StatusRequest::FiguresAndState && !self.has_failed {
            let operators = &mut |visit: &mut dyn FnMut(&mut dyn OperatorState)| {
                own_operators(graph, workers, level, &mut |_, _, operator| visit(operator))
            };
            changes = Some(catch_panic(|| Changes::take(operators))?);
        }
        let precision =
            if request == StatusRequest::Figures { Precision::Exact } else { Precision::Quick };
        own_operators(graph, workers, level, &mut |node, part, operator| {
            nodes.push(NodeReport::new(
                node,
                operator,
                changes.as_ref().map(|_| part.key_mask),
                precision,
            ));
        });
        self.readers.iter().flatten().for_each(|reader| reader.report(&mut unread));
        let gauges = graph.gauges().iter().map(|gauge| (gauge.rows.get(), gauge.watermark.get()));
        Ok(StatusReport {
            subtask: (worker, self.level),
            gauges: gauges.collect(),
            nodes,
            unread,
            changes,
        })
    }
}

/// Shows the operators that the subtask of this worker and level runs, each with its number.
fn own_operators(
    graph: &mut dyn Replica,
    (worker, workers): (usize, usize),
    level: usize,
    visit: &mut dyn FnMut(usize, &PartOutline, &mut dyn OperatorState),
) {
    let parts = graph.context().spec.outline.parts;
    for (node, spec) in graph.layout().nodes.iter().enumerate() {
        if spec.level == level
            && worker < spec.site.copies(workers)
            && let Some(operator) = graph.operator(node)
        {
            visit(node, &parts[node], operator);
        }
    }
}
