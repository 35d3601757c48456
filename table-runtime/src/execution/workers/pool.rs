//! The caller's side of a job with workers: it sends epochs off, and takes their results in order.

use std::collections::{BTreeMap, VecDeque};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;
use table_core::persist::{Persist, fingerprint};

use super::connect::Handshake;
use super::copies::Copies;
use super::dataflow::Dataflow;
use super::dispatch::Dispatch;
use super::merge::{InputGate, Merge};
use super::offer::Offer;
use super::packet::{Packet, Payload, StatusRequest};
use super::replica::{Replica, WorkFactory};
use super::share::worker_of;
use super::termination::Outcome;
use super::{Layout, Run, Site, WorkerSettings, failure, stamp};
use crate::checkpoint::Stateful;
use crate::flow::Gauge;
use crate::flow::late::{LateRow, Lateness};
use crate::io::portion::Reach;
use crate::{Error, Result, Summary};

/// No input is read while so many epochs for each worker are on their way. That bounds the memory.
/// With fewer, a worker runs dry while the caller or another worker waits for a core.
pub(super) const EPOCHS_PER_WORKER: usize = 16;
/// So many of them may be of rows that the caller has read, for a slow sink to hold a stream back soon.
const EPOCHS_OF_ROWS_PER_WORKER: usize = 8;

pub(crate) struct Pool {
    pub dispatch: Dispatch,
    /// The bytes of each input that has given a portion, and whose watermark the caller so does not know.
    pub sizes: BTreeMap<usize, u64>,
    layout: &'static Layout,
    dataflow: Dataflow,
    workers: usize,
    is_following: bool,
    stage: Stage,
    /// The worker whose turn it is to get rows that may go to any, and in a cluster a portion.
    next_worker: usize,
    on_their_way: VecDeque<Sent>,
    epochs_of_rows: usize,
    arrived: Option<Arrived>,
    gate: InputGate,
    copies: Copies,
    /// What has been asked since the last rows were sent.
    asked: Option<StatusRequest>,
    keeps_state: bool,
    /// That of an input. It waits for the epochs before it.
    failure: Option<Error>,
}

#[derive(PartialEq)]
enum Stage {
    New,
    /// The caller's graph has the state of a checkpoint.
    Restored,
    Running,
}

struct Sent {
    /// Whether it ends with no half of an update.
    is_whole: bool,
    is_of_rows: bool,
    /// Its rows by their records' numbers, if late ones are to be told of.
    rows: Vec<(u64, LateRow)>,
}

/// An epoch whose results are being given out.
struct Arrived {
    merge: Merge,
    is_whole: bool,
    /// The last record that has had results, until it is known to be whole.
    open_record: Option<u64>,
    /// The first record that has failed.
    failure: Option<(u64, Error)>,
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
        let lateness = graph.lateness().filter(|lateness| lateness.has_readers());
        lateness.inspect(|lateness| lateness.defer());
        let handshake = Handshake {
            job: identity(graph),
            size: (size.processes << 16 | size.threads) as u64,
            start: graph.now().map_or(0, |now| now.fixed_instant().epoch_millis()),
            is_exact: lateness.is_some(),
        };
        let mut dispatch = Dispatch::default();
        dispatch.reach = if size.processes > 1 { Reach::Cluster } else { Reach::OwnProcess };
        // A late row is told of with its record, which only the caller would have.
        (dispatch.is_portioned, dispatch.rows) = if handshake.is_exact {
            (&[][..], Some(Vec::new()))
        } else {
            (layout.is_portioned, None)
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
            stage: Stage::New,
            next_worker: 0,
            on_their_way: VecDeque::new(),
            epochs_of_rows: 0,
            arrived: None,
            gate: InputGate::new(layout, None, false),
            copies: Copies::new(graph, size.workers()),
            asked: None,
            keeps_state: false,
            failure: None,
        })
    }

    pub fn open(&self, graph: &mut dyn Replica) {
        graph.open(0, self.workers, self.dispatch.rows.is_some());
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

    pub fn note_restored(&mut self) {
        self.stage = Stage::Restored;
    }

    /// Before the first row, moves the state of a checkpoint to the workers.
    #[inline]
    pub fn begin(&mut self, graph: &mut dyn Replica) {
        if std::mem::replace(&mut self.stage, Stage::Running) == Stage::Restored {
            let dealt = graph.blank().map(|mut blank| self.deal_state(graph, &mut *blank));
            self.failure = dealt.err();
        }
    }

    fn deal_state(&mut self, graph: &mut dyn Replica, blank: &mut dyn Replica) {
        let mut packets = Vec::new();
        for node in self.layout.nodes_of(0) {
            let Some((own, blank)) = graph.operator(node).zip(blank.operator(node)) else {
                continue;
            };
            let (site, mut state, mut nothing) = (self.layout.sites[node], Vec::new(), Vec::new());
            own.save(&mut state);
            let workers = 0..if site == Site::First { 1 } else { self.workers };
            packets.extend(
                workers.map(|worker| Packet::new(worker, 0, Payload::State(node, state.clone()))),
            );
            if site != Site::Reader {
                blank.save(&mut nothing);
                let _ = own.restore(&mut &nothing[..]);
            }
        }
        self.send(packets, Vec::new());
    }

    fn send(&mut self, mut packets: Vec<Packet>, rows: Vec<(u64, LateRow)>) {
        let is_of_rows = packets.iter().any(|packet| matches!(packet.payload, Payload::Batch(_)));
        self.epochs_of_rows += usize::from(is_of_rows);
        packets.push(Packet::new(0, self.layout.caller_level(), Payload::Marker));
        self.dataflow.send(packets);
        self.on_their_way.push_back(Sent { is_whole: self.dispatch.is_whole(), is_of_rows, rows });
    }

    /// Ends the epoch, if it has anything.
    pub fn send_off(&mut self, graph: &mut dyn Replica) {
        let mut packets = Vec::new();
        graph.collect(&mut packets);
        let numbers = self.dispatch.rows.iter_mut().flat_map(std::mem::take);
        let rows =
            numbers.zip(graph.lateness().into_iter().flat_map(Lateness::take_kept)).collect();
        self.dispatch.records = 0;
        if !packets.is_empty() {
            self.send(packets, rows);
            self.pass_on(graph);
        }
    }

    /// Rows have been sent.
    fn pass_on(&mut self, graph: &mut dyn Replica) {
        (self.asked, self.next_worker) = (None, (self.next_worker + 1) % self.workers);
        graph.exchanges(&mut |_, exchange, _| exchange.spread_to(self.next_worker));
    }

    /// A portion is an epoch of its own. Returns whether the turn has given one.
    #[inline]
    pub fn after_turn(&mut self, graph: &mut dyn Replica) -> bool {
        let Some((input, portion)) = self.dispatch.portion.take() else { return false };
        self.send_off(graph);
        let (millis, offer) = (graph.now().map_or(0, |now| now.millis()), Offer::new(portion));
        let workers = match self.dispatch.reach {
            Reach::OwnProcess => 0..self.workers,
            Reach::Cluster => self.next_worker..self.next_worker + 1,
        };
        let packet =
            |worker| Packet::new(worker, 0, Payload::Portion(input, millis, offer.clone()));
        self.send(workers.map(packet).collect(), Vec::new());
        self.pass_on(graph);
        true
    }

    pub fn fail_after_all(&mut self, graph: &mut dyn Replica, error: Error) {
        self.send_off(graph);
        self.ask(StatusRequest::Figures);
        self.failure = Some(error);
    }

    fn ask(&mut self, request: StatusRequest) {
        if self.asked < Some(request) {
            let level = self.layout.last_level();
            self.send(
                (0..self.workers)
                    .map(|worker| Packet::new(worker, level, Payload::Request(request)))
                    .collect(),
                Vec::new(),
            );
            self.asked = Some(request);
        }
    }

    /// Waits until all rows so far have had their results given out, and the workers have answered.
    /// It follows a [`Pool::poll_delivery`] that has found nothing, and so has left its waker.
    pub fn poll_gather(&mut self, graph: &mut dyn Replica) -> Poll<()> {
        self.send_off(graph);
        self.ask(if self.keeps_state {
            StatusRequest::FiguresAndState
        } else {
            StatusRequest::Figures
        });
        if self.on_their_way.is_empty() && self.arrived.is_none() {
            return Poll::Ready(());
        }
        Poll::Pending
    }

    pub fn refresh(&mut self, graph: &mut dyn Replica) {
        if self.stage == Stage::Running
            && self.on_their_way.len() <= EPOCHS_PER_WORKER * self.workers
        {
            self.ask(StatusRequest::RoughFigures);
        }
        self.copies.add_gauges_up(graph.gauges());
    }

    pub fn poll_delivery(
        &mut self,
        graph: &dyn Replica,
        cx: &mut Context<'_>,
    ) -> Poll<Result<Delivery<'_>>> {
        loop {
            let Some(arrived) = &mut self.arrived else {
                match Pin::new(&mut self.dataflow.results).poll_next(cx) {
                    Poll::Ready(Some(payloads)) => self.arrive(graph, payloads),
                    Poll::Ready(None) => {
                        let error =
                            self.dataflow.termination.outcome().cloned().and_then(Result::err);
                        return Poll::Ready(Err(
                            error.unwrap_or_else(|| failure("the workers have ended early"))
                        ));
                    }
                    Poll::Pending => return self.poll_room().map_ok(|()| Delivery::Nothing),
                }
                continue;
            };
            let end = arrived.failure.as_ref().map_or(u64::MAX, |(record, _)| *record);
            let next = arrived.merge.seek().filter(|word| stamp::record(*word) < end);
            let is_whole = next.map_or(arrived.is_whole, |word| !stamp::continues(word));
            if arrived
                .open_record
                .take_if(|open| is_whole && Some(*open) != next.map(stamp::record))
                .is_some()
            {
                return Poll::Ready(Ok(Delivery::Whole));
            }
            if let Some(record) = next.map(stamp::record) {
                arrived.open_record = Some(record);
                let Self { arrived: Some(Arrived { merge, .. }), gate, .. } = self else {
                    continue;
                };
                return Poll::Ready(Ok(Delivery::Run(merge.run(record + 1, gate))));
            }
            self.arrived
                .take()
                .and_then(|arrived| arrived.failure)
                .map_or(Ok(()), |(_, error)| Err(error))?;
        }
    }

    fn poll_room(&mut self) -> Poll<Result<()>> {
        let has_room = self.on_their_way.len() < EPOCHS_PER_WORKER * self.workers
            && self.epochs_of_rows < EPOCHS_OF_ROWS_PER_WORKER * self.workers;
        match (&self.failure, self.on_their_way.len()) {
            (Some(error), 0) => Poll::Ready(Err(error.clone())),
            (None, _) if has_room => Poll::Ready(Ok(())),
            _ => Poll::Pending,
        }
    }

    fn arrive(&mut self, graph: &dyn Replica, payloads: Vec<Payload>) {
        let Some(Sent { is_whole, is_of_rows, rows }) = self.on_their_way.pop_front() else {
            return;
        };
        self.epochs_of_rows -= usize::from(is_of_rows);
        // The second half of an update may have had no results.
        let mut arrived = Arrived {
            merge: Merge::default(),
            is_whole,
            open_record: Some(u64::MAX),
            failure: None,
        };
        let (mut late, mut news) = (Vec::new(), Vec::new());
        for payload in payloads {
            match payload {
                Payload::Batch(batch) => arrived.merge.add(batch),
                Payload::Report(report) => self.copies.note(report),
                Payload::Wake(millis) => {
                    graph.now().into_iter().for_each(|now| now.wake_at(millis))
                }
                Payload::Late(records) => late.extend(records),
                Payload::News(own) => news.push(own),
                // Beyond the limit, the job fails after the results of this epoch.
                Payload::SetAside(rows) => {
                    let add = |row| graph.failures().map_or(Ok(()), |log| log.add(row));
                    if let Err(error) = rows.into_iter().try_for_each(add) {
                        arrived.failure.get_or_insert((u64::MAX, error));
                    }
                }
                Payload::Failure(record, error)
                    if arrived.failure.as_ref().is_none_or(|(first, _)| record < *first) =>
                {
                    arrived.failure = Some((record, error));
                }
                _ => {}
            }
        }
        if let Some(log) = graph.watermark_log() {
            log.add_news(news);
        }
        late.sort_unstable();
        late.dedup();
        for (record, counter) in late {
            if let (Some(lateness), Ok(at)) =
                (graph.lateness(), rows.binary_search_by_key(&record, |(number, _)| *number))
            {
                lateness.send_kept(&rows[at].1, counter);
            }
        }
        self.arrived = Some(arrived);
    }

    pub fn gauges(&self) -> &[Gauge] {
        &self.copies.gauges
    }

    pub fn has_copies_of(&self, part: usize) -> bool {
        self.stage == Stage::Running
            && self.layout.sites.get(part).is_some_and(|site| *site != Site::Caller)
    }

    pub fn copies(&mut self, node: usize, own: &dyn Stateful) -> &mut dyn Stateful {
        self.copies.of(node, own)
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
    graph.outline().parts.iter().for_each(|part| part.meaning.store(&mut bytes));
    graph.parameters().iter().for_each(|parameter| parameter.store(&mut bytes));
    // Machines of another kind may hash keys otherwise.
    (graph.outline().number, worker_of::<(i64, String)>((1, "key"), 0b11, u32::MAX as usize))
        .store(&mut bytes);
    fingerprint(&bytes)
}
