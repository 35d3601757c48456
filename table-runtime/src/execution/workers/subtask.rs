//! What one worker does with the packets of an epoch.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use super::dispatch::Dispatch;
use super::merge::{InputGate, Merge};
use super::packet::{Packet, Payload, StatusReport, StatusRequest};
use super::replica::Work;
use super::termination::panic_error;
use super::{Layout, Share, Site};
use crate::flow::failed::FailureLog;
use crate::{Result, Summary};

/// Measuring state walks all of it, and may take one part in so many of a worker's time.
const MEASURING_SHARE: u32 = 50;

pub struct Subtask {
    work: Box<dyn Work>,
    layout: &'static Layout,
    worker: usize,
    workers: usize,
    gate: InputGate,
    /// How many it has read.
    pub portions: u64,
    /// For each stage. One that has failed is left as it is.
    has_failed: Vec<bool>,
    unread: Summary,
    next_measuring: Instant,
}

impl Subtask {
    /// With `is_exact`, the caller is told of each late row.
    pub fn new(mut work: Box<dyn Work>, worker: usize, workers: usize, is_exact: bool) -> Self {
        let replica = work.replica();
        replica.open(worker, workers, is_exact);
        replica.failures().into_iter().for_each(FailureLog::gather_for_caller);
        let (layout, lateness) = (replica.layout(), replica.lateness().cloned());
        lateness.iter().filter(|_| is_exact).for_each(|lateness| lateness.give_verdicts());
        Self {
            work,
            layout,
            worker,
            workers,
            gate: InputGate::new(layout, lateness, is_exact),
            portions: 0,
            has_failed: vec![false; layout.levels.len()],
            unread: Summary::default(),
            next_measuring: Instant::now(),
        }
    }

    /// `payloads` is all that one level has of an epoch.
    pub fn process(&mut self, payloads: Vec<Payload>) -> Vec<Packet> {
        let (mut packets, mut stages, mut request) =
            (Vec::new(), BTreeMap::<_, (Merge, _)>::new(), None);
        for payload in payloads {
            match payload {
                Payload::State(node, saved) => {
                    let share = self.share_of(node);
                    self.run(0, 0, &mut packets, |subtask| {
                        subtask.work.take_share(node, &saved, &share)
                    });
                }
                Payload::Portion(input, millis, offer) if !self.has_failed[0] => {
                    let Some(portion) = offer.take() else { continue };
                    self.portions += 1;
                    self.run(0, millis, &mut packets, |subtask| {
                        let (mut dispatch, mut unread) = (Dispatch::default(), Summary::default());
                        let read = subtask.work.read(input, portion, &mut dispatch, &mut unread);
                        subtask.unread.add(&unread);
                        subtask.gate.record = dispatch.records;
                        read
                    });
                }
                Payload::Batch(batch) => {
                    let (merge, millis) =
                        stages.entry(self.layout.exchanges[batch.exchange].stage).or_default();
                    *millis = batch.millis;
                    merge.add(batch);
                }
                Payload::Request(asked) => request = Some(asked),
                _ => {}
            }
        }
        for (stage, (mut merge, millis)) in stages {
            self.run(stage, millis, &mut packets, |subtask| {
                while merge.seek().is_some() {
                    subtask.work.receive(merge.run(u64::MAX, &mut subtask.gate))?;
                }
                Ok(())
            });
        }
        if let Some(report) = request.and_then(|request| self.report(request)) {
            packets.push(Packet::new(0, self.layout.caller_level(), Payload::Report(report)));
        }
        packets
    }

    fn share_of(&self, node: usize) -> Share {
        match self.layout.sites[node] {
            Site::Hashed(mask) => Share {
                mask,
                workers: self.workers,
                worker: self.worker,
                has_counts: self.worker == 0,
            },
            site => Share { has_counts: site == Site::First, ..Share::ALL },
        }
    }

    /// Runs one stage at the caller's time, and adds all that follows from it.
    fn run(
        &mut self,
        stage: usize,
        millis: i64,
        packets: &mut Vec<Packet>,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) {
        if self.has_failed[stage] {
            return;
        }
        self.work.replica().now().inspect(|now| now.set(millis));
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)))
            .unwrap_or_else(|panic| Err(panic_error(&*panic)));
        self.has_failed[stage] = outcome.is_err();
        let failure = outcome.err().map(|error| Payload::Failure(self.gate.record, error));
        self.gate.turn_to(u64::MAX);
        let replica = self.work.replica();
        replica.collect(packets);
        let wake = replica.now().and_then(|now| now.take_due()).map(Payload::Wake);
        let failed = replica.failures().map(FailureLog::take_gathered);
        let failed = failed.filter(|rows| !rows.is_empty()).map(Payload::SetAside);
        let late = Some(std::mem::take(&mut self.gate.late_records))
            .filter(|late| !late.is_empty())
            .map(Payload::Late);
        let news = replica.watermark_log().and_then(|log| log.take_news()).map(Payload::News);
        let notes = [failure, wake, late, news, failed].into_iter().flatten();
        packets.extend(notes.map(|payload| Packet::new(0, self.layout.caller_level(), payload)));
    }

    fn report(&mut self, request: StatusRequest) -> Option<StatusReport> {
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
        let nodes = self.layout.nodes_of(self.worker).filter_map(|node| {
            let (operator, mut summary, mut state) =
                (replica.operator(node)?, Summary::default(), Vec::new());
            operator.report(&mut summary);
            if request == StatusRequest::FiguresAndState {
                operator.save(&mut state);
            }
            Some((node, summary, state))
        });
        let report = StatusReport {
            worker: self.worker,
            gauges,
            nodes: nodes.collect(),
            unread: self.unread.clone(),
        };
        self.next_measuring = start + start.elapsed() * MEASURING_SHARE;
        Some(report)
    }
}
