//! The stages of one level on one worker.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use super::Layout;
use super::copies::NodeReport;
use super::dispatch::Dispatch;
use super::exchanges::Downstream;
use super::merge::{InputGate, Merge};
use super::packet::{Packet, Payload, Piece, StatusReport, StatusRequest};
use super::replica::Work;
use super::termination::panic_error;
use crate::flow::failed::FailureLog;
use crate::{Result, Summary};

/// Measuring state walks all of it, and may take one part in this many of a subtask's time.
const MEASURING_SHARE: u32 = 50;

pub struct Subtask {
    work: Box<dyn Work>,
    layout: &'static Layout,
    worker: usize,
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
    /// With `is_exact`, the caller is told of each late row.
    pub fn new(
        mut work: Box<dyn Work>,
        (worker, workers): (usize, usize),
        level: usize,
        is_exact: bool,
        downstream: Downstream,
    ) -> Self {
        let replica = work.replica();
        let (layout, lateness) = (replica.layout(), replica.context().lateness().cloned());
        let now = replica.context().now().cloned();
        replica.exchanges().open(layout, now, (worker, workers), is_exact, downstream);
        replica.context().failures().into_iter().for_each(FailureLog::gather_for_caller);
        lateness.iter().filter(|_| is_exact).for_each(|lateness| lateness.give_verdicts());
        Self {
            work,
            layout,
            worker,
            level,
            gate: InputGate::new(layout, lateness, is_exact),
            merge: Merge::default(),
            millis: None,
            subsplits: 0,
            has_failed: false,
            notes: Vec::new(),
            next_measuring: Instant::now(),
        }
    }

    /// Takes more payloads of an epoch, and processes its messages up to the stamp `bound`, or to its end.
    /// Returns the output that has not been sent on the way.
    pub fn process(&mut self, payloads: Vec<Payload>, bound: Option<&[u64]>) -> Piece {
        let mut request = None;
        for payload in payloads {
            match payload {
                Payload::State(node, restore) => self.run(0, |subtask| {
                    let operator = subtask.work.replica().operator(node);
                    operator.map_or(Ok(()), |operator| restore.apply(operator))
                }),
                Payload::Subsplit(input, millis, shared) if !self.has_failed => {
                    let Some(subsplit) = shared.take() else { continue };
                    self.subsplits += 1;
                    self.run(millis, |subtask| {
                        let mut dispatch = Dispatch::default();
                        let read = subtask.work.read(input, subsplit, &mut dispatch);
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
                    subtask.work.receive(merge.run(u64::MAX, &mut subtask.gate))?;
                }
                merge.discard_from(u64::MAX);
                subtask.merge = merge;
                Ok(())
            });
        }
        let mut piece = match bound {
            Some(_) => self.work.replica().exchanges().take_piece(),
            None => self.end_epoch(),
        };
        let report = request.and_then(|request| self.report(request));
        let notes = self.notes.drain(..).chain(report);
        piece.packets.extend(notes.map(|note| Packet::new(0, self.layout.caller_level(), note)));
        piece
    }

    fn end_epoch(&mut self) -> Piece {
        self.millis = None;
        self.gate.turn_to(u64::MAX);
        let late = std::mem::take(&mut self.gate.late_records);
        self.notes.extend(Some(late).filter(|late| !late.is_empty()).map(Payload::Late));
        self.work.replica().exchanges().end_epoch()
    }

    /// Does work at the caller's processing time, and notes what the caller must learn of it.
    fn run(&mut self, millis: i64, work: impl FnOnce(&mut Self) -> Result<()>) {
        if self.has_failed {
            return;
        }
        self.work.replica().context().now().inspect(|now| now.set(millis));
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)))
            .unwrap_or_else(|panic| Err(panic_error(&*panic)));
        self.has_failed = outcome.is_err();
        let failure = outcome.err().map(|error| Payload::Failure(self.gate.record, error));
        let replica = self.work.replica();
        let wake = replica.context().now().and_then(|now| now.take_due()).map(Payload::Wake);
        let news =
            replica.context().watermark_log().and_then(|log| log.take_news()).map(Payload::News);
        let failed = replica.context().failures().map(FailureLog::take_gathered);
        let failed = failed.filter(|rows| !rows.is_empty()).map(Payload::SetAside);
        self.notes.extend([failure, wake, news, failed].into_iter().flatten());
    }

    fn report(&mut self, request: StatusRequest) -> Option<Payload> {
        let start = Instant::now();
        if request == StatusRequest::RoughFigures && start < self.next_measuring {
            return None;
        }
        let replica = self.work.replica();
        let gauges = replica
            .gauges()
            .iter()
            .map(|gauge| (gauge.rows.get(), gauge.watermark.get()))
            .collect();
        let nodes = self.layout.nodes_of(self.worker);
        let nodes = nodes.filter(|node| self.layout.level_of_node(*node) == self.level);
        let nodes = nodes.filter_map(|node| {
            let key_mask = replica.context().spec.outline.parts[node].key_mask;
            let with_state = (request == StatusRequest::FiguresAndState).then_some(key_mask);
            Some(NodeReport::new(node, replica.operator(node)?, with_state))
        });
        let (subtask, nodes, mut unread) =
            ((self.worker, self.level), nodes.collect::<Result<_>>(), Summary::default());
        self.work.report_unread(&mut unread);
        let payload = match nodes {
            Ok(nodes) => Payload::Report(StatusReport { subtask, gauges, nodes, unread }),
            Err(error) => Payload::Failure(self.gate.record, error),
        };
        self.next_measuring = start + start.elapsed() * MEASURING_SHARE;
        Some(payload)
    }
}
