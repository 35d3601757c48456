//! The caller's side of a job with workers: it sends epochs off, and takes their results in order.

use std::collections::{BTreeMap, VecDeque};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;
use table_core::persist::{Persist, fingerprint};

use super::backpressure::{EPOCHS_OF_ROWS_PER_WORKER, EPOCHS_PER_WORKER};
use super::connect::Handshake;
use super::copies::Copies;
use super::dataflow::Dataflow;
use super::dispatch::Dispatch;
use super::feeder::Feeder;
use super::packet::{Packet, Payload, Piece, StatusRequest};
use super::replica::{Replica, WorkFactory};
use super::results::{Next, Results, SentEpoch};
use super::subsplits::SharedSubsplit;
use super::termination::Outcome;
use super::{Layout, Run, WorkerSettings, failure};
use crate::checkpoint::WorkerCopies;
use crate::flow::Gauge;
use crate::flow::late::{LateRow, Lateness};
use crate::io::source::Locality;
use crate::{Error, Result, Summary};

pub(crate) struct Pool {
    pub dispatch: Dispatch,
    /// The size of each input that has given a subsplit. The caller does not see the watermarks of those.
    pub sizes: BTreeMap<usize, u64>,
    layout: &'static Layout,
    dataflow: Dataflow,
    workers: usize,
    is_following: bool,
    has_begun: bool,
    /// The worker whose turn it is to get rows that may go to any, and in a cluster a subsplit.
    next_worker: usize,
    feeder: Feeder,
    /// The epochs whose results have not all arrived.
    in_flight: VecDeque<SentEpoch>,
    /// How many of them hold rows that the caller has read.
    epochs_of_rows: usize,
    results: Results,
    copies: Copies,
    /// What has been asked since the last rows were sent.
    asked: Option<StatusRequest>,
    keeps_state: bool,
    /// The error of an input, which is returned after the results of the epochs before it.
    failure: Option<Error>,
}

pub(crate) enum Delivery<'a> {
    /// Results of one record.
    Run(Run<'a>),
    /// The results so far hold no half of an update.
    Whole,
    /// There is nothing to give out, and room for more input.
    Nothing,
}

impl Pool {
    pub fn start(
        graph: &dyn Replica,
        worker_settings: &WorkerSettings,
        work_factory: &dyn Fn() -> WorkFactory,
    ) -> Result<Self> {
        let (layout, size) = (graph.layout(), worker_settings.size(graph.layout().parallelism)?);
        let lateness = graph.context().lateness().filter(|lateness| lateness.has_readers());
        lateness.inspect(|lateness| lateness.defer());
        let handshake = Handshake {
            job: identity(graph),
            size: (size.processes << 16 | size.threads) as u64,
            start: graph.context().now().map_or(0, |now| now.fixed_instant().epoch_millis()),
            is_exact: lateness.is_some(),
        };
        let mut dispatch = Dispatch::default();
        dispatch.locality =
            if size.processes > 1 { Locality::Cluster } else { Locality::SameProcess };
        // The stream of late rows needs their records, so the caller reads them all.
        (dispatch.has_subsplits, dispatch.rows) = if handshake.is_exact {
            (&[][..], Some(Vec::new()))
        } else {
            (layout.has_subsplits, None)
        };
        let factories = std::iter::repeat_with(work_factory).take(size.threads).collect();
        Ok(Self {
            dispatch,
            sizes: BTreeMap::new(),
            layout,
            dataflow: Dataflow::start(
                layout,
                size,
                worker_settings.cluster.clone(),
                handshake,
                factories,
            ),
            workers: size.workers(),
            is_following: size.own_process > 0,
            has_begun: false,
            next_worker: 0,
            in_flight: VecDeque::new(),
            epochs_of_rows: 0,
            feeder: Feeder::new(layout.caller_level(), size.workers()),
            results: Results::new(layout),
            copies: Copies::new(layout, graph.gauges().len(), size.workers()),
            asked: None,
            keeps_state: false,
            failure: None,
        })
    }

    pub fn open(&self, graph: &mut dyn Replica) {
        let (now, is_exact) = (graph.context().now().cloned(), self.dispatch.rows.is_some());
        let downstream = self.dispatch.overflow.clone().downstream();
        graph.exchanges().open(self.layout, now, (0, self.workers), is_exact, downstream);
    }

    /// Whether this process only lends its workers to the first.
    pub fn is_following(&self) -> bool {
        self.is_following
    }

    pub fn poll_end(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        ready!(Pin::new(&mut self.dataflow.results).poll_next(cx));
        Poll::Ready(self.dataflow.termination.outcome().cloned().unwrap_or(Ok(false)).map(drop))
    }

    pub fn end(&self, outcome: Outcome) {
        self.dataflow.termination.end(outcome);
    }

    pub fn keep_state(&mut self) {
        self.keeps_state = true;
    }

    /// Before anything else is sent, gives each worker what it takes over from a checkpoint.
    #[inline]
    pub fn begin(&mut self) {
        if !std::mem::replace(&mut self.has_begun, true) {
            let packet = |(node, worker, restore)| {
                Packet::new(worker, self.layout.level_of_node(node), Payload::State(node, restore))
            };
            let packets: Vec<_> = self.copies.take_restores().map(packet).collect();
            if !packets.is_empty() {
                self.send(packets);
            }
        }
    }

    /// Sends an epoch that has no rows of the caller's.
    fn send(&mut self, packets: Vec<Packet>) {
        self.send_epoch(Piece { packets, bytes: 0 }, false, Vec::new());
    }

    fn send_epoch(&mut self, last: Piece, has_rows: bool, rows: Vec<(u64, LateRow)>) {
        self.epochs_of_rows += usize::from(has_rows);
        self.in_flight.push_back(SentEpoch { is_whole: self.dispatch.is_whole(), has_rows, rows });
        self.feeder.push(&self.dispatch.overflow, last);
        self.feed();
    }

    fn feed(&mut self) {
        if let Err(error) = self.feeder.feed(&self.dataflow, &self.results.delivered) {
            self.end(Err(error));
        }
    }

    /// Ends the epoch, if it has anything.
    pub fn send_off(&mut self, graph: &mut dyn Replica) {
        let last = graph.exchanges().end_epoch();
        let numbers = self.dispatch.rows.iter_mut().flat_map(std::mem::take);
        let rows = numbers
            .zip(graph.context().lateness().into_iter().flat_map(Lateness::take_kept))
            .collect();
        self.dispatch.records = 0;
        if !last.packets.is_empty() || self.dispatch.overflow.has_pieces() {
            self.send_epoch(last, true, rows);
            self.turn_to_next_worker(graph);
        }
    }

    /// It is called whenever rows have been sent.
    fn turn_to_next_worker(&mut self, graph: &mut dyn Replica) {
        (self.asked, self.next_worker) = (None, (self.next_worker + 1) % self.workers);
        graph.exchanges().writers.each(&mut |_, writer| writer.spread_to(self.next_worker));
    }

    /// A subsplit is an epoch of its own. Returns whether the turn has given one.
    #[inline]
    pub fn after_turn(&mut self, graph: &mut dyn Replica) -> bool {
        let Some((input, subsplit)) = self.dispatch.subsplit.take() else { return false };
        self.send_off(graph);
        let (millis, shared) =
            (graph.context().now().map_or(0, |now| now.millis()), SharedSubsplit::new(subsplit));
        let workers = match self.dispatch.locality {
            Locality::SameProcess => 0..self.workers,
            Locality::Cluster => self.next_worker..self.next_worker + 1,
        };
        let packet =
            |worker| Packet::new(worker, 0, Payload::Subsplit(input, millis, shared.clone()));
        self.send(workers.map(packet).collect());
        self.turn_to_next_worker(graph);
        true
    }

    pub fn fail_after_all(&mut self, graph: &mut dyn Replica, error: Error) {
        self.send_off(graph);
        self.ask(StatusRequest::Figures);
        self.failure = Some(error);
    }

    fn ask(&mut self, request: StatusRequest) {
        if self.asked < Some(request) {
            let levels = 0..self.layout.caller_level();
            let subtasks = (0..self.workers)
                .flat_map(|worker| levels.clone().map(move |level| (worker, level)));
            let packet = |(worker, level)| Packet::new(worker, level, Payload::Request(request));
            self.send(subtasks.map(packet).collect());
            self.asked = Some(request);
        }
    }

    /// Waits until all rows so far have had their results given out, and the workers have answered.
    /// It follows a [`Pool::poll_delivery`] that has found nothing, and so has left its waker.
    pub fn poll_gather(&mut self, graph: &mut dyn Replica) -> Poll<()> {
        self.begin();
        self.send_off(graph);
        self.ask(if self.keeps_state {
            StatusRequest::FiguresAndState
        } else {
            StatusRequest::Figures
        });
        if self.in_flight.is_empty() && !self.results.has_chunk() {
            return Poll::Ready(());
        }
        Poll::Pending
    }

    pub fn refresh(&mut self, graph: &mut dyn Replica) {
        if self.has_begun && self.in_flight.len() <= EPOCHS_PER_WORKER * self.workers {
            self.ask(StatusRequest::RoughFigures);
        }
        self.copies.add_gauges_up(graph.gauges());
    }

    pub fn poll_delivery(
        &mut self,
        graph: &mut dyn Replica,
        cx: &mut Context<'_>,
    ) -> Poll<Result<Delivery<'_>>> {
        if self.dispatch.overflow.has_pieces() {
            self.send_off(graph);
        }
        loop {
            match self.results.next()? {
                Some(Next::Run(record)) => {
                    return Poll::Ready(Ok(Delivery::Run(self.results.run(record))));
                }
                Some(Next::Whole) => return Poll::Ready(Ok(Delivery::Whole)),
                Some(Next::EndOfChunk(chunk)) => {
                    if chunk.is_urgent {
                        self.dataflow.acknowledge();
                    }
                    self.feed();
                    // A large epoch must not keep the executor's thread until it ends.
                    if chunk.end.bound().is_some() {
                        cx.waker().wake_by_ref();
                        return Poll::Pending;
                    }
                }
                None => match Pin::new(&mut self.dataflow.results).poll_next(cx) {
                    Poll::Ready(Some(chunk)) => {
                        let ended =
                            chunk.end.bound().map_or_else(|| self.in_flight.pop_front(), |_| None);
                        self.epochs_of_rows -=
                            usize::from(ended.as_ref().is_some_and(|epoch| epoch.has_rows));
                        self.results.add(chunk, ended, graph, &mut self.copies);
                    }
                    Poll::Ready(None) => {
                        let error =
                            self.dataflow.termination.outcome().cloned().and_then(Result::err);
                        return Poll::Ready(Err(
                            error.unwrap_or_else(|| failure("the workers have ended early"))
                        ));
                    }
                    Poll::Pending => return self.poll_room().map_ok(|()| Delivery::Nothing),
                },
            }
        }
    }

    fn poll_room(&mut self) -> Poll<Result<()>> {
        let has_room = self.feeder.is_idle()
            && self.in_flight.len() < EPOCHS_PER_WORKER * self.workers
            && self.epochs_of_rows < EPOCHS_OF_ROWS_PER_WORKER * self.workers;
        match (&self.failure, self.in_flight.len()) {
            (Some(error), 0) => Poll::Ready(Err(error.clone())),
            (None, _) if has_room => Poll::Ready(Ok(())),
            _ => Poll::Pending,
        }
    }

    pub fn gauges(&self) -> &[Gauge] {
        &self.copies.gauges
    }

    /// `None` if no worker runs this part.
    pub fn copies(&mut self, part: usize) -> Option<&mut dyn WorkerCopies> {
        self.copies.of(part)
    }

    pub fn report(&self, summary: &mut Summary) {
        self.copies.report_all(summary);
        let was_stopped =
            self.is_following && matches!(self.dataflow.termination.outcome(), Some(Ok(true)));
        summary.add(&Summary::default().stopped_if(was_stopped));
    }
}

/// A hash of all that two processes must agree on.
fn identity(graph: &dyn Replica) -> u64 {
    let mut bytes = [env!("CARGO_PKG_VERSION"), graph.layout().explain].concat().into_bytes();
    for state in graph.context().spec.outline.parts.iter().flat_map(|part| &part.state) {
        state.identity.hashes.store(&mut bytes);
        state.carried.iter().for_each(|(_, hash, _)| hash.store(&mut bytes));
    }
    graph.context().parameters.iter().for_each(|parameter| parameter.store(&mut bytes));
    graph.context().spec.outline.number.store(&mut bytes);
    fingerprint(&bytes)
}
